// The first page: who and what the memory holds, and what has changed lately.

import { call } from "../api.js";
import { h } from "../dom.js";
import { badge, button, card, clipped, empty, figures, heading, inParts, list, meter } from "../parts.js";
import { current, go, href } from "../route.js";
import { described, scope, scopeFinder, scopeHref, scopeTag, switchTo } from "../scope.js";
import { command } from "../session.js";
import { short, span } from "../times.js";
import { counted, number, told } from "../words.js";
import { knownAt, knownForm } from "./browse/known.js";
import { nameHref, triple } from "./scoped.js";

const FIRST_NAMES = 8;

export async function welcome() {
  const given = { known_at: await knownAt(), scope: scope() };
  const found = await call("overview", given);
  const about = "Who the memory knows, what it holds and what has changed. Open a name to move through its past.";
  const top = h("div.spread", heading("Overview", about), (found.records > 0 || given.known_at) && knownForm());
  if (!found.scopes && !found.changes.length) return [top, card(null, nothing(given))];
  const row = (item) => h("a.item", { href: scopeHref(item.scope) }, described(item));
  return [
    top,
    totals(found),
    h(
      "div.columns",
      h("div.stack", card("Users and scopes", scopeFinder(given, row, 8)), documents(found)),
      h("div.stack", card("Entities by type", entities(found.types)), predicates(found.predicates)),
      card(
        "Recent changes",
        found.changes.length ? list(found.changes, change) : h("p.hint", "No claim was made yet."),
      ),
    ),
  ];
}

function nothing({ known_at, scope }) {
  if (known_at) return empty("The memory knew nothing here then.", "Choose a later time, or clear it.");
  const step = (words, typed) => h("li", h("span.hint", words), h("pre", h("code", command(typed))));
  const again = () => go(current().view, current().params);
  return h(
    "div.first-steps",
    empty(
      "There are no facts in this scope yet.",
      scope === "any" ? "Fill it from a terminal, and look again." : "Other scopes may have some.",
    ),
    scope === "any" &&
      h(
        "ol",
        step("State a fact", "set Acme plan Basic"),
        step("Keep what someone said", 'remember "We moved to Pro today." --author Priya'),
        step("Import a table, a chat or a document", "import FILE"),
      ),
    scope === "any" ? button("Look again", again, "primary") : button("Show all scopes", () => switchTo(null)),
  );
}

function totals(found) {
  const figure = (name, count, complete) => [name, `${number(count)}${complete || !count ? "" : "+"}`];
  const entities = found.types.reduce((sum, { count }) => sum + count, 0);
  const bounds = [
    !found.scopes_complete && "Users are counted in the first 1,000 scopes. The search finds any of them.",
    !found.complete &&
      `Turns, facts, entities and predicates are counted in the latest ${counted(found.records, "record")}.`,
  ].filter(Boolean);
  return h(
    "div.totals",
    figures([
      figure("Users", found.users, found.scopes_complete),
      figure("Turns", found.turns, found.complete),
      figure("Facts", found.facts, found.complete),
      figure("Entities", entities, found.complete),
      figure("Documents", found.documents.length, found.documents_complete),
    ]),
    bounds.length > 0 && h("p.hint", bounds.join(" ")),
  );
}

function entities(types) {
  if (!types.length) return h("p.hint", "No fact names one yet.");
  const chip = ({ name, scope, facts }) =>
    h("a.chip", { href: nameHref(name, scope), title: counted(facts, "fact") }, h("bdi", name), scopeTag(scope));
  const group = ({ name, count, entities }) => {
    const size = types.length > 1 ? FIRST_NAMES : entities.length;
    const rest = count - entities.length;
    const unlisted = rest > 0 && h("span.hint", `and ${number(rest)} more, which the search box finds`);
    const more = button(`${number(count - size)} more`, () => more.replaceWith(...later), "link");
    const later = [...entities.slice(size).map(chip), unlisted].filter(Boolean);
    return [
      h("div.spread", h("h3", h("bdi", name ?? "No type")), h("span.time", number(count))),
      h("div.chips", entities.slice(0, size).map(chip), entities.length > size ? more : unlisted),
    ];
  };
  return list(types, group, 6);
}

function predicates(counts) {
  const ranked = Object.entries(counts).sort(([, one], [, other]) => other - one);
  const rows = h("ul.ranked");
  const row = ([name, count]) => h("li", h("bdi", name), meter(count / ranked[0][1]), h("span.time", number(count)));
  const top = h("div.spread", h("h2", "Predicates"), h("a.hint", { href: href("schema") }, "See the schema"));
  return ranked.length > 0 && card(null, top, rows, inParts(rows, ranked, row, 6));
}

function documents({ documents, documents_complete }) {
  const row = ({ id, title, uri, version, scope, recorded_at, quarantined }) => [
    h(
      "a",
      { href: href("document", { id, known: current().params.known }) },
      h("bdi", (title ?? uri?.split("/").at(-1) ?? "").slice(0, 200) || "Untitled"),
    ),
    h(
      "span.tags",
      h("span.time", version && `version ${version}, `, `imported ${short(recorded_at)}`),
      quarantined && badge("quarantined", "warn"),
      scopeTag(scope),
    ),
  ];
  return card(
    "Documents",
    documents.length ? list(documents, row, 6) : h("p.hint", "None has been imported."),
    !documents_complete && h("p.hint", "These are the latest 50. Recall searches them all."),
  );
}

const VERBS = {
  set: "set",
  add: "added",
  end: "ended",
  correct: "corrected",
  alias: "merged",
  declaration: "declared",
};

function change(record) {
  const { kind, op, subject, scope, withdrawn_at, recorded_at } = record;
  const verb = withdrawn_at ? badge("retracted", "bad") : badge(VERBS[kind] ?? VERBS[op], "info");
  const isDated = record.valid_from !== recorded_at || record.valid_to;
  const holding = op === "end" ? `until ${short(record.valid_from)}` : span(record);
  const what = {
    claim: () => h("a", { href: nameHref(subject, scope) }, triple(record), isDated && [" ", h("span.time", holding)]),
    alias: () => clipped(told(record), 200),
    declaration: () => h("a", { href: href("schema") }, clipped(predicatesIn(record).join(", ").slice(0, 200))),
  }[kind]();
  return h(
    "div.change",
    what,
    h("span.tags", verb, h("span.time", short(withdrawn_at ?? recorded_at)), scopeTag(scope)),
  );
}

const predicatesIn = ({ text }) => JSON.parse(text ?? "[]").map(({ predicate }) => predicate);
