// The queue of untrusted statements, and their review.

import { call } from "../api.js";
import { fill, h } from "../dom.js";
import { button, card, clipped, empty, focus, form, heading, list, load, loaded, notice, problem } from "../parts.js";
import { changes, confirmed, isOutdated, preview } from "../previews.js";
import { recordCard } from "../records.js";
import { go } from "../route.js";
import { scope } from "../scope.js";
import { may, owns } from "../session.js";
import { short } from "../times.js";
import { counted, told } from "../words.js";
import { undoApproval } from "./amending.js";

const mayUndo = (record) => may("write") && may("read") && owns(record.scope);

export async function quarantine(params) {
  const { items, cursor } = await call("quarantined", { scope: scope(), limit: 1_000 });
  const title = h("h2", { role: "status" });
  let waiting = items.length;
  function count(change = 0) {
    waiting += change;
    const more = cursor ? ", and more behind them" : "";
    return fill(title, `${counted(waiting, "statement waits", "statements wait")}${more}`);
  }
  const again = () => go("quarantine", params);
  return [
    heading(
      "Quarantine",
      "What came from an untrusted source is stored, and has no effect on any fact or recall until it is released.",
    ),
    items.length
      ? card(
          null,
          count(),
          list(items, (statement) => row(statement, count), 10),
          cursor && h("div", button("Load the queue again", again)),
        )
      : card(null, empty("Nothing waits for review.", "What an untrusted source says appears here.")),
    may("read") && earlierApprovals(again),
  ];
}

async function sourcesOf(record) {
  if (!may("read")) return h("p.hint", "A token with the role read would see its source, and what it would change.");
  if (!record.sources.length) return null;
  const { sources } = await call("why", { what: record.id, scope: scope() });
  if (!sources.length) return h("p.hint", "Its source is not for this token to see.");
  return [h("h3", "Came from"), list(sources.toReversed(), (source) => recordCard(source), 3)];
}

function echoes({ repeats, authors }) {
  const by = authors.length > 0 && [", by ", clipped(authors.join(", "), 200)];
  const times = `Told ${counted(repeats.length + 1, "time")}`;
  return repeats.length > 0 && h("p.hint", times, by, ". A repeat is not corroboration.");
}

/** `count` is told by how much the queue has changed. */
function row(statement, count) {
  const { id, record } = statement;
  const [place, effects] = [h("div"), h("div.stack")];
  const given = { id, scope: record.scope };
  const verdict = (value, text, look) => h(`button.${look}`, { name: "verdict", value }, text);
  const approve = verdict("approve", "Approve", "primary");
  let previewed = null;

  async function foresee(remark) {
    approve.disabled = true;
    previewed = null;
    const shown = await preview("approve", given).then((found) => changes((previewed = found)), problem);
    const isProse = !remark && record.text && record.kind !== "claim" && previewed?.added.length === 0;
    fill(effects, !isProse && [h("h3", "If it is approved"), remark && notice("warn", remark), shown]);
    approve.disabled = false;
  }

  async function approved() {
    if (!previewed) return call("approve", given).then((report) => ({ ...report, written: [report.id] }));
    try {
      return await confirmed("approve", given, previewed);
    } catch (error) {
      if (!isOutdated(error)) throw error;
      await foresee("Nothing was approved, since the memory has changed. This is what would change now.");
    }
  }

  async function review({ verdict }) {
    const result = await (verdict === "approve" ? approved() : call("reject", given));
    if (!result) return;
    const undone = () => {
      place.replaceWith(row(statement, count));
      count(1);
    };
    const release = result.written?.[0];
    const words = h(
      "div",
      h("strong", verdict === "approve" ? "Approved: " : "Rejected: "),
      clipped(told(record), 200),
      result.added.length + result.removed.length > 0 && changes({ ...result, notes: [] }),
    );
    const undo = () => undoApproval({ id: release, scope: record.scope }, undone);
    const tone = verdict === "approve" ? "good" : "plain";
    focus(fill(place, notice(tone, words, release && mayUndo(record) && button("Undo…", undo))));
    count(-1);
  }

  const actions = owns(record.scope)
    ? form(review, h("div.actions", approve, verdict("reject", "Reject", "plain")))
    : h("p.hint", "It is for a wider scope's reviewer.");
  if (may("read") && owns(record.scope)) foresee();
  const context = h(
    "div.halves.context",
    loaded(() => sourcesOf(record)),
    effects,
  );
  return fill(
    place,
    h(
      "div.spread",
      recordCard(
        record,
        echoes(statement),
        record.kind === "claim" && !record.sources.length && !record.uri && h("p.hint", "It cites no source."),
      ),
      actions,
    ),
    context,
  );
}

/** They are read only when asked for, since that takes a pass over the records. */
function earlierApprovals(undone) {
  const body = h("div.stack");
  const entry = (release) =>
    h(
      "div.spread",
      loaded(async () => {
        const record = await call("record", { id: release.target, scope: scope() });
        return recordCard(record, h("p.hint", `Approved ${short(release.recorded_at)}`));
      }),
      mayUndo(release) && button("Undo…", () => undoApproval(release, undone)),
    );
  async function approvals() {
    const found = [];
    for (let cursor; cursor !== null;) {
      const page = await call("records", { kinds: ["release"], limit: 10_000, cursor, scope: scope() });
      found.push(...page.items.filter(({ op, withdrawn_at }) => op === "review" && !withdrawn_at));
      cursor = page.cursor;
    }
    return found.length ? list(found.reverse(), entry, 10) : h("p.hint", "Nothing has been approved in this scope.");
  }
  const ontoggle = ({ target }) => target.open && load(body, approvals);
  return h("details.card", { ontoggle }, h("summary", "Earlier approvals"), body);
}
