// The audit log, newest first.

import { call } from "../api.js";
import { h } from "../dom.js";
import {
  badge,
  button,
  card,
  clipped,
  empty,
  field,
  form,
  heading,
  load,
  loaded,
  notice,
  submit,
  table,
} from "../parts.js";
import { go, href } from "../route.js";
import { toSecond } from "../times.js";
import { counted, number } from "../words.js";

const PAGE = 50;

async function verified() {
  const { ok, entries, dropped, problem } = await call("verify_audit", {});
  const older = dropped ? ` Retention has dropped ${number(dropped)} older ones.` : "";
  return ok
    ? notice("good", `The chain of ${counted(entries, "entry", "entries")} is intact.${older}`)
    : notice("bad", `The chain is broken. ${problem}`);
}

const ids = (listed) =>
  listed.length > 0 &&
  h("details", h("summary", counted(listed.length, "record")), h("pre.ids", clipped(listed.join("\n"), 2_500)));

const FILTERS = ["actor", "action", "since", "until"];

export function audit(params) {
  const filters = Object.fromEntries(
    FILTERS.filter((name) => params[name]?.trim()).map((name) => [name, params[name].trim()]),
  );
  const result = h("div.trouble");
  const entry = form(
    (values) => go("audit", values),
    h(
      "div.fields",
      field("Actor", "actor", params.actor, { placeholder: "anyone" }),
      field("Action", "action", params.action, { placeholder: "any, such as erase" }),
      field("From (UTC)", "since", params.since, { placeholder: "the start" }),
      field("To, inclusive", "until", params.until, { placeholder: "now" }),
      submit("Filter"),
      Object.keys(filters).length > 0 && h("a.button", { href: href("audit") }, "Clear"),
    ),
  );
  return [
    h(
      "div.spread",
      heading("Audit log", "Every read and write in the tenant, chained by hashes. It holds ids, and no user's text."),
      button("Verify the chain", () => load(result, verified)),
    ),
    result,
    card(
      null,
      entry,
      loaded(() => page(filters, parseInt(params.to) || null)),
    ),
  ];
}

/** The entries up to the number `to`, or the newest. */
async function page(filters, to) {
  const [{ items, cursor }, newer] = await Promise.all([
    call("audit_log", { ...filters, before: to && to + 1, newest_first: true, limit: PAGE }),
    to && call("audit_log", { ...filters, after: to, limit: PAGE }),
  ]);
  const only = (name, value, content) =>
    h("a", { href: href("audit", { ...filters, [name]: value }), title: `Show only this ${name}` }, content);
  const cells = ({ seq, at, actor, action, written, served, detail }) => [
    ...[
      number(seq),
      h("span.time", toSecond(at)),
      only("action", action, h("code", action)),
      actor ? only("actor", actor, h("bdi", actor)) : h("span.hint", "not named"),
      ids(written),
      ids(served),
    ],
    h(
      "span.tags",
      Object.entries(detail).map(([name, value]) => badge(`${name} ${value}`)),
    ),
  ];
  const turn = (title, last) => h("a.button", { href: href("audit", { ...filters, to: last }) }, title);
  const nothing = Object.keys(filters).length
    ? empty("No entry matches.", "An actor or an action must match whole.")
    : empty("There are no entries here.", "Nothing was read or written, or retention has dropped it.");
  return [
    items.length
      ? h("div.log", table(["Entry", "Time (UTC)", "Action", "Actor", "Wrote", "Served", "Detail"], items, cells))
      : nothing,
    h(
      "div.actions",
      newer?.items.length > 0 && turn("Newer", newer.cursor),
      cursor && turn("Older", items.at(-1).seq - 1),
    ),
  ];
}
