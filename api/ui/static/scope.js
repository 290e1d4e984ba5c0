// The scope that the views read. By default it is all that the token reaches.

import { h } from "./dom.js";
import { ask, button, choice, labelled, UNKEPT } from "./parts.js";
import { current, go } from "./route.js";
import { me } from "./session.js";
import { labels } from "./words.js";

/** As the API takes it. */
export function scope() {
  const given = current().params.scope;
  try {
    return given ? JSON.parse(given) : "any";
  } catch {
    throw new Error("This address's scope is damaged. Choose a scope at the top of the page.");
  }
}

/** One LABEL=VALUE a line. */
export function readLabels(text) {
  const pairs = text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => line.match(/^([^=]+)=(.+)$/s));
  if (pairs.includes(null)) throw new Error("Write each label as NAME=VALUE, such as user=priya.");
  const read = Object.fromEntries(pairs.map(([, label, value]) => [label.trim(), value.trim()]));
  if (Object.keys(read).length < pairs.length) throw new Error("A label is there twice. Give each one value.");
  return read;
}

function chosen() {
  try {
    return scope() === "any" ? null : labels(scope());
  } catch {
    return ["damaged"];
  }
}

function choose() {
  const kinds = { any: "Every scope that this token reaches", labels: "What a reader with these labels sees" };
  const lines = h("textarea", { name: "labels", rows: 3, placeholder: "user=priya", ...UNKEPT }, chosen()?.join("\n"));
  const act = (values) => {
    const { view, params } = current();
    go(view, { ...params, scope: values.kind === "any" ? null : JSON.stringify(readLabels(values.labels)) });
  };
  const dialog = ask(
    { title: "Choose a scope", verb: "Apply", act },
    choice("Show", "kind", kinds, chosen() ? "labels" : "any"),
    labelled("Labels, one a line", lines),
    h("p.hint", "A reader sees the records whose labels it all has. With no labels, that is the shared ones."),
  );
  lines.addEventListener("input", () => (dialog.querySelector("select").value = "labels"));
}

export function scopeControl() {
  const own = labels(me.scope);
  if (!me.any_scope && !me.any_labels.length) return h("span.hint", `Scope: ${own.join(", ") || "shared"}`);
  const open = me.any_scope ? ["all"] : me.any_labels.map((label) => `any ${label}`);
  return button(`Scope: ${[...new Set([...own, ...(chosen() ?? open)])].join(", ") || "shared"}`, choose);
}
