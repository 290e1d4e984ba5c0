// Facts and records in words.

import { short, span } from "./times.js";

export const number = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const labels = (scope) => Object.entries(scope).map(([label, value]) => `${label}=${value}`);

export function value(object, type) {
  if (object === null) return "nothing";
  if (type === "text") return `“${object}”`;
  return type === "datetime" ? short(object) : String(object.rawJSON ?? object);
}

export const objectOf = (fact) => value(fact.object, fact.object_type);
export const sentence = (fact) => `${fact.subject} · ${fact.predicate} · ${objectOf(fact)}`;

/** The end of a stretch that is not the entity on show. */
export const farEnd = ({ fact, outgoing }) => (outgoing ? objectOf(fact) : fact.subject);

function claim(record) {
  if (record.op === "end") {
    const what = record.object === null ? `${record.subject} · ${record.predicate}` : sentence(record);
    return `${what} ended ${short(record.valid_from)}`;
  }
  if (record.object === null) {
    const wrong =
      record.replacing === null ? "Nothing held" : `${value(record.replacing, record.replacing_type)} did not hold`;
    return `${record.subject} · ${record.predicate}: ${wrong}\n${span(record)}`;
  }
  const replacing = [null, record.object].includes(record.replacing)
    ? ""
    : ` in place of ${value(record.replacing, record.replacing_type)}`;
  return `${sentence(record)}${replacing}\n${span(record)}`;
}

export function told(record) {
  if (record.kind === "claim") return record.text ? `${claim(record)}: ${record.text}` : claim(record);
  if (record.kind === "alias") return `${record.object} is another name for ${record.subject}`;
  if (record.kind === "stub") return `An expired ${record.op}. Its content is gone.`;
  if (record.kind === "release") return `Released from quarantine by ${record.op}`;
  if (record.kind === "retraction") return `Retracts record ${record.target}`;
  if (record.kind === "token") return record.text ?? "A token with no name";
  if (record.kind === "procedure") return `${record.subject}: ${record.text}`;
  return record.text ?? record.subject ?? record.about.join(", ");
}

export function kindOf(record) {
  if (record.kind !== "claim") return record.kind;
  return record.op === "correct" ? "correction" : `claim (${record.op})`;
}

/** Why an erasure reaches a record, or an access report lists it. */
export const REASONS = {
  selected: "selected",
  author: "their own words",
  about: "about them",
  claim: "names them",
  scope: "in their scope",
  source: "source of a claim on them",
  mention: "mentions them",
  derived: "derived",
  earlier: "found by an earlier run",
  one_word: "a one-word name",
  name_part: "part of their name",
  longer_name: "inside a longer name",
  shared: "others have this too",
  private_scope: "in another user's scope",
  cites: "cites what goes",
  context: "may refer to them",
};
