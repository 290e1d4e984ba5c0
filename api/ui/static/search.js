// The box that finds an entity.

import { call } from "./api.js";
import { debounced, fill, h } from "./dom.js";
import { UNKEPT } from "./parts.js";
import { current, go } from "./route.js";
import { scope } from "./scope.js";

export function searchBox() {
  let names = [];
  let active = -1;
  const options = h("ul.options", { id: "found", role: "listbox", "aria-label": "Entities", hidden: true });
  const input = h("input", {
    ...{ type: "search", role: "combobox", placeholder: "Find an entity", "aria-label": "Find an entity", ...UNKEPT },
    ...{ "aria-controls": "found", "aria-expanded": "false", "aria-autocomplete": "list", "aria-keyshortcuts": "/" },
    oninput: () => {
      names = [];
      searchSoon();
    },
    onblur: () => show([]),
    onkeydown,
  });
  const searchSoon = debounced(search, 150);

  function show(found, remark) {
    names = found;
    // A click would take the focus, and so close the list, before it landed.
    const option = (name, index) =>
      h("li", { id: `found-${index}`, role: "option", onmousedown: (event) => open(name, event) }, h("bdi", name));
    fill(options, names.map(option), remark && h("li.hint", { role: "status" }, remark));
    options.hidden = !names.length && !remark;
    input.setAttribute("aria-expanded", String(!options.hidden));
    activate(names.length ? 0 : -1);
  }

  function activate(index) {
    active = index;
    names.forEach((name, at) => options.children[at].setAttribute("aria-selected", String(at === active)));
    input.setAttribute("aria-activedescendant", options.children[active]?.id ?? "");
  }

  async function search() {
    const text = input.value;
    if (!text.trim()) return show([]);
    const wanted = () => input.value === text && document.activeElement === input;
    try {
      const { items } = await call("entities", { search: text, limit: 12, scope: scope() });
      if (wanted()) show(items, !items.length && "No entity has that in its name.");
    } catch (error) {
      if (wanted()) show([], error.message);
    }
  }

  function open(entity, event) {
    event.preventDefault();
    input.value = "";
    show([]);
    const { view, params } = current();
    const same = view === "graph" || view === "timeline";
    go(same ? view : "graph", same ? { entity, at: params.at, known: params.known } : { entity });
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && names.length) {
      event.preventDefault();
      activate((active + step + names.length) % names.length);
    } else if (event.key === "Enter" && !event.isComposing) {
      if (!names.length) await search();
      if (names.length) open(names[active], event);
    } else if (event.key === "Escape") show([]);
  }

  return h("div.search", { role: "search" }, input, h("kbd", { "aria-hidden": "true" }, "/"), options);
}
