// What the tenant used in a month.

import { call } from "../api.js";
import { h } from "../dom.js";
import { card, field, figures, form, heading, meter, problem, submit, table } from "../parts.js";
import { go, href } from "../route.js";
import { number } from "../words.js";

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return `${number(bytes / 1_000 ** power, 1)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

function traffic(title, { events, sizes }) {
  const cells = (row) => [
    `up to ${number(row.kb)} kB`,
    number(row.events),
    size(row.bytes),
    meter(row.events / events),
  ];
  return card(
    title,
    events ? table(["Size", "Events", "Bytes", "Share"], sizes, cells) : h("p.hint", "None in this month."),
  );
}

export async function usage({ month }) {
  const used = await call("usage", { month }).catch((error) => (error.status === 422 ? error : Promise.reject(error)));
  const refused = used instanceof Error;
  const step = (title, by) => {
    const time = new Date(`${used.month}-01`);
    time.setUTCMonth(time.getUTCMonth() + by);
    return h("a.button", { href: href("usage", { month: time.toISOString().slice(0, 7) }) }, title);
  };
  const entry = form(
    (values) => go("usage", values),
    h(
      "div.fields",
      field("Month", "month", used.month ?? month, { required: true, "aria-invalid": refused && "true" }),
      submit("Show", "plain"),
      !refused && step("Earlier", -1),
      used.complete && step("Later", 1),
    ),
    refused && problem(new Error(`“${month}” is not a month. Write one such as 2024-06.`)),
  );
  if (refused) return h("div.spread", heading("Usage", "What the whole tenant used in a month."), entry);
  const group = (title, pairs) => [h("h2", title), figures(pairs)];
  return [
    h(
      "div.spread",
      heading(
        "Usage",
        `The whole tenant in ${used.month}${used.complete ? "" : ", so far"}. An event is an episode or a turn of working memory.`,
      ),
      entry,
    ),
    group("Memory", [
      ["Events written", number(used.written.events)],
      ["Events returned", number(used.returned.events)],
      ["Event storage", `${size(used.event_byte_hours)}-hours`],
      ["Record-hours", number(used.record_hours)],
    ]),
    group("Recall", [
      ["Retrievals", number(used.retrievals)],
      ["Tokens served", number(used.served_tokens)],
      ["Tokens if all history were sent (estimate)", number(used.history_tokens)],
    ]),
    group("Language models", [
      ["Calls", number(used.model_calls)],
      ["Input tokens", number(used.input_tokens)],
      ["Output tokens", number(used.output_tokens)],
      ["Retries", number(used.retries)],
    ]),
    h(
      "div.halves",
      traffic("Events written, by size", used.written),
      traffic("Events returned, by size", used.returned),
    ),
  ];
}
