// Names and facts together with their scope, so that two users' "Dave" aren't taken for one man.

import { h } from "../dom.js";
import { clipped, notice } from "../parts.js";
import { marks } from "../records.js";
import { current, entityHref, href } from "../route.js";
import { hueOf, isShared, scopeName, switchTo, within } from "../scope.js";
import { span } from "../times.js";
import { number, objectOf } from "../words.js";

const OFFERED = 8;

export const nameHref = (entity, scope) => entityHref(entity, within(scope));

/** The subject's timeline, with this fact's reasons open. */
export function factHref(fact) {
  const why = `held.${fact.claims[0]}.${fact.valid_from ?? ""}`;
  return href("timeline", { entity: fact.subject, known: current().params.known, why, ...within(fact.scope) });
}

/** Of a fact or a claim. An `end` may have no object. */
export function triple(item) {
  const object = item.object !== null && h("strong", clipped(objectOf(item).slice(0, 200)));
  return h("span.triple", h("bdi", item.subject), " ", h("bdi.predicate", item.predicate), " ", object);
}

export function factCard(fact) {
  const over = fact.valid_to && Date.parse(fact.valid_to) <= Date.now();
  return h(
    `a.drawn${over ? ".over" : ""}`,
    { href: factHref(fact) },
    triple(fact),
    h("span.tags", h("span.time", span(fact)), marks({ ...fact, scope: {} })),
  );
}

/** The scopes of these facts, if no one reader sees them all: some label has two values among them. Otherwise none. */
export function scopesApart(facts) {
  const found = [...new Map(facts.map(({ scope }) => [JSON.stringify(scope), scope])).values()];
  const byLabel = Map.groupBy(found.flatMap(Object.entries), ([label]) => label);
  const differ = [...byLabel.values()].some((pairs) => pairs.some(([, value]) => value !== pairs[0][1]));
  return differ ? found.filter((scope) => !isShared(scope)) : [];
}

/** A warning, with a button that narrows the view to each scope. */
export function chooseAmong(scopes, ...words) {
  const option = (scope) =>
    h("button.scope", { type: "button", style: hueOf(scope), onclick: () => switchTo(scope) }, scopeName(scope));
  const rest = scopes.length > OFFERED && h("span.hint", `and ${number(scopes.length - OFFERED)} more`);
  return notice("info", h("div.chips", h("span", words), scopes.slice(0, OFFERED).map(option), rest));
}

export function namesakes({ entity, stretches }) {
  const scopes = scopesApart(stretches.map(({ fact }) => fact));
  const words = ` in ${number(scopes.length)} separate scopes, and may mean something else in each. Show only:`;
  return scopes.length > 0 && chooseAmong(scopes, "“", h("bdi", entity), "” is named", words);
}
