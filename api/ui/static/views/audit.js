// The audit log, newest first.

import { call } from "../api.js";
import { h } from "../dom.js";
import { badge, button, card, clipped, empty, heading, load, notice, table } from "../parts.js";
import { href } from "../route.js";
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
  h("details", h("summary", counted(listed.length, "record")), h("pre", clipped(listed.join("\n"), 2_500)));

export async function audit(params) {
  const newest = parseInt((await call("audit_head", {})).value);
  const last = Math.min(parseInt(params.to) || newest, newest);
  const { items } = await call("audit_log", { after: Math.max(last - PAGE, 0), limit: PAGE });
  const entries = items.filter(({ seq }) => seq <= last).reverse();
  const result = h("div.trouble");
  const cells = ({ seq, at, actor, action, written, served, detail }) => [
    ...[
      number(seq),
      h("span.time", toSecond(at)),
      h("code", action),
      actor ?? h("span.hint", "not named"),
      ids(written),
      ids(served),
    ],
    h(
      "span.tags",
      Object.entries(detail).map(([name, value]) => badge(`${name} ${value}`)),
    ),
  ];
  const turn = (title, to) => h("a.button", { href: href("audit", { to }) }, title);
  const pages = h(
    "div.actions",
    last < newest && turn("Newer", last + PAGE < newest && last + PAGE),
    entries.length === PAGE && last > PAGE && turn("Older", last - PAGE),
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
      entries.length
        ? table(["Entry", "Time (UTC)", "Action", "Actor", "Wrote", "Served", "Detail"], entries, cells)
        : empty("There are no entries here.", "Nothing was read or written, or retention has dropped it."),
      pages,
    ),
  ];
}
