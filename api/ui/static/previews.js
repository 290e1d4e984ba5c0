// Shows all that a write would change, and then stores just that.

import { call } from "./api.js";
import { debounced, fill, h } from "./dom.js";
import { ask, badge, clipped, list, notice, problem } from "./parts.js";
import { end, exactSpan, start } from "./times.js";
import { counted, labels, sentence } from "./words.js";

/** `given` are the arguments of the route `method`. */
export const preview = (method, given) => call("preview", { method, arguments: given });
export const confirmed = (method, given, { confirm }) => call("confirm", { method, arguments: given, confirm });
export const isOutdated = (error) => error.problem?.type === "PreviewChangedError";

const scopeOf = (fact) => labels(fact.scope).join(", ");
const shown = (fact) => JSON.stringify({ ...fact, claims: null });

const keyOf = (fact) => JSON.stringify([fact.scope, sentence(fact)]);

/** For each fact that a merge or a declaration puts in other words, the fact that then has its claims. */
function heirs({ added, removed }) {
  const staying = new Set(added.map(keyOf));
  const byClaim = new Map(added.flatMap((fact) => fact.claims.map((id) => [scopeOf(fact) + id, fact])));
  // The types that a declaration gives all have that declaration as their claim.
  const gone = removed.filter((fact) => !staying.has(keyOf(fact)) && fact.predicate !== "is_a");
  return new Map(gone.map((fact) => [fact, byClaim.get(scopeOf(fact) + fact.claims[0])]));
}

/** Each value's stretches before and after. One that only rests on other claims than it did is left out. */
function differences({ added, removed }) {
  const [old, heir] = [new Set(removed), heirs({ added, removed })];
  const without = (facts, others) => facts.filter((fact) => !others.some((other) => shown(other) === shown(fact)));
  const compared = (facts) => {
    const [was, becomes] = [facts.filter((fact) => old.has(fact)), facts.filter((fact) => !old.has(fact))];
    const reworded = was.some((fact) => heir.get(fact));
    const changed = reworded ? { was, becomes } : { was: without(was, becomes), becomes: without(becomes, was) };
    return { fact: becomes[0] ?? was[0], reworded, ...changed };
  };
  const byValue = Map.groupBy([...removed, ...added], (fact) => keyOf(heir.get(fact) ?? fact));
  return [...byValue.values()].map(compared).filter(({ was, becomes }) => was.length + becomes.length);
}

function verb({ was, becomes, reworded }) {
  if (!was.length) return badge("new", "good");
  if (!becomes.length) return badge("goes", "bad");
  if (reworded && was.length > becomes.length) return badge("joins", "info");
  const alike = was.length === becomes.length && was.every((fact, at) => exactSpan(fact) === exactSpan(becomes[at]));
  if (reworded && alike) return badge("renamed", "info");
  const ends = was.length === 1 && becomes.length === 1 && start(was[0]) === start(becomes[0]);
  return badge(ends && end(becomes[0]) < end(was[0]) ? "ends" : "changes", "warn");
}

function difference(one) {
  const stretch = (tag) => (fact) =>
    h(
      "span.tags",
      h(`${tag}.time`, keyOf(fact) !== keyOf(one.fact) && [clipped(sentence(fact), 200), ", "], exactSpan(fact)),
      fact.trust === "verified" && badge("verified", "good"),
      fact.contested && badge("contested", "warn"),
      fact.statement && h("span.hint", clipped(fact.statement, 120)),
    );
  return h(
    "div.difference",
    verb(one),
    h("div", clipped(sentence(one.fact), 200), one.was.map(stretch("del")), one.becomes.map(stretch("ins"))),
  );
}

export function changes(previewed) {
  const all = differences(previewed);
  const verified = all.filter(({ was }) => was.some(({ trust }) => trust === "verified")).length;
  const inScope = ([scope, some]) => [
    h("p.hint", `${counted(some.length, "change")} in `, scope ? ["the scope ", h("bdi", scope)] : "the shared scope"),
    list(some, difference, 20),
  ];
  return h(
    "div.preview",
    previewed.notes.map((note) => notice("plain", note)),
    verified > 0 && notice("warn", `This changes ${counted(verified, "verified fact")}.`),
    all.length
      ? list([...Map.groupBy(all, ({ fact }) => scopeOf(fact))], inScope, 10)
      : h("p.hint", "No fact changes."),
  );
}

/**
 * A dialog for a write, whose preview follows the form. `given` makes the route's arguments of the form's values, or
 * null for no write, and `done` gets the confirmed preview. Only what is on show can be stored.
 */
export function askWithPreview({ title, verb, look, method, given, done }, ...content) {
  const place = h("section.stack", { "aria-label": "What will change", "aria-live": "polite" });
  let turn = 0;
  let onShow = null;

  async function show(values, remark) {
    const mine = (turn += 1);
    let [found, content] = [null, null];
    try {
      const asked = await given(values);
      found = asked && { asked, previewed: await preview(method, asked), values: JSON.stringify(values) };
      content = found ? changes(found.previewed) : h("p.hint", "Nothing yet. Change something above.");
    } catch (error) {
      content = problem(error);
    }
    if (mine !== turn) return;
    onShow = found;
    place.removeAttribute("aria-busy");
    fill(place, h("h3", "What will change"), remark && notice("warn", remark), content);
    button.disabled = false;
  }

  async function act(values) {
    if (onShow?.values !== JSON.stringify(values)) return show(values).then(() => false);
    try {
      await done(await confirmed(method, onShow.asked, onShow.previewed));
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await show(values, "Nothing was stored, since the memory has changed. This is what would change now.");
      return false;
    }
  }

  const dialog = ask({ title, verb, look, act }, content, place);
  const [entry, button] = [dialog.querySelector("form"), dialog.querySelector("[type=submit]")];
  const refresh = () => dialog.open && show(Object.fromEntries(new FormData(entry)));
  const outdate = () => {
    turn += 1;
    button.disabled = true;
    place.setAttribute("aria-busy", "true");
  };
  entry.addEventListener("input", outdate);
  entry.addEventListener("input", debounced(refresh, 250));
  fill(place, h("p.loading", "Working out what will change…"));
  outdate();
  refresh();
  return dialog;
}
