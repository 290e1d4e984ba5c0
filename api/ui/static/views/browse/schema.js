// What is declared, the other predicates in use, and what the memory suggests.

import { call } from "../../api.js";
import { h } from "../../dom.js";
import { badge, card, clipped, empty, heading, inParts, load, table } from "../../parts.js";
import { scope } from "../../scope.js";
import { command } from "../../session.js";
import { number } from "../../words.js";
import { meaning, suggestions } from "./suggestions.js";

export async function schema() {
  const fetched = () => call("schema", { scope: scope() });
  const report = await fetched();
  const place = h("div.stack", declarations(report));
  const facts = [report.counts, report.undeclared].flatMap(Object.values).reduce((sum, count) => sum + count, 0);
  const about = "What each predicate means. A declaration also mends the facts that are stored, and can be undone.";
  const changed = () => load(place, async () => declarations(await fetched()));
  return [heading("Schema", about), h("div.halves", place, suggestions(facts, changed))];
}

function declarations({ declarations, counts, undeclared }) {
  const cells = ([name, keys]) => [
    h("strong", h("bdi", name)),
    h(
      "div.meaning",
      h(
        "span.tags",
        meaning(keys).map((words) => badge(clipped(words, 200), "info")),
      ),
      [keys.description, keys.question].map((words) => words && h("span.hint", clipped(words, 300))),
    ),
    number(counts[name]),
  ];
  const declared = Object.entries(declarations).sort(([one], [other]) => counts[other] - counts[one]);
  const advice = ["Accept a suggestion, or begin with ", h("code", command("declare person")), "."];
  const [others, chips] = [Object.entries(undeclared), h("div.chips")];
  const chip = ([name, count]) => h("span.chip", h("bdi", name), h("span.time", number(count)));
  return [
    h(
      "section.card.declared",
      h("h2", "Declared"),
      declared.length
        ? table(["Predicate", "Means", "Facts"], declared, cells, 25)
        : empty("Nothing is declared.", advice),
    ),
    others.length > 0 && card("In use, and not declared", chips, inParts(chips, others, chip, 60)),
  ];
}
