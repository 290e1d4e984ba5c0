// A question, the graph's answer, the facts that it rests on, and the query that was run.

import { call, parse } from "../../api.js";
import { timeIn } from "../../clocks.js";
import { fill, h } from "../../dom.js";
import { csvButton } from "../../downloads.js";
import {
  button,
  card,
  clipped,
  empty,
  field,
  form,
  heading,
  inParts,
  labelled,
  load,
  loaded,
  submit,
  UNKEPT,
} from "../../parts.js";
import { amend, href } from "../../route.js";
import { scope, scopeTag, within } from "../../scope.js";
import { read, short } from "../../times.js";
import { counted, number, value } from "../../words.js";
import { chain } from "./chain.js";
import { chooseAmong, nameHref, scopesApart } from "../scoped.js";

const OVER_ALL_TIME = ["first", "last", "times", "when", "ended", "duration"];

export function asking(params) {
  const results = h("div.stack");
  const more = { required: true, placeholder: "Who manages the owner of the Acme account?" };
  const entry = form(
    (values) => run({ ...values, query: undefined }),
    h("div.fields", h("div.wide", field("Question", "question", params.question, more)), submit("Ask")),
    h(
      "div.fields",
      field("True on", "at", params.at, { placeholder: "as the question says" }),
      field("As known on", "known", params.known, { placeholder: "now" }),
      field("Who “I” is", "asker", params.asker, { placeholder: "the scope's user" }),
    ),
  );
  const typed = () => Object.fromEntries(new FormData(entry));

  async function run({ question, query, at, known, asker }) {
    const [as_of, known_at] = await Promise.all([timeIn(at), timeIn(known)]);
    const asked = { question: query ? queryIn(query) : question, asker: asker?.trim() || undefined };
    const given = { ...asked, as_of, known_at, scope: scope() };
    await amend({ question, query, asker, at: as_of, known: known_at });
    const rerun = (query) => run({ ...typed(), query });
    load(results, async () => shown(await call("ask", given), given, rerun));
  }

  if (params.question || params.query) load(results, () => run(params));
  else fill(results, loaded(examples));
  const about = "The graph answers exactly, or says that it can't. For what was said in passing, use Recall.";
  return [heading("Ask", about), card(null, entry), results];
}

function queryIn(text) {
  try {
    if (parse(text)?.constructor === Object) return parse(text);
  } catch {
    // The same advice fits.
  }
  throw new Error('Write the query as a JSON object, such as {"start": "Acme", "steps": ["plan"]}.');
}

/** Follows facts that hold now from a name, for up to three steps. */
async function pathFrom(name, of, passed = []) {
  const { items } = await call("facts", { subject: name, limit: 20, scope: scope() === "any" ? of : scope() });
  const onward = items.filter((fact) => fact.predicate !== "is_a" && !passed.includes(fact.object));
  const linking = passed.length < 2 ? onward.filter((fact) => fact.object_type === "entity").slice(0, 3) : [];
  const rests = await Promise.all(linking.map((fact) => pathFrom(fact.object, of, [...passed, name])));
  const paths = [
    ...linking.map((fact, at) => [fact.predicate, ...rests[at]]),
    ...onward.map((fact) => [fact.predicate]),
  ];
  return paths.reduce((longest, path) => (path.length > longest.length ? path : longest), []);
}

/** Queries that this memory can answer, from the subjects of its latest claims. */
async function examples() {
  const { changes } = await call("overview", { scope: scope() });
  const starts = [...new Map(changes.filter(({ kind }) => kind === "claim").map((one) => [one.subject, one])).values()];
  const link = async ({ subject, scope }) => {
    const steps = await pathFrom(subject, scope);
    const address = href("ask", { query: JSON.stringify({ start: subject, steps }), ...within(scope) });
    return (
      steps.length > 0 && h("a.chip", { href: address }, h("bdi", [subject, ...steps].join(" › ")), scopeTag(scope))
    );
  };
  const links = (await Promise.all(starts.slice(0, 4).map(link))).filter(Boolean);
  const advice = "A question can follow several facts, count them, or ask when, how long, before or after.";
  return card(
    null,
    empty("Ask about a name that the memory knows.", advice, links.length > 0 && " Or follow one of these paths:"),
    links.length > 0 && h("div.chips.centred", links),
  );
}

function shown(answer, given, rerun) {
  const { values, facts, query } = answer;
  const apart = scopesApart(facts);
  const instant = query?.when?.at ?? given.as_of;
  const isRange = query?.when ? !query.when.at : OVER_ALL_TIME.includes(query?.returns);
  const at = isRange ? null : instant ? Date.parse(read(instant) ?? instant) : Date.now();
  return [
    apart.length > 0 && chooseAmong(apart, "This gathers the answers of separate scopes. Ask in only one:"),
    values.length ? answered(answer, given) : unanswered(answer, given),
    facts.length > 0 && card("The facts behind it", chain(facts, query, Number.isNaN(at) ? null : at, !instant)),
    query && ran(answer, given, rerun),
  ];
}

