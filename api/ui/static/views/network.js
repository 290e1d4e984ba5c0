// A query's result as a graph.

import { fill, h, svg } from "../dom.js";
import { empty, focus, moreButton } from "../parts.js";
import { isShared } from "../scope.js";
import { may } from "../session.js";
import { labels as labelsOf } from "../words.js";
import { nameHref } from "./scoped.js";
import { layout } from "./springs.js";

const [FIRST, MOST, LABELLED] = [60, 480, 40];

export const isNode = (value) => Array.isArray(value?.labels) && Boolean(value.properties);
export const isRelationship = (value) => typeof value?.type === "string" && Boolean(value.properties);
export const isPath = (value) => ["nodes", "relationships", "forward"].every((part) => Array.isArray(value?.[part]));
export const typeOf = ({ type, properties }) => String(properties.predicate ?? type);

export function nameOf({ labels, properties: { name, value, text, op, predicate, kind } }) {
  const said = name ?? value ?? text ?? (predicate ? `${op} ${predicate}` : (kind ?? labels.join(":")));
  return String(said.rawJSON ?? said).slice(0, 200);
}

/** Cypher gives a scope as JSON. */
function scopeOf({ properties: { scope } }) {
  try {
    const read = JSON.parse(scope);
    return read?.constructor === Object ? read : {};
  } catch {
    return {};
  }
}

/** Two users may each know a Dave, so an entity that no shared fact names gets a node for each scope. */
function splitByScope(nodes, edges) {
  const common = new Set(edges.filter(({ scope }) => isShared(scope)).flatMap(({ ends }) => ends));
  const copies = new Map();
  const own = (node, scope) => {
    if (node.kind !== "Entity" || common.has(node)) return node;
    if (!copies.has(node)) copies.set(node, new Map());
    const [made, key] = [copies.get(node), JSON.stringify(scope)];
    return made.get(key) ?? made.set(key, { ...node, scope }).get(key);
  };
  const split = edges.map((edge) => ({ ...edge, ends: edge.ends.map((end) => own(end, edge.scope)) }));
  return { nodes: nodes.flatMap((node) => [...(copies.get(node)?.values() ?? [node])]), edges: split };
}

/** From paths, from nodes with a relationship between them, and from columns named subject, predicate and object. */
export function graphOf(columns, rows) {
  const [nodes, edges] = [new Map(), new Map()];
  const node = (value, beside) => {
    // An entity is known by its name, and a value is a node of one fact alone.
    const key = JSON.stringify([value.labels, value.properties.id ?? value.properties.name ?? [value, beside]]);
    if (!nodes.has(key))
      nodes.set(key, {
        name: nameOf(value),
        kind: ["Entity", "Record"].find((label) => value.labels.includes(label)) ?? "Value",
      });
    return nodes.get(key);
  };
  const join = (from, to, link, directed) => {
    const ends = [node(from, link), node(to, link)];
    edges.set(JSON.stringify([from, to, link]), { ends, label: typeOf(link), directed, scope: scopeOf(link) });
  };
  for (const row of rows) {
    const cells = columns.flatMap((name) => row[name]);
    for (const { nodes: along, relationships, forward } of cells.filter(isPath)) {
      if (!relationships.length) node(along[0]);
      relationships.forEach((link, at) => join(along[at + !forward[at]], along[at + forward[at]], link, true));
    }
    const [found, links] = [cells.filter(isNode), cells.filter(isRelationship)];
    const chained = found.length === links.length + 1;
    if (chained) links.forEach((link, at) => join(found[at], found[at + 1], link, false));
    if (!chained || !links.length) found.forEach((value) => node(value));
    if (["subject", "predicate", "object"].every((name) => (row[name] ?? null) !== null)) {
      const named = (name) => ({
        labels: typeof name === "string" ? ["Entity"] : [],
        properties: typeof name === "string" ? { name } : { value: name },
      });
      join(
        named(row.subject),
        named(row.object),
        { type: row.predicate, properties: { scope: row.scope }, of: row.subject },
        true,
      );
    }
  }
  return splitByScope([...nodes.values()], [...edges.values()]);
}

function picture(nodes, edges) {
  const points = layout(nodes, edges);
  const [xs, ys] = ["x", "y"].map((axis) => [...points.values()].map((point) => point[axis]));
  const [left, top] = [Math.min(...xs) - 100, Math.min(...ys) - 30];
  const [width, height] = [Math.max(...xs) + 100 - left, Math.max(...ys) + 45 - top];
  // Facts between one pair of nodes share a line.
  const lines = Map.groupBy(edges, ({ ends }) => ends.map((end) => nodes.indexOf(end)).join());
  const line = (shared) => {
    const [from, to] = shared[0].ends.map((end) => points.get(end));
    const said = ({ label, scope, ends }) =>
      isShared(scope) || ends.some((end) => end.scope) ? label : `${label} (${labelsOf(scope).join(", ")})`;
    const label = [...new Set(shared.map(said))].join(", ");
    const d = from === to ? `M${from.x} ${from.y}c-40 -50 40 -50 0 0` : `M${from.x} ${from.y}L${to.x} ${to.y}`;
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + (from === to ? -42 : 3) };
    return svg(
      "g",
      svg("title", label),
      svg("path", { d, "marker-end": shared[0].directed && "url(#head)" }),
      lines.size <= LABELLED && svg("text.along", middle, label.slice(0, 30)),
    );
  };
  const dot = (node) => {
    const { x, y } = points.get(node);
    const shape =
      node.kind === "Entity"
        ? svg("circle", { cx: x, cy: y, r: 8 })
        : svg("rect", { x: x - 7, y: y - 7, width: 14, height: 14, rx: 3 });
    const parts = [
      svg("title", node.name),
      shape,
      svg("text", { x, y: y + 23 }, node.name.length > 28 ? `${node.name.slice(0, 27)}…` : node.name),
      node.scope && svg("text.along", { x, y: y + 36 }, labelsOf(node.scope).join(", ").slice(0, 34)),
    ];
    return node.kind === "Entity" && may("read")
      ? svg("a.Entity", { href: nameHref(node.name, node.scope ?? {}) }, parts)
      : svg(`g.${node.kind}`, parts);
  };
  const head = svg(
    "marker",
    {
      id: "head",
      viewBox: "0 0 8 8",
      refX: 16,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("path", { d: "M0 0L8 4L0 8z" }),
  );
  const size = {
    viewBox: `${left} ${top} ${width} ${height}`,
    style: { "max-width": `${width}px`, "min-width": `${width * 0.7}px` },
  };
  return svg(
    "svg.network",
    { role: "group", "aria-label": "The result as a graph", ...size },
    head,
    [...lines.values()].map(line),
    nodes.map(dot),
  );
}

export function network({ nodes, edges }) {
  if (!nodes.length)
    return empty(
      "These rows have nothing to draw.",
      "Return paths, nodes, or columns named subject, predicate and object.",
    );
  const place = h("div");
  function draw(most) {
    const shown = new Set(nodes.slice(0, most));
    const between = edges.filter(({ ends }) => ends.every((end) => shown.has(end)));
    const guessed = between.some(({ directed }) => !directed);
    return fill(
      place,
      h("div.scroll", picture([...shown], between)),
      guessed &&
        h(
          "p.hint",
          "A row doesn't say which nodes a relationship joins, so these lines follow the order of the columns. Return a path to be sure.",
        ),
      h(
        "div.foot",
        most < MOST
          ? moreButton(nodes.length - most, () => focus(draw(most * 2)))
          : nodes.length > most && h("p.hint", "The table has the rest."),
      ),
    );
  }
  return draw(FIRST);
}
