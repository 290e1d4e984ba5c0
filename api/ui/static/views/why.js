// Why a stretch is there: its claims, and the words that they came from.

import { call } from "../api.js";
import { h } from "../dom.js";
import { badge, button, clipped, list } from "../parts.js";
import { entityLink, marks, recordCard } from "../records.js";
import { scope } from "../scope.js";
import { may, owns } from "../session.js";
import { span } from "../times.js";
import { objectOf } from "../words.js";
import { correct, retract, undoApproval } from "./amending.js";
import { stateOf } from "./lanes.js";

const MEANINGS = {
  contested:
    "Another value was set from the same time. This one was recorded later, and holds until one of the two is retracted or corrected.",
  rival: "Another value was set from the same time and recorded later, so this one doesn't hold.",
  corrected: "This was believed until a correction replaced it.",
  retracted: "This was believed until it, or its source, was retracted.",
};

/** `written` is told in words of a correction or a retraction. */
export async function why({ fact, state, by }, known_at, written) {
  const explain = (what) => call("why", { what, known_at, scope: scope() });
  const [found, ...causes] = await Promise.all([fact, ...by].map(explain));
  const endings = await Promise.all(found.ended_by.map(({ id }) => explain(id)));
  const writable = (item) => may("write") && owns(item.scope);
  const claimCard = (claim) =>
    recordCard(
      claim,
      writable(claim) && !claim.withdrawn_at && button("Retract…", () => retract(claim, written), "link"),
    );
  const releaseCard = (release) =>
    recordCard(
      release,
      release.op === "review" && writable(release) && button("Undo…", () => undoApproval(release, written), "link"),
    );
  const endingCard = ({ claims, sources }) => [
    claimCard(claims[0]),
    sources
      .filter(({ kind }) => kind !== "claim")
      .slice(-3)
      .map((source) => h("div.beneath", recordCard(source))),
  ];
  const section = (title, records, draw) => records.length > 0 && [h("h3", title), list(records, draw, 10)];
  const meaning = MEANINGS[stateOf({ fact, state })];
  return [
    h(
      "p.statement",
      ...[entityLink(fact.subject, fact.scope), " ", h("span.predicate", fact.predicate), " "],
      fact.object_type === "entity" ? entityLink(fact.object, fact.scope) : clipped(objectOf(fact), 200),
    ),
    h("div.tags", h("span.time", span(fact)), state !== "held" && badge(state, "bad"), marks(fact)),
    meaning && h("p.hint", meaning),
    state === "held" &&
      writable(fact) &&
      h(
        "div",
        button("Correct…", () => correct(fact, found.claims, known_at, written)),
      ),
    section("Claimed", found.claims, claimCard),
    section("Came from", found.sources, (source) => recordCard(source)),
    !found.sources.length && h("p.hint", "It was told directly, and cites no source."),
    section("Let out of quarantine", found.releases, releaseCard),
    section("Ended by", endings, endingCard),
    state === "held" && fact.valid_to && !endings.length && h("p.hint", "Its end was given when it was claimed."),
    section(
      `${state === "corrected" ? "Corrected" : "Beaten"} by`,
      causes.flatMap(({ claims }) => claims),
      claimCard,
    ),
  ];
}
