// The queue of untrusted statements, and their review.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { button, card, clipped, empty, focus, form, heading, list, notice } from "../parts.js";
import { recordCard } from "../records.js";
import { go } from "../route.js";
import { scope } from "../scope.js";
import { owns } from "../session.js";
import { span } from "../times.js";
import { counted, sentence, told } from "../words.js";

export async function quarantine(params) {
  const { items, cursor } = await call("quarantined", { scope: scope(), limit: 1_000 });
  const title = h("h2", { role: "status" });
  let waiting = items.length;
  const count = () =>
    fill(title, `${counted(waiting, "statement waits", "statements wait")}${cursor ? ", and more behind them" : ""}`);
  const reviewed = () => {
    waiting -= 1;
    count();
  };
  return [
    heading(
      "Quarantine",
      "What came from an untrusted source is stored, and has no effect on any fact or recall until it is released.",
    ),
    items.length
      ? card(
          null,
          count(),
          list(items, (statement) => row(statement, reviewed), 20),
          cursor &&
            h(
              "div",
              button("Load the queue again", () => go("quarantine", params)),
            ),
        )
      : card(null, empty("Nothing waits for review.", "What an untrusted source says appears here.")),
  ];
}

function row({ id, record, repeats, authors }, reviewed) {
  const place = h("div");
  const review = async ({ verdict }) => {
    const { added, removed } = await call(verdict, { id, scope: record.scope });
    const effects = [
      ["Now holds", added],
      ["No longer", removed],
    ].flatMap(([how, facts]) =>
      facts.slice(0, 5).map((fact) => h("p.hint", `${how}: `, clipped(`${sentence(fact)}, ${span(fact)}`, 300))),
    );
    const outcome = verdict === "approve" ? "Approved: " : "Rejected: ";
    focus(
      fill(
        place,
        notice(
          verdict === "approve" ? "good" : "plain",
          h("div", h("strong", outcome), clipped(told(record), 200), effects),
        ),
      ),
    );
    reviewed();
  };
  const verdict = (value, text, look) => h(`button.${look}`, { name: "verdict", value }, text);
  const echoes =
    repeats.length > 0 &&
    h(
      "p.hint",
      `Told ${counted(repeats.length + 1, "time")}`,
      authors.length > 0 && [", by ", clipped(authors.join(", "), 200)],
      ". A repeat is not corroboration.",
    );
  const actions = owns(record.scope)
    ? form(review, h("div.actions", verdict("approve", "Approve", "primary"), verdict("reject", "Reject", "plain")))
    : h("p.hint", "It is for a wider scope's reviewer.");
  return fill(place, h("div.spread", recordCard(record, echoes), actions));
}
