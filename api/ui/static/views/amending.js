// The dialogs that correct a fact and retract a record. Each writes in the scope of what it mends, after a preview.

import { parse } from "../api.js";
import { h } from "../dom.js";
import { choice, clipped, field, labelled, notice, tick, UNKEPT } from "../parts.js";
import { askWithPreview } from "../previews.js";
import { me } from "../session.js";
import { DAY, exact, precise } from "../times.js";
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
const asTyped = (fact) => String(fact.object.rawJSON ?? fact.object);
/** A text box has only one kind of line break. */
const inABox = (text) => text.replace(/\r\n?/g, "\n");

function outcome({ quarantined, added, removed }, words) {
  if (quarantined) return "It waits in quarantine, since this token is untrusted.";
  return added.length || removed.length ? words : "That is stored, and changed no fact.";
}

/** The arguments of `correct` for the form's values, or null if they are the fact's own. */
function correction(fact, { value, type, from = "", to = "", only }) {
  const sameValue = type === fact.object_type && inABox(value) === inABox(asTyped(fact));
  const range = { valid_from: from.trim() || null, valid_to: to.trim() || null };
  const sameDates = Object.entries(range).every(([bound, text]) => text === (fact[bound] && precise(fact[bound])));
  if (sameValue && sameDates && !fact.contested) return null;
  const given = {
    ...{ subject: fact.subject, predicate: fact.predicate, scope: fact.scope, ...range },
    ...(sameValue ? { object: fact.object, object_type: type } : typed(value, type)),
    ...(only && { replacing: fact.object, replacing_type: fact.object_type }),
  };
  const was = [fact.valid_from, fact.valid_to];
  if (fact.time === "always") return given;
  if (sameValue) return { ...given, was, trust: me.trust === "verified" ? fact.trust : undefined };
  if (fact.time === "event" && type !== "nothing")
    return { ...given, was, replacing: fact.object, replacing_type: fact.object_type };
  // An event is on one day, and an open range would take the later ones with it.
  if (fact.time === "event" && fact.valid_from)
    return {
      ...given,
      valid_from: fact.valid_from,
      valid_to: exact((Math.floor(Date.parse(fact.valid_from) / DAY) + 1) * DAY),
    };
  // Without `was`, a correction with no dates would start now, which is not what two empty boxes say.
  return range.valid_from || range.valid_to ? given : { ...given, was };
}

/** A fact that was the only value is corrected to the only value, unless the user says otherwise. */
export function correct(fact, claims, knownAt, written) {
  const bound = (time) => time && precise(time);
  const value = asTyped(fact);
  const rows = Math.min(inABox(value).split("\n").length + Math.floor(value.length / 50), 6);
  askWithPreview(
    {
      ...{ title: "Correct this fact", verb: "Correct", method: "correct" },
      given: (values) => correction(fact, values),
      done: (result) =>
        written(outcome(result, "Corrected. What was believed before is still there, under “As known on”.")),
    },
    h("p.hint", clipped(sentence(fact), 200)),
    knownAt &&
      notice("warn", `This is the fact as known on ${precise(knownAt)}. A correction changes what is known now.`),
    h(
      "div.fields",
      h("div.wide", labelled("The right value", h("textarea", { name: "value", rows, ...UNKEPT }, value))),
      choice("Its kind", "type", TYPES, fact.object_type),
    ),
    fact.time !== "always" &&
      h(
        "div.fields.times",
        field(fact.time === "event" ? "On (UTC)" : "From (UTC)", "from", bound(fact.valid_from), {
          placeholder: "unknown",
        }),
        fact.time === "state" && field("Until", "to", bound(fact.valid_to), { placeholder: "further notice" }),
      ),
    tick("Leave this predicate's other values in that range as they are", "only", !claims.some(isExclusive)),
  );
}

export function retract(claim, written) {
  askWithPreview(
    {
      ...{ title: "Retract this claim?", verb: "Retract", look: "danger", method: "retract" },
      given: () => ({ id: claim.id, scope: claim.scope }),
      done: (result) => written(outcome(result, "Retracted. It stays in the history.")),
    },
    h("p.verbatim", clipped(told(claim))),
    h(
      "p.hint",
      "This says that it was never true. It, and all that was derived from it, stop counting and stay in the history.",
    ),
  );
}

/** `release` needs only its id and scope. */
export function undoApproval({ id, scope }, written) {
  askWithPreview(
    {
      ...{ title: "Undo this approval?", verb: "Undo", look: "danger", method: "retract" },
      given: () => ({ id, scope }),
      done: () => written("The approval is undone, and the statement waits in quarantine again."),
    },
    h("p.hint", "The statement goes back to quarantine. The approval stays in the history."),
  );
}
