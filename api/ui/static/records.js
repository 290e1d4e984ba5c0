// Facts and records as elements.

import { h } from "./dom.js";
import { badge, clipped, table } from "./parts.js";
import { entityHref } from "./route.js";
import { scopeTag, within } from "./scope.js";
import { may } from "./session.js";
import { short, span } from "./times.js";
import { kindOf, objectOf, told } from "./words.js";

/** With the `scope` of the fact that names it, the link leads to that scope's entity, and not to every user's. */
export const entityLink = (name, scope = {}) =>
  may("read") ? h("a", { href: entityHref(name, within(scope)) }, h("bdi", name)) : h("bdi", name);

/** What is out of the ordinary about a fact or a record. */
export function marks(item) {
  return [
    item.contested && badge("contested", "warn"),
    item.withdrawn_at && badge(`withdrawn ${short(item.withdrawn_at)}`, "bad"),
    item.trust === "verified" && badge("verified", "good"),
    item.trust === "untrusted" && badge("quarantined", "warn"),
    scopeTag(item.scope),
  ];
}

/** A `uri` is stored text like any other, so it is never a link. */
export function recordCard(record, ...more) {
  const cited = [
    record.author && ["by ", h("bdi", record.author)],
    record.at && `dated ${short(record.at)}`,
    `recorded ${short(record.recorded_at)}`,
    ...["origin", "session", "uri", "version"].map((name) => record[name] && [`${name} `, h("bdi", record[name])]),
    record.about.length > 0 && ["about ", clipped(record.about.join(", "), 200)],
  ];
  return h(
    "article.record",
    h("div.tags", h("span.kind", kindOf(record)), marks(record)),
    h(record.text && record.kind !== "claim" ? "blockquote" : "p", clipped(told(record))),
    h(
      "p.cited",
      cited.filter(Boolean).map((part) => h("span", part)),
    ),
    more,
  );
}

export function factTable(facts) {
  return table(["Subject", "Predicate", "Object", "Holds", "Notes"], facts, (fact) => [
    entityLink(fact.subject, fact.scope),
    fact.predicate,
    fact.object_type === "entity" ? entityLink(fact.object, fact.scope) : clipped(objectOf(fact), 200),
    h("span.time", span(fact)),
    h("span.tags", marks(fact), fact.statement && clipped(fact.statement, 200)),
  ]);
}
