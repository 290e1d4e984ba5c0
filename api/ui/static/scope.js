// Scopes: the one that the views read, which by default is all that the token reaches, and how one is shown and found.

import { call } from "./api.js";
import { debounced, fill, h } from "./dom.js";
import { ask, button, labelled, load, UNKEPT } from "./parts.js";
import { current, go, href } from "./route.js";
import { me } from "./session.js";
import { counted, labels } from "./words.js";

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

export const mayChoose = () => me.any_scope || me.any_labels.length > 0;

export const isShared = (of) => !Object.keys(of).length;

/** Text that sorts scopes by their labels, with the shared one last. */
export const scopeOrder = (of) => `${Number(isShared(of))} ${labels(of).join()}`;

/** A scope in a word or two: a user by their name, and any other label as it is. */
export function scopeName({ user, ...others }) {
  return [...(user === undefined ? [] : [user]), ...labels(others)].join(" · ") || "Shared";
}

const HUES = [255, 55, 310, 135, 350, 225, 95];
/** By a hash of the labels, so that no name is kept. */
const hues = new Map();

/** A scope has one colour in every view. They are given out in turn, so that the first few differ. */
export function hueOf(of) {
  const text = of.user ?? labels(of).join();
  const hash = [...text].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 1_000_003, 0);
  if (!hues.has(hash)) hues.set(hash, HUES[hues.size % HUES.length]);
  return { "--hue": hues.get(hash) };
}

/** Nothing for the shared scope. */
export function scopeTag(of) {
  // The user comes first, since the end may be cut off.
  const text = labels("user" in of ? { user: of.user, ...of } : of).join(", ");
  return !isShared(of) && h("span.scope", { style: hueOf(of), title: text, dir: "auto" }, text);
}

export function avatar(of) {
  const letter = isShared(of) ? "∗" : [...(of.user ?? Object.values(of)[0])][0];
  return h(`span.avatar${isShared(of) ? ".shared" : ""}`, { style: hueOf(of), "aria-hidden": "true" }, letter);
}

/** The page with a scope's conversations. */
export const scopeHref = (of) => href("conversations", { of: JSON.stringify(of), known: current().params.known });

/** Parameters for a link to something in a scope. From all scopes, it leads to that one's Dave, and not to every Dave. */
export const within = (of) => (scope() === "any" && mayChoose() && !isShared(of) ? { scope: JSON.stringify(of) } : {});

export function switchTo(of) {
  const { view, params } = current();
  go(view, { ...params, scope: of && JSON.stringify(of) });
}

/** A box that searches the scopes, above a list of them that grows on request. `given` goes to the route. */
export function scopeFinder(given, draw, size) {
  const [rows, foot] = [h("ul.scopes"), h("div.foot")];
  const box = h("input", { type: "search", "aria-label": "Find a user or a scope", ...UNKEPT });
  box.placeholder = "Find a user or a scope";
  const show = (search, after) =>
    load(foot, async () => {
      const { items, more } = await call("scopes", { ...given, search: search || undefined, after, limit: size });
      if (search !== box.value.trim()) return null;
      const drawn = items.map((item) => h("li", draw(item)));
      fill(rows, after ? [...rows.children] : [], drawn);
      if (more) return button("Show more", () => show(search, items.at(-1).scope), "more");
      return (
        !rows.children.length && h("p.hint", search ? "No label or speaker has that in it." : "There are none yet.")
      );
    });
  box.oninput = debounced(() => show(box.value.trim()), 200);
  box.onkeydown = (event) => event.key === "Enter" && event.preventDefault();
  show("");
  return [box, rows, foot];
}

/** What a row of `scopeFinder` says of a scope. */
export function described({ scope: of, speakers, turns, claims, complete }) {
  const others = speakers.filter((name) => name !== of.user);
  const count = (number, noun) => (complete ? counted(number, noun) : `at least ${counted(number, noun)}`);
  const counts = [(turns > 0 || complete) && count(turns, "turn"), (claims > 0 || complete) && count(claims, "claim")];
  return [
    avatar(of),
    h(
      "span.words",
      h("span", h("bdi.name", scopeName(of)), others.length > 0 && [" ", h("bdi.hint", others.join(", "))]),
      h("span.hint", counts.filter(Boolean).join(" · ")),
    ),
  ];
}

function choose() {
  const pick = (of) => () => {
    dialog.close();
    switchTo(of);
  };
  const option = (item) => h("button.item", { type: "button", onclick: pick(item.scope) }, described(item));
  const lines = h("textarea", { name: "labels", rows: 2, placeholder: "user=priya", ...UNKEPT }, chosen()?.join("\n"));
  const dialog = ask(
    { title: "Choose a scope", verb: "Apply", act: (values) => switchTo(readLabels(values.labels)) },
    h(
      "div.spread",
      h("p.hint", "See the memory as one reader does: their own records, and the shared ones."),
      button("All scopes", pick(null)),
    ),
    h("div.stack.picker", scopeFinder({ scope: "any" }, option, 20)),
    labelled("Or a reader's labels, one a line", lines),
  );
  dialog.querySelector("input").focus();
}

export function scopeControl() {
  const own = labels(me.scope);
  if (!mayChoose()) return h("span.hint", `Scope: ${own.join(", ") || "shared"}`);
  const open = me.any_scope ? ["all"] : me.any_labels.map((label) => `any ${label}`);
  return button(`Scope: ${[...new Set([...own, ...(chosen() ?? open)])].join(", ") || "shared"}`, choose);
}
