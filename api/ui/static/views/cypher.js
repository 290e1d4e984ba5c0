// The Cypher console.

import { call, parse } from "../api.js";
import { fill, h } from "../dom.js";
import { csvButton } from "../downloads.js";
import { card, clipped, empty, field, form, heading, labelled, load, notice, submit, table, UNKEPT } from "../parts.js";
import { amend, href } from "../route.js";
import { scope } from "../scope.js";
import { counted, number } from "../words.js";
import { graphOf, isNode, isPath, isRelationship, nameOf, network, typeOf } from "./network.js";

const EXAMPLE = "MATCH path = (:Entity)-[:FACT]->(:Entity)\nRETURN path LIMIT 25";
const ROWS = 10_000;

export async function cypher(params) {
  const { items } = await call("saved_queries");
  const saved = items.find(({ name }) => name === params.saved);
  const results = h("div.stack");
  let shape = params.shape;

  const text = h(
    "textarea.code",
    { name: "query", rows: saved ? 7 : 4, readonly: Boolean(saved), required: true, ...UNKEPT },
    saved ? saved.text.replace(/^\/\/.*\n/gm, "") : (params.query ?? EXAMPLE),
  );
  const parameter = ({ name, required, summary }) =>
    field(`$${name}`, `$${name}`, params[`$${name}`], { required, placeholder: summary, title: summary });
  const entry = form(
    (values) => {
      run(values);
      amend({ ...values, query: saved ? null : values.query });
    },
    saved && h("p", saved.summary),
    labelled(saved ? `The saved query ${saved.name}` : "Query", text),
    h(
      "div.fields",
      saved
        ? saved.parameters.map(parameter)
        : field("Parameters, as JSON", "parameters", params.parameters, { placeholder: '{"name": "Acme"}' }),
      field("$as_of", "at", params.at, { placeholder: "now" }),
      field("As known on", "known", params.known, { placeholder: "now" }),
      submit("Run"),
    ),
    h("p.hint", "Ctrl+Enter runs it. Queries only read, and see the chosen scope."),
  );
  text.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && entry.requestSubmit(),
  );

  function run(values) {
    load(results, async () => {
      const asked = {
        ...(saved
          ? { saved: saved.name, parameters: savedParameters(values) }
          : { query: values.query, parameters: jsonParameters(values.parameters) }),
        ...{ as_of: values.at || undefined, known_at: values.known || undefined, scope: scope() },
      };
      const whole = csvButton("whilom-query.csv", "cypher", asked);
      try {
        const found = await call("cypher", { ...asked, max_rows: ROWS });
        return [found.notes.map((note) => notice("warn", note)), answer(found, whole)];
      } catch (error) {
        if (error.problem?.type !== "LimitError" || !error.message.startsWith("The query gives more")) throw error;
        const advice = `The query gives more than the ${number(ROWS)} rows that a page can show. Download them, add a LIMIT, or aggregate them.`;
        return h("div.notice.warn", { role: "alert" }, h("span", advice), whole);
      }
    });
  }

  function answer({ columns, rows }, whole) {
    if (!rows.length) return card(null, empty("No rows.", "Names match exactly, capitals included."));
    const [graph, body, tabs] = [
      graphOf(columns, rows),
      h("div"),
      h("div.tabs", { role: "group", "aria-label": "Show as" }),
    ];
    const shapes = {
      table: () => table(columns, rows, (row) => columns.map((name) => cell(row[name])), 100),
      graph: () => network(graph),
    };
    const show = (chosen) => {
      for (const tab of tabs.children) tab.setAttribute("aria-pressed", String(tab.value === chosen));
      fill(body, shapes[chosen]());
    };
    const choose = ({ target }) => {
      amend({ shape: (shape = target.value) });
      show(shape);
    };
    fill(
      tabs,
      Object.entries({ table: "Table", graph: "Graph" }).map(([value, title]) =>
        h("button", { type: "button", value, onclick: choose }, title),
      ),
    );
    show(shape === "graph" || (shape !== "table" && columns.some((name) => isPath(rows[0][name]))) ? "graph" : "table");
    return card(
      null,
      h("div.spread", h("h2", { role: "status" }, counted(rows.length, "row")), h("div.actions", whole, tabs)),
      saved?.note && notice("warn", saved.note),
      body,
    );
  }

  if (saved ? saved.parameters.every(({ name, required }) => !required || params[`$${name}`]) : params.query) {
    run(Object.fromEntries(new FormData(entry)));
  }
  const link = (name, title, about) =>
    h(
      "a",
      { href: href("cypher", { saved: name }), title: about, "aria-current": name === saved?.name && "page" },
      title,
    );
  const menu = h(
    "nav.card.menu",
    { "aria-label": "Saved queries" },
    link(undefined, "Your own query"),
    h("h3", "Saved queries"),
    items.map(({ name, summary }) => link(name, name.replaceAll("_", " "), summary)),
  );
  return [heading("Cypher"), h("div.split.menued", menu, h("div.stack", card(null, entry), results))];
}

function savedParameters(values) {
  return Object.fromEntries(
    Object.entries(values)
      .filter(([name, value]) => name.startsWith("$") && value)
      .map(([name, value]) => [name.slice(1), value]),
  );
}

function jsonParameters(text) {
  try {
    return text.trim() ? parse(text) : undefined;
  } catch {
    throw new Error('The parameters are not JSON. Write them as in {"name": "Acme"}.');
  }
}

function cell(value) {
  if (value === null) return h("span.hint", "null");
  const whole = (summary) =>
    h("details", h("summary", summary), h("pre", clipped(JSON.stringify(value, null, 2), 5_000)));
  if (isNode(value)) return whole(`(${nameOf(value)})`);
  if (isRelationship(value)) return whole(`[${typeOf(value)}]`);
  if (isPath(value)) {
    const hop = (link, index) =>
      `${value.forward[index] ? "–" : "←"}[${typeOf(link)}]${value.forward[index] ? "→" : "–"} (${nameOf(value.nodes[index + 1])})`;
    return whole([`(${nameOf(value.nodes[0])})`, ...value.relationships.map(hop)].join(" "));
  }
  return clipped(typeof value === "string" ? value : JSON.stringify(value), 300);
}
