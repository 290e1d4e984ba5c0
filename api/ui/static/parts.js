// What the views are made of: headings, forms, tables, dialogs, and the loading, empty and error states.

import { fill, h } from "./dom.js";
import { number } from "./words.js";

export const heading = (title, about) => h("header.heading", h("h1", title), about && h("p.hint", about));
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const button = (text, onclick, look = "plain") => h(`button.${look}`, { type: "button", onclick }, text);
export const submit = (text, look = "primary") => h(`button.${look}`, { type: "submit" }, text);
export const empty = (title, ...advice) => h("div.empty", h("strong", title), h("p", advice));
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const notice = (tone, ...content) => h(`div.notice.${tone}`, { role: "status" }, content);

export function problem(error, retry) {
  return h("div.notice.bad", { role: "alert" }, h("span.message", error.message), retry && button("Try again", retry));
}

const latest = new WeakMap();

/** Fills a place with what `make` resolves to, or with its error. A later load of the place wins. */
export async function load(place, make) {
  const turn = {};
  latest.set(place, turn);
  place.setAttribute("aria-busy", "true");
  fill(place, h("p.loading", { role: "status" }, "Loading…"));
  let content;
  try {
    content = await make();
  } catch (error) {
    content = problem(error, error.status >= 400 && error.status < 429 ? null : () => load(place, make));
  }
  if (latest.get(place) !== turn) return;
  place.removeAttribute("aria-busy");
  fill(place, content);
}

export function loaded(make) {
  const place = h("div.stack");
  load(place, make);
  return place;
}

/** A browser would keep what is typed for its own suggestions, and may send it to a spelling service. */
export const UNKEPT = { autocomplete: "off", spellcheck: "false", autocapitalize: "off" };

export const labelled = (label, control) => h("label.field", h("span", label), control);
export const field = (label, name, value, more = {}) =>
  labelled(label, h("input", { name, value, ...UNKEPT, ...more }));

export function choice(label, name, options, chosen, more = {}) {
  const listed = Object.entries(options).map(([value, text]) =>
    h("option", { value, selected: value === chosen }, text),
  );
  return labelled(label, h("select", { name, "aria-label": label, ...more }, listed));
}

export const tick = (label, name, checked) => h("label.tick", h("input", { type: "checkbox", name, checked }), label);

/** `act` gets the fields' values. It isn't run twice at once, and its error is shown in the form. */
export function form(act, ...content) {
  const trouble = h("div.trouble");
  const element = h("form", { onsubmit }, content, trouble);
  async function onsubmit(event) {
    event.preventDefault();
    if (element.hasAttribute("aria-busy")) return;
    element.setAttribute("aria-busy", "true");
    fill(trouble);
    try {
      await act(Object.fromEntries(new FormData(element, event.submitter)));
    } catch (error) {
      fill(trouble, problem(error));
    }
    element.removeAttribute("aria-busy");
  }
  return element;
}

/** A modal form, which closes once `act` has succeeded, unless that gives false. */
export function ask({ title, verb, look, act }, ...content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  const done = async (values) => {
    if ((await act(values)) !== false) dialog.close();
  };
  const actions = h(
    "div.actions",
    button("Cancel", () => dialog.close()),
    submit(verb, look),
  );
  document.body.append(fill(dialog, form(done, h("h2", title), content, actions)));
  dialog.showModal();
  return dialog;
}

export function moreButton(hidden, onclick) {
  return hidden > 0 && h("button.more", { type: "button", onclick }, `Show more (${number(hidden)} not shown)`);
}

/** Draws the first `size` items into `list`, and that many more at each press of the button that it returns. */
export function inParts(list, items, draw, size = 50) {
  const place = h("div.foot");
  let shown = 0;
  function more() {
    const added = items.slice(shown, (shown += size)).map(draw);
    list.append(...added);
    fill(
      place,
      moreButton(items.length - shown, () => focus(more()[0])),
    );
    return added;
  }
  more();
  return place;
}

export function focus(element) {
  if (!element.matches("a, button, input, select, textarea, [tabindex]")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

export function list(items, draw, size) {
  const element = h("ul.list");
  return [element, inParts(element, items, (item) => h("li", draw(item)), size)];
}

/** `cells` gives an item's cells, in the order of `columns`. */
export function table(columns, items, cells, size) {
  const body = h("tbody");
  const more = inParts(
    body,
    items,
    (item) =>
      h(
        "tr",
        cells(item).map((cell) => h("td", cell)),
      ),
    size,
  );
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((name) => h("th", { scope: "col" }, name)),
    ),
  );
  return [h("div.scroll", { tabindex: 0 }, h("table", head, body)), more];
}

export function figures(pairs) {
  return h(
    "dl.figures",
    pairs.map(([name, value, tone = "plain"]) => h(`div.${tone}`, h("dt", name), h("dd", value))),
  );
}

export const meter = (share) => h("span.meter", h("span", { style: { width: `${Math.min(share, 1) * 100}%` } }));

/** Text that may run to a million characters. */
export function clipped(text, most = 600) {
  if (text.length <= most) return h("bdi", text);
  const place = h(
    "bdi",
    text.slice(0, most),
    "… ",
    button("Show all", () => focus(fill(place, text)), "link"),
  );
  return place;
}
