// The graph around an entity. Each neighbour has a seat, and keeps it while the time moves.

import { fill, h, style, svg } from "../dom.js";
import { moreButton } from "../parts.js";
import { hueOf, isShared, scopeOrder, scopeTag } from "../scope.js";
import { end, holds, span, start } from "../times.js";
import { farEnd } from "../words.js";
import { nameHref, namesakes } from "./scoped.js";

const [SEATS, ROW] = [18, 54];
// In hundredths of the width: from the middle to the entity's edge, and to the nearest and furthest seats.
const [CORE, NEAR, FAR] = [9, 17, 23];

const isEntity = ({ fact, outgoing }) => !outgoing || fact.object_type === "entity";
const keyOf = (stretch) =>
  JSON.stringify([isEntity(stretch), stretch.outgoing, stretch.fact.predicate, farEnd(stretch), stretch.fact.scope]);

const byScope = (a, b) => scopeOrder(a.fact.scope).localeCompare(scopeOrder(b.fact.scope));

/** The stretches of each link, by scope; in each, those that point at the entity first, by predicate and start. */
function links(line) {
  const held = line.stretches.filter(({ state }) => state === "held");
  held.sort(
    (a, b) =>
      byScope(a, b) ||
      a.outgoing - b.outgoing ||
      a.fact.predicate.localeCompare(b.fact.predicate) ||
      start(a.fact) - start(b.fact) ||
      0,
  );
  return Map.groupBy(held, keyOf);
}

function place(seat, count, crowded) {
  const rows = Math.ceil(count / 2);
  let [right, row, inSide] = seat < rows ? [false, seat, rows] : [true, seat - rows, count - rows];
  if (crowded) {
    // From the middle outwards, so that a few neighbours sit close by.
    const ring = Math.floor(seat / 2);
    [right, row, inSide] = [seat % 2 === 1, Math.floor((rows - 1) / 2) + (ring % 2 ? (ring + 1) / 2 : -ring / 2), rows];
  }
  const offset = row - (inSide - 1) / 2;
  const reach = NEAR + (FAR - NEAR) * Math.sqrt(1 - (offset / (rows / 2)) ** 2);
  return { right, reach, y: offset * (rows < 7 ? ROW * 1.3 : ROW) };
}

export function neighbourhood(select) {
  const [wires, nodes, core] = [
    svg("svg.wires", { preserveAspectRatio: "none", "aria-hidden": "true" }),
    h("div"),
    h("div.core"),
  ];
  const [board, foot] = [h("div.board", wires, core, nodes), h("div.foot")];
  const remark = h("div.trouble");
  const drawn = new Map();
  let [seats, room, linked, last] = [[], SEATS, null, {}];

  /** Returns whether there are too many links for a seat each. */
  function seat(at) {
    const ever = new Set([...seats, ...linked.keys()]);
    if (ever.size <= room && !last.crowded) {
      // Less was known earlier, and what remains of it keeps its seats.
      if (ever.size > seats.length) seats = ever.size > linked.size ? [...ever] : [...linked.keys()];
      return false;
    }
    // The seats go to the links that are nearest in time. Among those that hold, whoever has one keeps it.
    const seated = new Set(seats);
    const away = ({ fact }) => Math.max(start(fact) - at, at + 1 - end(fact), 0);
    const ranked = [...linked].map(([key, all]) => ({ key, away: Math.min(...all.map(away)) }));
    ranked.sort((one, other) => one.away - other.away || seated.has(other.key) - seated.has(one.key));
    const wanted = new Set(ranked.slice(0, room).map(({ key }) => key));
    const waiting = [...wanted].filter((key) => !seated.has(key));
    seats = Array.from({ length: room }, (_, index) => (wanted.has(seats[index]) ? seats[index] : waiting.shift()));
    return true;
  }

  function make(key, stretch) {
    const name = h("bdi", farEnd(stretch).slice(0, 200));
    const label = h("button.predicate", { type: "button" }, stretch.fact.predicate);
    // The address is made as it is followed, to carry the times of that moment.
    const aim = (event) => (event.currentTarget.href = nameHref(farEnd(stretch), stretch.fact.scope));
    const far = isEntity(stretch)
      ? h(
          "a",
          { href: nameHref(farEnd(stretch), stretch.fact.scope), onfocus: aim, onpointerdown: aim, onclick: aim },
          name,
        )
      : h("span.value", name);
    const node = h(`div.node.${stretch.outgoing ? "out" : "in"}`, label, far, scopeTag(stretch.fact.scope));
    const parts = { node, label, wire: svg("path") };
    for (const part of isShared(stretch.fact.scope) ? [] : [node, parts.wire]) {
      part.classList.add("tinted");
      style(part, hueOf(stretch.fact.scope));
    }
    nodes.append(parts.node);
    wires.append(parts.wire);
    drawn.set(key, parts);
    return parts;
  }

  function update({ line, at, chosen }) {
    if (line !== last.line) {
      linked = links(line);
      fill(remark, namesakes(line));
    }
    const live = new Set([...linked].filter(([, all]) => all.some(({ fact }) => holds(fact, at))).map(([key]) => key));
    const crowded = seat(at);
    last = { line, at, chosen, crowded };
    const height = Math.max(Math.ceil(seats.length / 2) * ROW + 24, 480);
    style(board, { height: `${height}px` });
    wires.setAttribute("viewBox", `-50 ${-height / 2} 100 ${height}`);
    fill(core, h("bdi", line.entity));

    const shown = new Set(seats.filter((key) => linked.has(key)));
    for (const [key, { node, wire }] of drawn) {
      if (shown.has(key)) continue;
      node.remove();
      wire.remove();
      drawn.delete(key);
    }
    seats.forEach((key, index) => {
      if (!shown.has(key)) return;
      const all = linked.get(key);
      const stretch =
        all.find(({ fact }) => holds(fact, at)) ?? all.findLast(({ fact }) => start(fact) <= at) ?? all[0];
      const { node, label, wire } = drawn.get(key) ?? make(key, stretch);
      const { right, reach, y } = place(index, seats.length, crowded);
      const [from, to] = right ? [CORE, reach] : [-CORE, -reach];
      const tense = live.has(key) ? "holds" : start(stretch.fact) > at ? "not yet" : "ended";
      style(node, { left: `${50 + to}%`, top: `${height / 2 + y}px` });
      wire.setAttribute("d", `M${from} 0C${(from + to) / 2} 0 ${(from + to) / 2} ${y} ${to} ${y}`);
      node.dataset.side = right ? "right" : "left";
      for (const part of [node, wire]) {
        part.dataset.tense = tense;
        part.classList.toggle("contested", stretch.fact.contested);
        part.classList.toggle("chosen", all.includes(chosen));
      }
      node.title = `${farEnd(stretch).slice(0, 200)}, ${span(stretch.fact)}`;
      const state = tense !== "holds" ? ` · ${tense}` : stretch.fact.contested ? " · contested" : "";
      fill(label, stretch.fact.predicate, state);
      label.setAttribute("aria-label", `Why: ${label.textContent} ${node.title}`);
      label.onclick = () => select(stretch);
    });
    const more = () => {
      room += SEATS;
      update(last);
      foot.querySelector("button")?.focus();
    };
    fill(foot, crowded && moreButton(linked.size - shown.size, more));
  }

  return { element: h("div.stack", remark, h("div.scroll", board), foot), update };
}
