// Suggested declarations and merges, to accept after a preview or to refuse.

import { call } from "../../api.js";
import { fill, h } from "../../dom.js";
import { button, card, clipped, empty, focus, form, list, load, notice, submit } from "../../parts.js";
import { askWithPreview } from "../../previews.js";
import { isShared, mayChoose, scope, scopeTag } from "../../scope.js";
import { may, me } from "../../session.js";
import { counted, number, value } from "../../words.js";

/** With more facts than this, the search for suggestions waits to be asked for. */
const AT_ONCE = 20_000;

const TIMES = { event: "happens on a day", always: "has no start" };

/** A declaration's keys, in words. */
export function meaning({ one, also, inverse, subject, object, values, time }) {
  return [
    one !== undefined && (one ? "one value at a time" : "several values at once"),
    (subject || object) && `${subject ?? "anything"} → ${object ?? "anything"}`,
    also && `also called ${also.join(", ")}`,
    inverse && `inverse: ${inverse}`,
    values && `only ${values.map((one) => value(one)).join(", ")}`,
    TIMES[time],
  ].filter(Boolean);
}

/** Where an answer is stored. From all scopes, that is the token's own, and so usually the shared one. */
const target = () => (scope() === "any" ? {} : scope());

const isMerge = (item) => "other" in item;

/** The route that stores a suggestion, and its arguments. */
function writeOf(item) {
  return isMerge(item)
    ? ["alias", { name: item.name, other: item.other, kind: item.kind, scope: target() }]
    : ["declare", { declarations: { [item.predicate]: item.keys }, scope: target() }];
}

/** Until someone has decided, a merge is only a guess. */
function proposal(item, is = "may be") {
  const name = (text) => h("strong", clipped(text, 200));
  return isMerge(item)
    ? h("p", name(item.other), ` ${is} another name for `, name(item.name))
    : h("p", name(item.predicate), ": ", clipped(meaning(item.keys).join("; "), 400));
}

/** `changed` is called when the schema or its counts may have changed. */
export function suggestions(facts, changed) {
  const place = h("div.stack");
  const search = () => load(place, async () => listed(await call("suggest_schema", { scope: scope() }), changed));
  if (facts <= AT_ONCE) search();
  else fill(place, h("p.hint", `This reads all ${number(facts)} facts.`), h("div", button("Look for some", search)));
  const section = card("Suggestions", place);
  section.classList.add("suggestions");
  return section;
}

function listed({ facts, declarations, merges, refused }, changed) {
  const rows = (items, refusable) => list(items, (item) => row(item, refusable, changed), 6);
  const group = (title, items) =>
    items.length > 0 && [h("h3", `${title} (${number(items.length)})`), rows(items, true)];
  return [
    declarations.length + merges.length
      ? [group("Names to merge", merges), group("Declarations", declarations)]
      : empty("There is nothing to suggest.", `It compared the names and the use of ${counted(facts, "fact")}.`),
    refused.length > 0 && h("details", h("summary.hint", `Refused (${number(refused.length)})`), rows(refused, false)),
    scope() === "any" &&
      mayChoose() &&
      h("p.hint", "Only shared names are compared here. Choose a scope to compare a user's own."),
  ];
}

function row(item, refusable, changed) {
  const place = h("div.suggestion");
  const [method, given] = writeOf(item);
  const retract = (id) => call("retract", { id, scope: given.scope });
  const settle = (tone, words, is, ...more) =>
    focus(fill(place, notice(tone, h("div", h("span.kind", words), proposal(item, is)), more)));

  function accepted({ written, quarantined }) {
    const undo = async () => {
      await retract(written[0]);
      offer();
      changed();
    };
    if (quarantined) settle("warn", "Sent to quarantine, for a reviewer");
    else settle("good", "Accepted", "is", written.length > 0 && form(undo, submit("Undo", "link")));
    changed();
  }

  function accept() {
    const [title, verb] = isMerge(item) ? ["Merge two names", "Merge"] : ["Declare a predicate", "Declare"];
    const home = { ...me.scope, ...given.scope };
    const where = h("p.hint", "It applies ", isShared(home) ? "in every scope." : ["in ", scopeTag(home)]);
    askWithPreview({ title, verb, method, given: () => given, done: accepted }, proposal(item, "becomes"), where);
  }

  /** It is offered in quarantine and withdrawn there, which the memory remembers. */
  async function refuse() {
    await retract((await call(method, { ...given, trust: "untrusted" })).id);
    settle("plain", "Refused. It won't be suggested again.", "is not");
  }

  function offer() {
    const evidence = [item.evidence]
      .flat()
      .map((words) => words && h("p.hint", clipped(words.replace(/^one: /, ""), 300)));
    const mayRefuse = refusable && me.trust !== "untrusted";
    const answers = h("div.actions", button("Accept…", accept), mayRefuse && submit("Refuse", "plain"));
    return fill(place, h("div.spread", h("div", proposal(item), evidence), may("write") && form(refuse, answers)));
  }

  return offer();
}