function answered({ values, facts, query, reason }, given) {
  const scopes = new Map(facts.map((fact) => [fact.subject, fact.scope]));
  for (const fact of facts) if (fact.object_type === "entity") scopes.set(fact.object, fact.scope);
  const item = (one) => {
    const isName = typeof one === "string" && scopes.has(one);
    return h("li", isName ? h("a", { href: nameHref(one, scopes.get(one)) }, h("bdi", one)) : worded(one, query));
  };
  const items = h(`ul.values${values.length > 3 ? ".many" : ""}`);
  return h(
    "section.card.answer",
    { "aria-label": "Answer" },
    h(
      "div.spread",
      h("h3", values.length > 1 ? counted(values.length, "answer") : "Answer"),
      csvButton("answer.csv", "ask", given),
    ),
    items,
    inParts(items, values, item, 30),
    reason && h("p.hint", reason),
  );
}

function worded(one, { returns }) {
  if (typeof one === "boolean") return one ? "Yes" : "No";
  if (typeof one !== "string") return ["count", "times"].includes(returns) ? number(one) : value(one);
  if (returns === "when" || returns === "ended") return short(one.replace("+00:00", "Z"));
  if (returns !== "duration") return clipped(one, 300);
  const [, days, seconds = 0] = one.match(/^P(-?\d+)D(?:T(\d+)S)?$/);
  if (days === "0") return counted(Math.round(seconds / 60), "minute");
  return [counted(Number(days), "day"), days > 365 && h("span.hint", ` about ${number(days / 365.25, 1)} years`)];
}

function unanswered({ query, reason }, { question, as_of, known_at }) {
  const recall = href("recall", { question, at: as_of, known: known_at });
  return h(
    "section.card.answer.unsure",
    { "aria-label": "Answer" },
    h("h2.large", "The graph can't say."),
    h("p", reason),
    h(
      "ul.points.hint",
      query && h("li", "Check that the query below is what you meant, or try another time."),
      h("li", "Use names and predicates that it has: see the ", h("a", { href: href("graph") }, "overview"), "."),
      typeof question === "string" &&
        h("li", h("a", { href: recall }, "Recall this question"), " to search what was said and noted, too."),
    ),
  );
}

/** Without the keys that say nothing, as the docs write a query. */
function pruned(part) {
  if (Array.isArray(part)) return part.map(pruned);
  if (part?.constructor !== Object) return part;
  const says = ([, one]) => one !== null && one !== false && one.length !== 0;
  return Object.fromEntries(
    Object.entries(part)
      .filter(says)
      .map(([key, one]) => [key, pruned(one)]),
  );
}

const listed = (names) => names.map((name) => value(name)).join(" or ");

function inWords({ at, since, until, ever, ...anchors }) {
  const anchor = ([how, { subject, predicate, object }]) => `${how} ${listed(subject)} ${predicate} ${listed(object)}`;
  const plain = [at && `on ${short(at)}`, since && `since ${short(since)}`, until && `until ${short(until)}`];
  const all = [
    ...plain,
    ever && "at any time",
    ...Object.entries(anchors)
      .filter(([, one]) => one)
      .map(anchor),
  ];
  return all.filter(Boolean).join(", ") || "now";
}

function ran({ query, confidence }, given, rerun) {
  const part = (name, words) => h("li", h("span.hint", name), h("bdi", words));
  const test = ({ predicate, op, value }) =>
    `${predicate ?? "it"} ${value.length ? `${op} ${listed(value)}` : "is known"}`;
  const step = ({ predicate, inverse, where, when }) => [
    part(inverse ? "go back along" : "follow", `${predicate}${when ? `, ${inWords(when)}` : ""}`),
    where.map((one) => part("where", test(one))),
  ];
  const text = JSON.stringify(pruned(query), null, 2);
  const box = h("textarea.code", { name: "query", rows: Math.min(text.split("\n").length, 16), ...UNKEPT }, text);
  const fit = typeof given.question === "string" && `Fit to the question: ${number(confidence, 2)} of 1`;
  return card(
    null,
    h("div.spread", h("h2", "The query that was run"), fit && h("span.hint", fit)),
    h(
      "ol.parts",
      part("start at", listed(query.start) || "anything"),
      query.steps.map(step),
      query.when && part("when", inWords(query.when)),
      part("return", `${query.returns}${query.by ? ` by ${query.by.predicate}` : ""}`),
    ),
    h(
      "details",
      { open: !fit },
      h("summary.hint", "As JSON, to edit or to pass to ask"),
      form((values) => rerun(values.query), labelled("Query", box), h("div", submit("Run this query", "plain"))),
    ),
  );
}
