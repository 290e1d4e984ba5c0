// A user's page, and a document's: each turn or passage beside the facts that were drawn from it.

import { call } from "../../api.js";
import { fill, h } from "../../dom.js";
import { badge, button, card, clipped, empty, heading, inParts, load } from "../../parts.js";
import { marks } from "../../records.js";
import { amend, href } from "../../route.js";
import { avatar, isShared, scope, scopeName, scopeTag, within } from "../../scope.js";
import { may } from "../../session.js";
import { short, span } from "../../times.js";
import { counted, labels } from "../../words.js";
import { knownAt, knownForm } from "./known.js";
import { factCard, triple } from "../scoped.js";

const day = (time) => time.slice(0, 10);

function labelsIn(text) {
  try {
    return JSON.parse(text ?? "{}");
  } catch {
    throw new Error("This address's scope is damaged. Choose a user in the overview.");
  }
}

export async function conversations(params) {
  const [of, given] = [labelsIn(params.of), { known_at: await knownAt(), scope: scope() }];
  const { items, complete, facts, facts_complete } = await call("conversations", { of, ...given });
  const [menu, reading] = [h("div.threads"), h("section.card", { "aria-label": "Conversation" })];
  const entries = new Map();

  function open(item) {
    for (const [other, entry] of entries) entry.setAttribute("aria-pressed", String(other === item));
    load(reading, async () => [about(item, of), await transcript(item.id, given)]);
  }

  function entry(item) {
    const onclick = () => {
      amend({ id: item.id });
      open(item);
      reading.scrollIntoView({ block: "nearest" });
    };
    const element = h(
      "button.item",
      { type: "button", onclick },
      h(
        "span.words",
        h("bdi", item.opening),
        h(
          "span.hint",
          day(item.ended),
          ` · ${counted(item.turns, "turn")}`,
          item.claims > 0 && ` · ${counted(item.claims, "claim")}`,
        ),
      ),
    );
    return entries.set(item, element).get(item);
  }

  const listed = card(
    "Conversations",
    menu,
    inParts(menu, items, entry, 8),
    !complete && h("p.hint", "These hold the latest 10,000 turns. Recall searches them all."),
  );
  listed.hidden = !items.length;
  if (items.length) open(items.find(({ id }) => id === params.id) ?? items[0]);
  else
    fill(reading, empty("Nothing was said here.", "A turn that is remembered or observed in this scope appears here."));
  return [
    h("div.spread", title(of, items, complete), h("div.actions.level", links(of), knownForm())),
    h("div.person", listed, reading, kept(facts, facts_complete, of)),
  ];
}

function title(of, items, complete) {
  const turns = items.reduce((sum, item) => sum + item.turns, 0);
  const said = `${complete ? "" : "at least "}${counted(turns, "turn")} in ${counted(items.length, "conversation")}`;
  const where = isShared(of) ? "What has no label" : labels(of).join(", ");
  return h("div.titled", avatar(of), heading(h("bdi", scopeName(of)), [h("bdi", where), ` · ${said}`]));
}

function links(of) {
  const link = (text, view, params) => h("a.button", { href: href(view, params) }, text);
  return [
    !isShared(of) && link(of.user ? "Ask as this user" : "Ask in this scope", "ask", within(of)),
    of.user && may("erase", true) && link("What is remembered", "subject", { name: of.user }),
  ];
}

function kept(facts, complete, of) {
  const rows = h("div.drawn-list");
  const ordered = facts.toSorted((one, other) => Boolean(one.valid_to) - Boolean(other.valid_to));
  const row = (fact) => h("div", factCard(fact), labels(fact.scope).length > labels(of).length && scopeTag(fact.scope));
  return card(
    "Facts kept here",
    facts.length ? [rows, inParts(rows, ordered, row, 8)] : h("p.hint", "There are none."),
    !complete && h("p.hint", "These are only the latest."),
  );
}

function about({ session, speakers, began, ended, scope }, of) {
  const days = day(began) === day(ended) ? day(began) : `${day(began)} to ${day(ended)}`;
  return h(
    "div.spread",
    h("h2", h("bdi", speakers.join(", ") || "No named speaker"), " ", h("span.time", days)),
    h(
      "span.tags",
      labels(scope).length > labels(of).length && scopeTag(scope),
      h("bdi.hint", session ? `session ${session}` : "no session"),
    ),
  );
}

export async function passages({ id }) {
  const given = { known_at: await knownAt(), scope: scope() };
  const first = await call("turns", { id, ...given });
  const { metadata, uri, version, scope: of } = first.items[0]?.record ?? { metadata: {}, scope: {} };
  const cited = [uri && h("bdi", uri), version && ` · version ${version} `, scopeTag(of)];
  return [
    h("div.spread", heading(h("bdi", String(metadata.title ?? "Document")), cited), knownForm()),
    card(null, await transcript(id, given, first)),
  ];
}

async function transcript(id, given, first) {
  const [rows, foot] = [h("ol.turns"), h("div.foot")];
  const next = () => call("turns", { id, skip: rows.children.length, ...given });
  function add({ items, more }) {
    rows.append(...items.map(turn));
    return more && button("Show more", () => load(foot, async () => add(await next())), "more");
  }
  fill(foot, add(first ?? (await next())));
  const heads = h("div.turn.heads", { "aria-hidden": "true" }, h("h3", "The words"), h("h3", "Drawn from them"));
  return [heads, rows, foot];
}

function turn({ record, speaker, claims, facts }) {
  const { role, headings } = record.metadata;
  const [isPassage, isReply] = [record.op === "passage", role === "assistant" || role === "tool" || role === "system"];
  const who = isPassage ? [headings ?? []].flat().join(" › ") : (speaker ?? "someone");
  const supporting = new Set(facts.flatMap((fact) => fact.claims));
  const drawn = [...facts.map(factCard), ...claims.filter(({ id }) => !supporting.has(id)).map(idleClaim)];
  return h(
    `li.turn${isReply ? ".reply" : ""}`,
    h(
      "div.said",
      h(
        "div.tags",
        who && h("bdi.kind", who),
        !isPassage && h("span.time", short(record.at ?? record.recorded_at)),
        marks({ ...record, scope: {} }),
      ),
      h("p", clipped(record.text ?? "")),
    ),
    h("div.drawn-list", drawn.length ? drawn : !isReply && h("span.none", "no fact")),
  );
}

/** A claim that is behind no fact: it ends one, waits in quarantine, or was retracted or overruled. */
function idleClaim(claim) {
  const isEnd = claim.op === "end";
  const overruled = !isEnd && !claim.withdrawn_at && claim.trust !== "untrusted";
  return h(
    "div.drawn.over",
    triple(claim),
    h(
      "span.tags",
      h("span.time", isEnd ? `ended ${short(claim.valid_from)}` : span(claim)),
      overruled && badge("overruled"),
      marks({ ...claim, scope: {} }),
    ),
  );
}
