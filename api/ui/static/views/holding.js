// The facts that hold at the chosen time, as a list.

import { h } from "../dom.js";
import { list } from "../parts.js";
import { marks } from "../records.js";
import { span } from "../times.js";
import { farEnd } from "../words.js";

export function holdingList(stretches, select) {
  const key = (stretch) => `${Number(!stretch.outgoing)} ${stretch.fact.predicate}`;
  const ordered = stretches.toSorted((one, other) => key(one).localeCompare(key(other)));
  const row = (stretch) => {
    const words = [h("span.predicate", stretch.fact.predicate), " ", h("bdi", farEnd(stretch).slice(0, 200))];
    return h(
      "button.fact",
      { type: "button", onclick: () => select(stretch) },
      h(
        "span",
        stretch.outgoing ? words : [words.toReversed(), " ", h("bdi.predicate", stretch.fact.object.slice(0, 200))],
      ),
      h("span.tags", h("span.time", span(stretch.fact)), marks(stretch.fact)),
    );
  };
  return [
    h("div.spread", h("h2", "True then"), ordered.length > 0 && h("span.hint", "Choose one to see why")),
    ordered.length
      ? list(ordered, row, 10)
      : h("p.hint", "Nothing holds at this time. The marks under the slider are where facts begin and end."),
  ];
}
