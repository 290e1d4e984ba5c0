// Where the explorer starts: some entities to begin from.

import { call } from "../api.js";
import { h } from "../dom.js";
import { card, empty, heading } from "../parts.js";
import { entityHref } from "../route.js";
import { scope } from "../scope.js";

export async function welcome() {
  const { items } = await call("facts", { during: [null, null], limit: 500, scope: scope() });
  const counts = new Map();
  for (const name of items.flatMap((fact) =>
    fact.object_type === "entity" ? [fact.subject, fact.object] : [fact.subject],
  )) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const names = [...counts.keys()].sort((one, other) => counts.get(other) - counts.get(one)).slice(0, 30);
  const advice = [
    "Choose another scope, or add one with ",
    h("code", "whilom set Acme plan Basic"),
    " or ",
    h("code", "whilom import FILE"),
    ".",
  ];
  return [
    heading(
      "What was true, and when?",
      "Find an entity with the search box above, then move through time to watch its facts begin and end.",
    ),
    names.length
      ? card(
          "Places to start",
          h(
            "div.chips",
            names.map((name) => h("a.button", { href: entityHref(name) }, h("bdi", name))),
          ),
        )
      : card(null, empty("There are no facts in this scope yet.", advice)),
  ];
}
