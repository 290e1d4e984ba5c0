// An entity's timeline: a lane for each predicate, and a bar for each stretch.

import { fill, h, style } from "../dom.js";
import { focus, moreButton } from "../parts.js";
import { amend, current } from "../route.js";
import { around, end, span, start, ticks } from "../times.js";
import { farEnd } from "../words.js";

const [ROWS, LANES, BARS, CLOSEST] = [8, 30, 300, 10];
// A bar is never drawn narrower than this share of its lane.
const LEAST = 0.006;

export const STATES = {
  held: { sign: "", name: "held" },
  contested: { sign: "⚠\uFE0E", name: "contested" },
  displaced: { sign: "≠", name: "displaced" },
  corrected: { sign: "✎", name: "corrected" },
  retracted: { sign: "✕", name: "retracted" },
};

export const stateOf = ({ state, fact }) => (fact.contested ? "contested" : state);

const percent = (share) => `${share * 100}%`;

/** Bars that overlap go in different rows, and what no longer holds goes under what does. */
function packed(stretches) {
  return [true, false].flatMap((held) => {
    const rows = [];
    for (const stretch of stretches.filter(({ state }) => (state === "held") === held)) {
      const row = rows.find((bars) => end(bars.at(-1).fact) <= start(stretch.fact));
      if (row) row.push(stretch);
      else rows.push([stretch]);
    }
    return rows;
  });
}

export function lanes(select) {
  const [body, cursor] = [h("div.lanes"), h("div.cursor")];
  const legend = h(
    "ul.legend",
    Object.entries(STATES).map(([state, { sign, name }]) => h("li", h(`span.bar.${state}`, sign), name)),
  );
  const bars = new Map();
  let last = {};
  let zoom = Math.min(Math.max(parseInt(current().params.zoom) || 0, 0), CLOSEST);
  const zoomer = (text, label, by) =>
    h("button.plain", { type: "button", "aria-label": label, title: label, onclick: () => zoomBy(by) }, text);
  const zooming = h("div.zoom", zoomer("−", "Zoom out", -1), zoomer("+", "Zoom in on the chosen time", 1));

  function zoomBy(steps) {
    zoom = Math.min(Math.max(zoom + steps, 0), CLOSEST);
    amend({ zoom });
    const given = last;
    last = {};
    update(given);
  }

  function bar(stretch, scale) {
    const [from, to] = [scale.share(start(stretch.fact)), scale.share(end(stretch.fact))];
    const { sign, name } = STATES[stateOf(stretch)];
    const words = `${stretch.fact.predicate} ${farEnd(stretch).slice(0, 200)}, ${span(stretch.fact)}, ${name}`;
    const element = h(
      `button.bar.${stateOf(stretch)}`,
      { type: "button", title: words, "aria-label": words, onclick: () => select(stretch) },
      h("span", sign && `${sign} `, h("bdi", farEnd(stretch).slice(0, 200))),
    );
    element.classList.toggle("unbegun", !stretch.fact.valid_from);
    element.classList.toggle("unended", !stretch.fact.valid_to);
    style(element, { left: percent(from), width: percent(Math.max(to - from, LEAST)) });
    bars.set(stretch, element);
    return element;
  }

  function lane(stretches, scale) {
    const { fact, outgoing } = stretches[0];
    const [rows, place] = [packed(stretches), h("div.rows")];
    function draw(factor) {
      let left = BARS * factor;
      const shown = rows
        .slice(0, ROWS * factor)
        .map((row) => row.slice(0, Math.max((left -= row.length) + row.length, 0)));
      const drawn = shown
        .filter((row) => row.length)
        .map((row) =>
          h(
            "div.row",
            row.map((stretch) => bar(stretch, scale)),
          ),
        );
      return fill(
        place,
        drawn,
        moreButton(stretches.length - shown.flat().length, () => focus(draw(factor * 2))),
      );
    }
    const name = h("div.name", h("bdi", fact.predicate), !outgoing && h("span.hint", "as the object"));
    return h("div.lane", { role: "group", "aria-label": fact.predicate }, name, draw(1));
  }

  function draw(line, scale, most) {
    bars.clear();
    const inView = line.stretches.filter(({ fact }) => start(fact) <= scale.max && end(fact) > scale.min);
    const groups = [...Map.groupBy(inView, ({ fact, outgoing }) => `${Number(!outgoing)} ${fact.predicate}`)];
    groups.sort(([one], [other]) => one.localeCompare(other));
    const at = (time) => ({ style: { left: percent(scale.share(time)) } });
    return fill(
      body,
      h(
        "div.grid",
        { "aria-hidden": "true" },
        ticks(scale).map(({ time, label }) => h("span", at(time), scale.share(time) < 0.93 && label)),
        cursor,
      ),
      groups.slice(0, most).map(([, stretches]) => lane(stretches, scale)),
      !groups.length && h("p.empty", "Nothing is in this range. Zoom out."),
      moreButton(groups.length - most, () => focus(draw(line, scale, most + LANES))),
    );
  }

  function update({ line, at, scale, chosen }) {
    const stands = scale === last.scale && last.shown.min <= at && at <= last.shown.max;
    const shown = stands ? last.shown : around(scale, at, 3 ** zoom);
    if (line !== last.line || !stands) draw(line, shown, LANES);
    bars.get(last.chosen)?.classList.remove("chosen");
    bars.get(chosen)?.classList.add("chosen");
    style(cursor, { left: percent(shown.share(at)) });
    last = { line, at, scale, shown, chosen };
  }

  return { element: h("div.stack", h("div.spread", legend, zooming), h("div.scroll", body)), update };
}
