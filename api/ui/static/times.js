// Times, always in UTC. In the page they are milliseconds, and an open bound is infinite.

export const DAY = 86_400_000;

export const start = (fact) => (fact.valid_from ? Date.parse(fact.valid_from) : -Infinity);
export const end = (fact) => (fact.valid_to ? Date.parse(fact.valid_to) : Infinity);
export const holds = (fact, at) => start(fact) <= at && at < end(fact);

/** All of it, so that it can be sent back, but for a time of day that is midnight. */
export function exact(time) {
  const iso = typeof time === "number" ? new Date(time).toISOString() : time;
  return iso.replace(/\.0+Z$/, "Z").replace(/T00:00:00Z$/, "");
}

export const short = (time) =>
  exact(time)
    .replace(/T00:00:00\..*/, "")
    .replace(/T(\d\d:\d\d).*/, " $1");
/** To the microsecond, so that typing it gives the same instant. */
export const precise = (time) => exact(time).replace(/T(.*)Z$/, " $1");
export const toSecond = (time) => exact(time).replace(/T(\d\d:\d\d:\d\d).*/, " $1");

/** A year, a month, a day or an instant, as the API takes it. Null if it is none of those. */
export function read(text) {
  const parts = text.trim().match(/^(\d{4})(-\d\d)?(-\d\d)?(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/);
  if (!parts || parts[1] === "0000") return null;
  const [, year, month = "-01", day = "-01", clock = "00:00", seconds = ":00", zone = "Z"] = parts;
  const iso = `${year}${month}${day}T${clock}${seconds}${zone}`;
  // Date takes 30 February for a day in March.
  const real = new Date(`${year}${month}${day}`).getUTCDate() === Number(day.slice(1));
  if (!real || Number.isNaN(Date.parse(iso))) return null;
  return zone === "Z" ? iso : new Date(iso).toISOString();
}

function spanWith(written, { valid_from: from, valid_to: to, time }) {
  if (from && time === "event") return `on ${written(from)}`;
  if (from && to) return `${written(from)} to ${written(to)}`;
  if (from) return `from ${written(from)}`;
  return to ? `until ${written(to)}` : "at all times";
}

export const span = (fact) => spanWith(short, fact);
/** For a comparison, in which two spans that differ must not look alike. */
export const exactSpan = (fact) => spanWith(toSecond, fact);

const EARLIEST = Date.parse("0001-01-01T00:00:00Z");
const LATEST = Date.parse("9999-12-31T00:00:00Z");

const between = (min, max) => ({ min, max, share: (time) => Math.min(Math.max((time - min) / (max - min), 0), 1) });

/** The part of a range that is around a time, and `factor` times narrower. */
export function around({ min, max }, time, factor) {
  const width = Math.max((max - min) / factor, 60_000);
  const from = Math.max(Math.min(time - width / 2, max - width), min);
  return between(from, from + width);
}

/** A range with a margin around some times, cut into steps that fall on round times. */
export function range(times) {
  const [low, high] = [Math.min(...times), Math.max(...times)];
  const width = Math.max(high - low, 60_000);
  const step = [DAY, 3_600_000, 60_000].find((size) => width / size >= 60) ?? 1_000;
  const round = (time, how) => Math.min(Math.max(how(time / step) * step, EARLIEST), LATEST);
  const [min, max] = [round(low - width / 25, Math.floor), round(high + width / 25, Math.ceil)];
  return { ...between(min, max), step };
}

/** Up to about eight round times in a range, each with its label. */
export function ticks({ min, max }) {
  const found = [];
  const add = (time, label) => min <= time && found.push({ time, label });
  const months = [1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 2400, 6000, 12_000, 24_000];
  if (max - min > 70 * DAY) {
    const every = months.find((count) => (max - min) / (count * 30.4 * DAY) <= 8);
    const first = Math.floor((new Date(min).getUTCFullYear() * 12) / every) * every;
    for (let month = first, time; (time = new Date(0).setUTCFullYear(0, month)) <= max; month += every) {
      add(time, new Date(time).toISOString().slice(0, every < 12 ? 7 : 4));
    }
    return found;
  }
  const sizes = [0.25, 1, 5, 15, 60, 180, 360, 720, 1440, 2880, 10_080, 20_160].map((minutes) => minutes * 60_000);
  const every = sizes.find((size) => (max - min) / size <= 7);
  for (let time = Math.ceil(min / every) * every; time <= max; time += every) {
    add(time, time % DAY ? new Date(time).toISOString().slice(11, every < 60_000 ? 19 : 16) : short(time));
  }
  return found;
}
