// "As known on" for a view that has no timeline to put a slider under.

import { timeIn } from "../../clocks.js";
import { field, form } from "../../parts.js";
import { current, go } from "../../route.js";

export const knownAt = () => timeIn(current().params.known);

export function knownForm() {
  const { view, params } = current();
  const show = async ({ known }) => go(view, { ...current().params, known: await timeIn(known) });
  const element = form(show, field("As known on", "known", params.known, { placeholder: "now" }));
  element.classList.add("known");
  return element;
}
