// The recall playground: what an agent would be given for a question, and why.

import { call } from "../api.js";
import { h } from "../dom.js";
import {
  badge,
  card,
  choice,
  clipped,
  field,
  figures,
  form,
  heading,
  list,
  load,
  meter,
  notice,
  submit,
  table,
  tick,
} from "../parts.js";
import { entityLink, marks } from "../records.js";
import { amend } from "../route.js";
import { scope } from "../scope.js";
import { short, span } from "../times.js";
import { counted, labels, number } from "../words.js";

const KINDS = { "": "Every kind", fact: "Facts", episode: "Episodes", note: "Notes", procedure: "Procedures" };

const CONFLICTS = { displaced: "displaces something verified", disagreement: "disagrees with a note" };

export function recall(params) {
  const results = h("div.stack");
  const count = (label, name, more) => field(label, name, params[name], { type: "number", ...more });
  const entry = form(
    ask,
    h(
      "div.fields",
      h(
        "div.wide",
        field("Question", "question", params.question, {
          required: true,
          placeholder: "What plan was Acme on last spring?",
        }),
      ),
      submit("Recall"),
    ),
    h(
      "div.fields",
      count("Most items", "k", { min: 1, placeholder: "default" }),
      count("Budget, in tokens", "budget", { min: 1, placeholder: "default" }),
      count("Confidence floor", "floor", { min: 0, max: 1, step: "any", placeholder: "default" }),
      choice("Kinds", "kind", KINDS, params.kind),
      field("True on", "at", params.at, { placeholder: "as the question says" }),
      field("As known on", "known", params.known, { placeholder: "now" }),
    ),
    tick("Include facts that have ended", "history", Boolean(params.history)),
  );

  function ask(values) {
    amend({ history: null, ...values });
    const numbers = Object.fromEntries(
      ["k", "budget", "floor"].filter((name) => values[name]).map((name) => [name, Number(values[name])]),
    );
    const filters = {
      kinds: values.kind ? [values.kind] : undefined,
      as_of: values.at || undefined,
      known_at: values.known || undefined,
    };
    const asked = {
      question: values.question,
      history: Boolean(values.history),
      explain: true,
      scope: scope(),
      ...numbers,
      ...filters,
    };
    load(results, async () => answer(await call("recall", asked)));
  }

  if (params.question) ask(Object.fromEntries(new FormData(entry)));
  return [
    heading(
      "Recall",
      "What an agent would be given for a question. The first one can be slow, while the model loads and the index is built.",
    ),
    card(null, entry),
    results,
  ];
}

function whyNothing({ skipped, confidence, omitted, applied }) {
  if (skipped) return "Recall saw no need to search for this.";
  if (omitted)
    return `Recall found ${counted(omitted, "item")}, and none fits the budget of ${counted(applied.budget, "token")}. Raise the budget.`;
  if (applied.floor === 0) return "There is nothing to recall in this scope, with these filters.";
  const lacking = applied.floor === null ? "bears on the question" : `reached the floor of ${applied.floor}`;
  const best = confidence > 0 ? ` The best match has ${confidence.toFixed(2)}. Set the floor to 0 to see it.` : "";
  return `Recall abstained: nothing it found ${lacking}.${best}`;
}

function answer({
  answer: graph,
  items,
  skipped,
  weak,
  confidence,
  contradictions,
  omitted,
  applied,
  tokens,
  prompt,
  notes,
}) {
  const read = [
    ...applied.names.map((name) => `the name “${name}”`),
    ...applied.times.map(({ text, start, end }) => `“${text}” as ${span({ valid_from: start, valid_to: end })}`),
  ];
  const scopes = new Set(items.map((item) => labels(item.scope).join()).filter(Boolean));
  const conflicting = new Map(contradictions.map(({ kind, ids }) => [ids[0], kind]));
  return [
    weak && notice("warn", "Only weak matches were found, which may not answer the question."),
    !items.length && notice("warn", whyNothing({ skipped, confidence, omitted, applied })),
    contradictions.length > 0 && notice("warn", "Some of these memories are contradicted."),
    scopes.size > 1 &&
      scope() === "any" &&
      notice(
        "warn",
        `These come from ${scopes.size} scopes, so one name may be several people. Choose a scope at the top of the page to see what one user's agent is given.`,
      ),
    notes.map((note) => notice("plain", note)),
    graph && notice("good", h("span", "The facts alone answer: ", h("strong", clipped(graph.text, 300)))),
    figures([
      ["Items", applied.k ? `${items.length} of ${applied.k}` : number(items.length)],
      ["Best confidence", [confidence.toFixed(2), meter(confidence)]],
      ["Tokens of the budget", [`${number(tokens)} of ${number(applied.budget)}`, meter(tokens / applied.budget)]],
      ["Left out for the budget", number(omitted), omitted ? "bad" : "plain"],
    ]),
    h(
      "div.halves",
      items.length > 0 &&
        card(
          "Memories",
          list(items, (item) => memory(item, conflicting.get(item.id))),
        ),
      card(
        "The prompt",
        h("pre", clipped(prompt || "(empty)", 20_000)),
        h(
          "p.hint",
          read.length > 0 && `It read ${read.join(", and ")}. `,
          `Embedder: ${applied.embedder ?? "none, so keywords and the graph alone"}.`,
        ),
      ),
    ),
  ];
}

function memory(item, conflict) {
  const part = ({ value, weight }) => value * weight;
  const signals = item.signals.filter(part).sort((one, other) => Math.abs(part(other)) - Math.abs(part(one)));
  const score = signals.reduce((sum, signal) => sum + part(signal), 0);
  const cells = (signal) => [
    signal.name,
    ...[signal.value, signal.weight, part(signal)].map((figure) => figure.toFixed(2)),
  ];
  const cited = [
    item.fact && entityLink(item.fact.subject, item.scope),
    item.fact ? span(item.fact) : item.at && short(item.at),
    item.about.length > 0 && ["about ", h("bdi", item.about.join(", "))],
    item.author && ["by ", h("bdi", item.author)],
  ];
  return h(
    "article.record",
    h(
      "div.spread",
      h(
        "div.tags",
        h("span.kind", item.kind),
        marks(item),
        item.weak && badge("weak"),
        item.superseded && badge("superseded"),
        item.perhaps_outdated && badge("perhaps outdated", "warn"),
        item.change_in_quarantine && badge("a change waits in quarantine", "warn"),
        item.truncated && badge("cut short"),
        conflict && badge(CONFLICTS[conflict] ?? conflict, "warn"),
      ),
      h("span.confidence", h("span.hint", "confidence"), meter(item.confidence), item.confidence.toFixed(2)),
    ),
    h("p", clipped(item.text)),
    item.fact?.statement && h("p.hint", clipped(item.fact.statement)),
    h(
      "p.cited",
      cited.filter(Boolean).map((words) => h("span", words)),
    ),
    signals.length > 0 &&
      h(
        "details",
        h("summary", `Score ${score.toFixed(2)}`),
        table(["Signal", "Value", "Weight", "Adds"], signals, cells),
      ),
  );
}
