// The dialogs that correct a fact and retract a claim. Each writes in the scope of what it mends.

import { call, parse } from "../api.js";
import { h } from "../dom.js";
import { ask, choice, clipped, field, tick } from "../parts.js";
import { exact } from "../times.js";
import { sentence, told } from "../words.js";

const TYPES = {
  entity: "An entity",
  text: "Exact text",
  number: "A number",
  boolean: "true or false",
  date: "A date",
  datetime: "A date and time",
  nothing: "Nothing held",
};

function typed(text, type) {
  if (type === "nothing") return { object: null };
  if (type !== "number" && type !== "boolean") return { object: text, object_type: type };
  const pattern = type === "number" ? /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i : /^(true|false)$/;
  // JSON would send an infinity as null, and that blanks the range.
  if (!pattern.test(text.trim()) || Math.abs(text) === Infinity) {
    throw new Error(`“${text}” is not ${TYPES[type].toLowerCase()}. Mend it, or choose another kind.`);
  }
  return { object: parse(text), object_type: type };
}

const isExclusive = ({ op, replacing }) => op === "set" || (op === "correct" && replacing === null);

const QUARANTINED = "It waits in quarantine, since this token is untrusted.";

/** A fact that was the only value is corrected to the only value, unless the user says otherwise. */
export function correct(fact, claims, written) {
  const act = async ({ value, type, from, to, only }) => {
    // Left out, the API would start the correction now, which is not what an empty box says.
    if (!from.trim() && !to.trim())
      throw new Error("Give a start or an end. To say that it never held, retract its claims.");
    const report = await call("correct", {
      ...{ subject: fact.subject, predicate: fact.predicate, scope: fact.scope, ...typed(value, type) },
      ...{ valid_from: from.trim() || null, valid_to: to.trim() || null },
      ...(only && { replacing: fact.object, replacing_type: fact.object_type }),
    });
    written(
      report.quarantined ? QUARANTINED : "Corrected. What was believed before is still there, under “As known on”.",
    );
  };
  const bound = (time) => time && exact(time);
  ask(
    { title: "Correct this fact", verb: "Correct", act },
    h("p.hint", clipped(sentence(fact), 200)),
    h(
      "div.fields",
      field("The right value", "value", String(fact.object.rawJSON ?? fact.object)),
      choice("Its kind", "type", TYPES, fact.object_type),
    ),
    h(
      "div.fields",
      field("From (UTC)", "from", bound(fact.valid_from), { placeholder: "unknown" }),
      field("Until", "to", bound(fact.valid_to), { placeholder: "further notice" }),
    ),
    tick("Leave this predicate's other values in that range as they are", "only", !claims.some(isExclusive)),
    h("p.hint", "Nothing changes outside the range. If it ended earlier than shown, choose “Nothing held” from then."),
  );
}

export function retract(claim, written) {
  const act = async () => {
    const report = await call("retract", { id: claim.id, scope: claim.scope });
    written(report.quarantined ? QUARANTINED : "Retracted. It stays in the history.");
  };
  ask(
    { title: "Retract this claim?", verb: "Retract", look: "danger", act },
    h("p", clipped(told(claim))),
    h(
      "p.hint",
      "This says that it was never true. It, and all that was derived from it, stop counting and stay in the history.",
    ),
  );
}
