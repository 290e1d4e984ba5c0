// The facts behind an answer, as a path in time: a bar for each, joined where one leads on to the next.

import { h } from "../../dom.js";
import { badge, inParts } from "../../parts.js";
import { marks } from "../../records.js";
import { hueOf, isShared, scopeTag } from "../../scope.js";
import { end, holds, range, short, span, start, ticks } from "../../times.js";
import { counted, sentence } from "../../words.js";
import { factHref, triple } from "../scoped.js";

const [LEAST, YEAR] = [0.012, 365 * 86_400_000];

const percent = (share) => `${share * 100}%`;
const namesIn = (fact) => (fact.object_type === "entity" ? [fact.subject, fact.object] : [fact.subject]);

const plain = (name) => String(name).toLowerCase();

/** Whether a fact only gives the time that is asked about, as in "while she was at Acme". */
function isAnchor(fact, { when }) {
  const fits = (wanted, name) => !wanted.length || wanted.map(plain).includes(plain(name));
  return [when?.before, when?.after, when?.during].some(
    (one) =>
      one && fits([one.predicate], fact.predicate) && fits(one.subject, fact.subject) && fits(one.object, fact.object),
  );
}

/** A row for each value, with its stretches, its step along the path and the row that it goes on from. */
function followed(facts, query) {
  const starts = new Set(query.start.map(plain));
  const byValue = [...Map.groupBy(facts, (fact) => JSON.stringify([fact.scope, sentence(fact)])).values()];
  const role = ([fact]) => (isAnchor(fact, query) ? "anchors" : "steps");
  const { anchors = [], steps = [] } = Object.groupBy(byValue, role);
  const reachedBy = new Map();
  const links = steps.map((stretches, index) => {
    const names = namesIn(stretches[0]);
    const fromStart = names.find((name) => starts.has(plain(name)));
    const through = fromStart === undefined && query.steps.length > 1 && names.find((name) => reachedBy.has(name));
    const from = through ? reachedBy.get(through) : null;
    const link = { stretches, index, from, step: (from?.step ?? 0) + 1 };
    for (const name of names) if (name !== (through || fromStart) && !reachedBy.has(name)) reachedBy.set(name, link);
    return link;
  });
  return [...anchors.map((stretches) => ({ stretches, step: 0 })), ...links];
}

function scaleOf(facts, at) {
  const times = facts.flatMap((fact) => [start(fact), end(fact)]).filter(Number.isFinite);
  if (at !== null) times.push(at);
  else if (!times.length || facts.some((fact) => !fact.valid_to && fact.time !== "event")) times.push(Date.now());
  const [low, high] = [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))];
  return range(low === high ? [low - YEAR / 2, high + YEAR / 2] : [low, high]);
}

/** `at` is the instant that was asked about, or null if it was a range or all of time. */
export function chain(facts, query, at, isNow) {
  const scale = scaleOf(facts, at);
  const left = (time) => ({ left: percent(scale.share(time)) });

  function bar(fact) {
    const from = Math.min(scale.share(start(fact)), 1 - LEAST);
    const to = Math.max(fact.time === "event" ? from : scale.share(end(fact)), from + LEAST);
    const open = `${fact.valid_from ? "" : ".unbegun"}${fact.valid_to || fact.time === "event" ? "" : ".unended"}`;
    const tone = fact.contested ? ".contested" : isShared(fact.scope) ? "" : ".held.tinted";
    return h(`a.bar.stretch${open}${tone}`, {
      href: factHref(fact),
      "aria-label": `Why: ${sentence(fact).slice(0, 300)}, ${span(fact)}`,
      title: span(fact),
      style: { left: percent(from), width: percent(to - from), ...hueOf(fact.scope) },
    });
  }

  /** The path passes through a row at the time asked about or, failing that, once it and the one before both hold. */
  function crossing({ stretches, from }) {
    if (at !== null && stretches.some((fact) => holds(fact, at))) return at;
    const overlaps = (from?.stretches ?? []).flatMap((before) =>
      stretches.filter((fact) => start(before) < end(fact) && start(fact) < end(before)).map((fact) => [before, fact]),
    );
    return Math.max(...(overlaps[0] ?? [stretches[0]]).map(start), scale.min);
  }

  function row(link) {
    const { stretches, from, index, step } = link;
    const [fact, place] = [stretches[0], left(crossing(link))];
    return h(
      `li.link${step ? "" : ".anchor"}`,
      { style: { "--step": Math.max(step - 1, 0) } },
      h(
        "div.words",
        h("a", { href: factHref(fact) }, triple(fact)),
        h(
          "span.tags",
          h("span.time", stretches.length > 1 ? counted(stretches.length, "stretch", "stretches") : span(fact)),
          !step && badge("sets the time"),
          marks({ ...fact, scope: {} }),
          scopeTag(fact.scope),
        ),
      ),
      h(
        "div.rail",
        stretches.map(bar),
        from && from.index === index - 1 && h("i.joint", { style: place }),
        step > 0 && query.steps.length > 1 && h("i.stop", { style: place, "aria-hidden": "true" }, String(step)),
      ),
    );
  }

  const rows = h("ol");
  const more = inParts(rows, followed(facts, query), row, 20);
  const cursor =
    at !== null &&
    h(
      "b",
      { style: left(at), "data-side": scale.share(at) > 0.5 ? "left" : "right" },
      h("span", isNow ? "now" : short(at)),
    );
  const tick = ({ time, label }) => h("span", { style: left(time) }, scale.share(time) < 0.92 && label);
  return [h("div.chain", h("div.axis", { "aria-hidden": "true" }, ticks(scale).map(tick), cursor), rows), more];
}
