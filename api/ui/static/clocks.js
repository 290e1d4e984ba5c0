// The two time controls: when a fact was true, and when the memory knew of it.

import { callSignedIn } from "./api.js";
import { fill, h } from "./dom.js";
import { button, UNKEPT } from "./parts.js";
import { end, exact, precise, range, read, short, start, ticks } from "./times.js";

const percent = (share) => `${share * 100}%`;

/** A typed time, as the API and an address take it, or undefined for none. It throws if the server can't read it. */
export async function timeIn(text) {
  if (!text?.trim()) return undefined;
  return exact(read(text) ?? (await callSignedIn("time", { text })).value);
}

/** Records show their times to the minute or the second. Typing one of those means the last moment that shows so. */
function snapped(text, time, moments) {
  const length = /[T ]\d\d:\d\d$/.test(text) ? 60_000 : /[T ]\d\d:\d\d:\d\d$/.test(text) ? 1_000 : 0;
  if (!length || moments.some((moment) => precise(moment) === text)) return time;
  const since = (moment) => Date.parse(moment) - Date.parse(time);
  return moments.findLast((moment) => since(moment) >= 0 && since(moment) < length) ?? time;
}

/** A box for a time. Empty means now. `moments` gives the times at which something changes. */
function timeBox(label, chosen, moments) {
  async function onchange() {
    const text = input.value.trim();
    const time = await timeIn(text).catch((error) => error);
    if (input.value.trim() !== text) return;
    input.setCustomValidity(time instanceof Error ? time.message : "");
    if (input.reportValidity()) chosen(time && snapped(text, time, moments()));
  }
  const input = h("input.when", { "aria-label": label, placeholder: "now", onchange, ...UNKEPT });
  return input;
}

function row(title, about, box, track, ...buttons) {
  return h("div.clock", h("div.name", h("strong", title), h("span.hint", about)), box, track, h("div.steps", buttons));
}

const stepper = (text, label, onclick) =>
  h("button.plain", { type: "button", "aria-label": label, title: label, onclick }, text);

/** The times that the scale must cover. Now is left out for a story that is long over. */
function extent({ first, last, now, stretches }) {
  const [from, to, today] = [first ?? now, last ?? now, now].map(Date.parse);
  const over = today > to + (to - from) && stretches.every(({ fact }) => fact.valid_to);
  return over && from < to ? [from, to] : [from, to, today];
}

/** `chosen` gets a time as text, or undefined for now. */
export function validClock(chosen) {
  let line, scale, at, changes;
  const box = timeBox("True on, as a date", chosen, () => changes);
  const slider = h("input", {
    type: "range",
    "aria-label": "True on",
    oninput: () => chosen(exact(slider.valueAsNumber)),
  });
  const marks = h("div.marks", { "aria-hidden": "true" });
  const jump = (time) => time !== undefined && chosen(time);
  const element = row(
    ...["True on", "in the world", box, h("div.track", slider, marks)],
    stepper("‹", "Previous change", () => jump(changes.findLast((time) => Date.parse(time) < at))),
    stepper("›", "Next change", () => jump(changes.find((time) => Date.parse(time) > at))),
    button("Now", () => chosen(undefined)),
  );

  function rescale(timeline, text) {
    line = timeline;
    const known = [...extent(line), ...(text ? [Date.parse(text)] : [])];
    // The scale stays as it is under a dragging hand.
    if (!scale || known.some((one) => one < scale.min || one > scale.max)) scale = range(known);
    Object.assign(slider, { min: scale.min, max: scale.max, step: scale.step });
    const facts = line.stretches.filter(({ state }) => state === "held").map(({ fact }) => fact);
    changes = [...new Set(facts.flatMap((fact) => [fact.valid_from, fact.valid_to]))].filter(Boolean);
    changes.sort((one, other) => Date.parse(one) - Date.parse(other));
    const spots = new Set(
      facts
        .flatMap((fact) => [start(fact), end(fact)])
        .filter(Number.isFinite)
        .map((one) => scale.share(one).toFixed(3)),
    );
    fill(
      marks,
      [...spots].map((share) => h("i", { style: { left: percent(share) } })),
      ticks(scale).map(({ time, label }) => h("span", { style: { left: percent(scale.share(time)) } }, label)),
    );
  }

  /** Returns the time that it stands at, and its scale. */
  function set(timeline, text) {
    at = Date.parse(text ?? timeline.now);
    if (timeline !== line || (text && (at < scale.min || at > scale.max))) rescale(timeline, text);
    slider.value = at;
    slider.setAttribute("aria-valuetext", text ? short(text) : "now");
    box.value = text ? precise(text) : "";
    box.setCustomValidity("");
    return { at, scale };
  }
  return { element, set };
}

/** Belief changes only when something is recorded, so this slider steps from one such time to the next. */
export function knownClock(chosen) {
  let stops = [];
  const box = timeBox("As known on, as a date", chosen, () => stops.slice(1));
  const slider = h("input", { type: "range", "aria-label": "As known on", oninput: () => move(0) });
  const marks = h("div.marks", { "aria-hidden": "true" });
  const move = (by) => chosen(stops[Math.max(slider.valueAsNumber + by, 0)]);
  const element = row(
    ...["As known on", "by the memory", box, h("div.track", slider, marks)],
    stepper("‹", "Known earlier", () => move(-1)),
    stepper("›", "Known later", () => move(1)),
    button("Latest", () => chosen(undefined)),
  );

  function set({ recorded }, text) {
    stops = recorded.length ? [exact(Date.parse(recorded[0]) - 1_000), ...recorded] : [];
    Object.assign(slider, { min: 0, max: stops.length, step: 1 });
    const passed = (stop) => Date.parse(stop) <= Date.parse(text);
    slider.value = !text
      ? stops.length
      : stops.includes(text)
        ? stops.indexOf(text)
        : Math.max(stops.findLastIndex(passed), 0);
    slider.setAttribute("aria-valuetext", text ? precise(text) : "now");
    box.value = text ? precise(text) : "";
    box.setCustomValidity("");
    const every = Math.ceil(stops.length / 7);
    const left = (index) => ({ style: { left: percent(index / stops.length) } });
    const day = (stop) => short(stop).slice(0, 10);
    const isNewDay = (stop, index) => index === every || day(stop) !== day(stops[index - every]);
    const label = (stop, index) => (!index ? "before" : isNewDay(stop, index) ? day(stop) : short(stop).slice(11));
    fill(
      marks,
      stops.map((stop, index) => index > 0 && h("i", left(index))),
      stops.map(
        (stop, index) =>
          index % every === 0 && index + every <= stops.length && h("span", left(index), label(stop, index)),
      ),
      stops.length > 0 && h("span", left(stops.length), "now"),
    );
  }
  return { element, set };
}
