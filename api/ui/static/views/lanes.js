// An entity's timeline: a lane for each predicate in each scope, and a bar for each stretch.

import { fill, h, style } from "../dom.js";
import { focus, moreButton } from "../parts.js";
import { amend, current } from "../route.js";
import { hueOf, scopeOrder, scopeTag } from "../scope.js";
import { around, end, span, start, ticks } from "../times.js";
import { farEnd, labels } from "../words.js";
import { namesakes } from "./scoped.js";

const [ROWS, LANES, BARS, CLOSEST] = [8, 30, 300, 10];
// A bar is never drawn narrower than this share of its lane.
const LEAST = 0.006;
// In pixels: about the width of a letter, and that of the lanes' names.
const [LETTER, NAMES] = [6.6, 135];

export const STATES = {
  held: { sign: "", name: "held" },
  contested: { sign: "⚠\uFE0E", name: "contested" },
  rival: { sign: "≠", name: "rival" },
  corrected: { sign: "✎", name: "corrected" },
  retracted: { sign: "✕", name: "retracted" },
};

export const stateOf = ({ state, fact }) => (fact.contested ? "contested" : state);

/** It sorts as the lanes do: each scope's together, and the shared ones last. */
const laneOf = ({ fact, outgoing }) => JSON.stringify([scopeOrder(fact.scope), Number(!outgoing), fact.predicate]);

const percent = (share) => `${share * 100}%`;

/** Where a bar goes, in shares of the lane. A name that won't fit in it goes beside it, and needs that room. */
function placed(stretch, scale, pixels) {
  const from = Math.min(scale.share(start(stretch.fact)), 1 - LEAST);
  const to = Math.max(scale.share(end(stretch.fact)), from + LEAST);
  const text = `${STATES[stateOf(stretch)].sign} ${farEnd(stretch).slice(0, 200)}`.trim();
  const needs = (Math.min(text.length, 30) * LETTER + 12) / pixels;
  const side = to - from >= needs * 0.8 ? null : to + needs <= 1 ? "after" : from >= needs ? "before" : null;
  const [left, right] = [side === "before" ? from - needs : from, side === "after" ? to + needs : to];
  return { stretch, text, from, to, side, needs, left, right };
}

/** Bars that would overlap go in different rows, and what no longer holds goes under what does. */
function packed(spots) {
  return [true, false].flatMap((held) => {
    const rows = [];
    for (const spot of spots.filter(({ stretch }) => (stretch.state === "held") === held)) {
      const row = rows.find((taken) => taken.at(-1).right <= spot.left);
      if (row) row.push(spot);
      else rows.push([spot]);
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
  const remark = h("div.trouble");
  const bars = new Map();
  let last = {};
  let zoom = Math.min(Math.max(parseInt(current().params.zoom) || 0, 0), CLOSEST);
  const zoomer = (text, label, by) =>
    h("button.plain", { type: "button", "aria-label": label, title: label, onclick: () => zoomBy(by) }, text);
  const zooming = h("div.zoom", zoomer("−", "Zoom out", -1), zoomer("+", "Zoom in on the chosen time", 1));

  function zoomBy(steps) {
    zoom = Math.min(Math.max(zoom + steps, 0), CLOSEST);
    if (steps) amend({ zoom });
    const given = last;
    last = {};
    update(given);
  }

  function bar({ stretch, text, from, to, side, needs }) {
    const { name } = STATES[stateOf(stretch)];
    const where = labels(stretch.fact.scope)
      .map((label) => `, ${label}`)
      .join("");
    const words = `${stretch.fact.predicate} ${farEnd(stretch).slice(0, 200)}, ${span(stretch.fact)}, ${name}${where}`;
    const element = h(
      `button.bar.${stateOf(stretch)}`,
      { type: "button", title: words, "aria-label": words, onclick: () => select(stretch) },
      h("span", { "data-side": side, style: side && { "max-width": `${needs * 100}cqw` } }, text),
    );
    element.classList.toggle("tinted", Boolean(where));
    element.classList.toggle("unbegun", !stretch.fact.valid_from);
    element.classList.toggle("unended", !stretch.fact.valid_to);
    style(element, { left: percent(from), width: percent(to - from), ...hueOf(stretch.fact.scope) });
    bars.set(stretch, element);
    return element;
  }

  function lane(stretches, scale, most) {
    const { fact, outgoing } = stretches[0];
    const isNarrow = matchMedia("(width < 36rem)").matches;
    const pixels = isNarrow ? body.clientWidth || 330 : Math.max(body.clientWidth, 540) - NAMES;
    const rows = packed(stretches.map((stretch) => placed(stretch, scale, pixels)));
    const place = h("div.rows");
    function draw(factor) {
      let left = BARS * factor;
      const shown = rows
        .slice(0, most * factor)
        .map((row) => row.slice(0, Math.max((left -= row.length) + row.length, 0)));
      const drawn = shown.filter((row) => row.length).map((row) => h("div.row", row.map(bar)));
      return fill(
        place,
        drawn,
        moreButton(stretches.length - shown.flat().length, () => focus(draw(factor * 2))),
      );
    }
    const name = h(
      "div.name",
      h("bdi", fact.predicate),
      !outgoing && h("span.hint", "as the object"),
      scopeTag(fact.scope),
    );
    return h("div.lane", { role: "group", "aria-label": fact.predicate }, name, draw(1));
  }

  function draw(line, scale, most) {
    bars.clear();
    fill(remark, namesakes(line));
    const inView = line.stretches.filter(({ fact }) => start(fact) <= scale.max && end(fact) > scale.min);
    const groups = [...Map.groupBy(inView, laneOf)];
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
      groups
        .slice(0, most)
        .map(([, stretches]) => lane(stretches, scale, Math.max(ROWS, Math.floor(24 / groups.length)))),
      !groups.length && h("p.empty", "Nothing is in this range. Zoom out."),
      moreButton(groups.length - most, () => focus(draw(line, scale, most + LANES))),
    );
  }

  function update({ line, at, scale, chosen }) {
    const stands = scale === last.scale && (!zoom || (last.shown.min <= at && at <= last.shown.max));
    const shown = stands ? last.shown : around(scale, at, 3 ** zoom);
    if (line !== last.line || !stands) draw(line, shown, LANES);
    bars.get(last.chosen)?.classList.remove("chosen");
    bars.get(chosen)?.classList.add("chosen");
    cursor.hidden = at < shown.min || at > shown.max;
    style(cursor, { left: percent(shown.share(at)) });
    last = { line, at, scale, shown, chosen };
  }

  // The names' room depends on the width, which isn't known until the lanes are on the page.
  let width = 0;
  new ResizeObserver(() => {
    if (width !== (width = body.clientWidth) && width) requestAnimationFrame(() => zoomBy(0));
  }).observe(body);

  return { element: h("div.stack", remark, h("div.spread", legend, zooming), h("div.scroll", body)), update };
}
