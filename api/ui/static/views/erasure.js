// An erasure: its plan, the confirmation, and the verified receipt.

import { call } from "../api.js";
import { download, fill, h } from "../dom.js";
import {
  ask,
  badge,
  button,
  card,
  choice,
  empty,
  field,
  figures,
  focus,
  form,
  heading,
  list,
  load,
  loaded,
  notice,
  submit,
  tick,
} from "../parts.js";
import { factTable, recordCard } from "../records.js";
import { amend, go, href } from "../route.js";
import { readLabels } from "../scope.js";
import { may, wholeTenant } from "../session.js";
import { toSecond } from "../times.js";
import { counted, number, REASONS } from "../words.js";
import { lineage } from "./lineage.js";

const SELECTORS = {
  subject: "A person or other subject",
  records: "Records, by id",
  session: "A session",
  origin: "An import's origin",
};
const FACTS = {
  own_facts: "Their own facts, which go",
  others_facts: "Other facts that go",
  kept_facts: "Facts that stay on another source",
  restored_facts: "Facts that come back",
  changed_facts: "Facts whose dates change",
};

export function erasure({ by = "subject", name, within, unmentioned }) {
  const plan = (values) => {
    readLabels(values.within);
    go("erasure", values);
  };
  const entry = form(
    plan,
    h(
      "div.fields",
      choice("Erase", "by", SELECTORS, by),
      h("div.wide", field("Name or id", "name", name, { required: true })),
      field("Only within the label", "within", within, { placeholder: "such as user=priya" }),
      submit("Show the plan"),
    ),
    tick("Keep the records that only mention the subject", "unmentioned", Boolean(unmentioned)),
  );
  const place = h("div.stack");
  if (name) {
    const selectors = { [by]: by === "records" ? name.split(/[\s,]+/).filter(Boolean) : name };
    if (by === "subject") selectors.mentions = !unmentioned;
    if (within) selectors.scope = readLabels(within);
    if (!Object.hasOwn(SELECTORS, by)) throw new Error("This address names no way to select records.");
    load(place, async () => planned(await call("plan_erasure", selectors), place, entry));
  } else if (may("erase", true)) fill(place, card("Earlier erasures", loaded(earlier)));
  const access =
    may("erase", true) &&
    h("a.button", { href: href("subject", by === "subject" ? { name, within } : {}) }, "What is remembered");
  const about =
    "Erasing takes records and all that was derived from them, as if they had never been told. A plan changes nothing.";
  return [h("div.spread", heading("Erasure", about), access), card(null, entry), place];
}

async function planned(plan, place, entry, ...remarks) {
  if (!plan.records.length)
    return card(null, empty("Nothing would be erased.", "No record matches. Check the spelling, or try another name."));
  const reached = ({ record, reason }) => recordCard(record, h("div", badge(REASONS[reason] ?? reason)));
  const folded = (title, items, draw) =>
    items.length > 0 && h("details.card", h("summary", `${title} (${number(items.length)})`), draw(items));
  const records = (items) => list(items, (record) => recordCard(record));
  return [
    remarks,
    figures([
      ["Records that go", number(plan.records.length), "bad"],
      ["Facts that go", number(plan.own_facts.length + plan.others_facts.length), "bad"],
      ["Stay on another source", number(plan.kept_facts.length), "good"],
      ["Come back", number(plan.restored_facts.length), "info"],
    ]),
    plan.absent.length > 0 && notice("warn", `There is no record ${plan.absent.join(", ")}.`),
    plan.names.length > 1 && notice("warn", `It covers all these names: ${plan.names.join(", ")}.`),
    h(
      "section.card",
      h(
        "div.spread",
        h("h2", "The plan"),
        button("Erase…", () => confirm(plan, place, entry), "danger"),
      ),
      await lineage(plan),
    ),
    folded("Every record that goes", plan.records, (items) => list(items, reached)),
    Object.entries(FACTS).map(([key, title]) => folded(title, plan[key], factTable)),
    folded("Sources that stay, and may speak of the subject unnamed", plan.sources_kept, records),
    folded("Restricted records that would be served again", plan.released, records),
  ];
}

function confirm(plan, place, entry) {
  const act = async ({ word, suppress }) => {
    if (word.trim().toLowerCase() !== "erase") throw new Error("Type the word erase to go ahead.");
    try {
      // The server reads only the plan's records, and a body's size is limited.
      const slim = { ...plan, ...Object.fromEntries(Object.keys(FACTS).map((key) => [key, []])) };
      const receipt = await call("erase", { plan: slim, suppress: Boolean(suppress) });
      amend({ by: null, name: null, within: null, unmentioned: null });
      for (const input of entry.querySelectorAll("input:not([type])")) input.value = input.defaultValue = "";
      document.querySelector("main .spread > a.button")?.setAttribute("href", href("subject"));
      load(place, () => issued(receipt, plan)).then(() => focus(place));
    } catch (error) {
      if (!error.problem?.plan) throw error;
      load(place, () => planned(error.problem.plan, place, entry, notice("warn", error.message)));
    }
  };
  ask(
    { title: `Erase ${counted(plan.records.length, "record")} for good?`, verb: "Erase", look: "danger", act },
    h("p", "This can't be undone. No history, answer or export will have them."),
    field("Type erase to confirm", "word", ""),
    plan.by === "subject" && wholeTenant() && tick("Also have later imports skip this name", "suppress", false),
  );
}

const save = (receipt) => download(`receipt-${receipt.id}.json`, "application/json", JSON.stringify(receipt, null, 2));

async function verdict(receipt, whom = {}) {
  const { ok, problems, remaining, scrub } = await call("verify", { receipt, ...whom });
  const files = {
    pending: " The store's files are not scrubbed yet: run whilom scrub.",
    logical: " The database's files can keep the text until it is copied afresh.",
  };
  if (ok) return notice("good", `Verified: none of it is in the store.${files[scrub] ?? ""}`);
  return notice(
    "bad",
    `Not verified. ${problems.join(" ")} ${counted(remaining.length, "record remains", "records remain")}.`,
  );
}

function issued(receipt, plan) {
  const whom = plan.by === "subject" ? { subject: plan.values[0], scope: receipt.narrowed ? plan.scope : null } : {};
  return card(
    `Erased ${counted(receipt.records.length, "record")}`,
    wholeTenant()
      ? loaded(() => verdict(receipt, whom))
      : notice(
          "warn",
          "Verifying reads the whole tenant, which this token can't. Give the receipt to someone who can.",
        ),
    h("p", "Receipt ", h("code", receipt.id), `, issued ${toSecond(receipt.at)} UTC. It holds no names and no text.`),
    h("p.hint", receipt.note),
    h(
      "div",
      button("Download the receipt", () => save(receipt), "primary"),
    ),
  );
}

async function earlier() {
  const receipts = [];
  for (let cursor; cursor !== null;) {
    const page = await call("receipts", { limit: 10_000, cursor });
    receipts.push(...page.items);
    cursor = page.cursor;
  }
  const row = (receipt) => {
    const result = h("div.trouble");
    const actions = h(
      "div.actions",
      button("Verify", () => load(result, () => verdict(receipt))),
      button("Download", () => save(receipt)),
    );
    return [
      h(
        "div.spread",
        h(
          "span",
          h("span.time", toSecond(receipt.at)),
          ` · ${counted(receipt.records.length, "record")}, by ${receipt.by} · `,
          h("code", receipt.id),
        ),
        actions,
      ),
      result,
    ];
  };
  return receipts.length ? list(receipts.reverse(), row, 20) : h("p.hint", "Nothing has been erased in this tenant.");
}
