// The box that finds an entity or a user.

import { call } from "./api.js";
import { debounced, fill, h } from "./dom.js";
import { UNKEPT } from "./parts.js";
import { current, go } from "./route.js";
import { scope, scopeHref, scopeName } from "./scope.js";

export function searchBox() {
  let listed = [];
  let active = -1;
  const options = h("ul.options", { id: "found", role: "listbox", "aria-label": "Entities", hidden: true });
  const input = h("input", {
    ...{
      type: "search",
      role: "combobox",
      placeholder: "Find a name",
      "aria-label": "Find an entity",
      ...UNKEPT,
    },
    ...{ "aria-controls": "found", "aria-expanded": "false", "aria-autocomplete": "list", "aria-keyshortcuts": "/" },
    oninput: () => {
      listed = [];
      searchSoon();
    },
    onblur: () => show([]),
    onkeydown,
  });
  const searchSoon = debounced(search, 150);

  function show(found, remark) {
    listed = found;
    // A click would take the focus, and so close the list, before it landed.
    const option = (one, index) =>
      h(
        "li",
        { id: `found-${index}`, role: "option", onmousedown: (event) => open(one, event) },
        one.entity ? h("bdi", one.entity) : [h("span.hint", "Conversations of "), h("bdi", scopeName(one.scope))],
      );
    fill(options, listed.map(option), remark && h("li.hint", { role: "status" }, remark));
    options.hidden = !listed.length && !remark;
    input.setAttribute("aria-expanded", String(!options.hidden));
    activate(listed.length ? 0 : -1);
  }

  function activate(index) {
    active = index;
    listed.forEach((one, at) => options.children[at].setAttribute("aria-selected", String(at === active)));
    input.setAttribute("aria-activedescendant", options.children[active]?.id ?? "");
  }

  async function search() {
    const text = input.value;
    if (!text.trim()) return show([]);
    const wanted = () => input.value === text && document.activeElement === input;
    try {
      const find = (what, limit) => call(what, { search: text, limit, scope: scope() });
      const [entities, users] = await Promise.all([find("entities", 10), find("scopes", 4)]);
      const found = [...entities.items.map((entity) => ({ entity })), ...users.items];
      if (wanted()) show(found, !found.length && "No entity or user has that in its name.");
    } catch (error) {
      if (wanted()) show([], error.message);
    }
  }

  function open({ entity, scope: labels }, event) {
    event.preventDefault();
    input.value = "";
    show([]);
    if (!entity) return location.assign(scopeHref(labels));
    const { view, params } = current();
    const same = view === "graph" || view === "timeline";
    go(same ? view : "graph", same ? { entity, at: params.at, known: params.known } : { entity });
  }

  async function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && listed.length) {
      event.preventDefault();
      activate((active + step + listed.length) % listed.length);
    } else if (event.key === "Enter" && !event.isComposing) {
      if (!listed.length) await search();
      if (listed.length) open(listed[active], event);
    } else if (event.key === "Escape") show([]);
  }

  return h("div.search", { role: "search" }, input, h("kbd", { "aria-hidden": "true" }, "/"), options);
}
