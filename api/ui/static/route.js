// The view's state is the URL's fragment, as in #graph?sealed=…&at=2024-03-01. No server is sent that.

import { contents, decrypt, encrypt, forgetSeals, latest, renewKey, sealOf } from "./seals.js";

/** The parameters that say nothing of anyone. All others are sealed, and so is a word typed in a time's box. */
const CHOICES = new Set(["zoom", "shape", "saved", "by", "code"]);
const TIMES = new Set(["at", "known", "to", "month", "since", "until"]);
const isPlain = ([name, value]) => CHOICES.has(name) || (TIMES.has(name) && /^[\d:.TZ-]+$/.test(value));

function parts(address) {
  const [, view, query] = address.match(/^#?([^?]*)\??(.*)$/s);
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** A seal that hasn't been opened stays among the parameters. */
export function current() {
  const { view, params } = parts(location.hash);
  const { sealed, ...plain } = params;
  return { view, params: contents(sealed) ? { ...contents(sealed), ...plain } : params };
}

function fragment(view, { sealed, ...params }) {
  const given = Object.entries(params).filter(([, value]) => value);
  const { plain = [], secret } = Object.groupBy(given, (entry) => (isPlain(entry) ? "plain" : "secret"));
  const seal = secret ? sealOf(Object.fromEntries(secret)) : latest(sealed);
  const query = new URLSearchParams(seal ? [["sealed", seal], ...plain] : plain).toString();
  return `#${view}${query && "?"}${query}`;
}

/** The same address, with its seal as far as it has been encrypted by now. */
export function shareable(address) {
  const { view, params } = parts(address);
  return fragment(view, params);
}

/** The scope goes along to every view. */
export function href(view, params = {}) {
  return fragment(view, { scope: current().params.scope, ...params });
}

/** Another view of an entity, at the same two times. */
export function entityHref(entity, more = {}) {
  const { at, known } = current().params;
  return href("graph", { entity, at, known, ...more });
}

export function go(view, params) {
  const target = href(view, params);
  if (target === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = target;
}

/** Changes the address without drawing the view again or adding to the history. */
export async function amend(changes) {
  const { view, params } = current();
  const address = fragment(view, { ...params, ...changes });
  history.replaceState(null, "", address);
  await encrypt(parts(address).params.sealed);
  if (location.hash === address && shareable(address) !== address) history.replaceState(null, "", shareable(address));
}

/** Makes the address readable by `current`, and seals what was typed into it. It throws if it doesn't open. */
export async function openAddress() {
  renewKey();
  const { sealed } = current().params;
  if (sealed && !(await decrypt(sealed)))
    throw new Error(
      "This address no longer opens. It is from another tenant, or from before an erasure, an expiry or a restriction. " +
        "Choose a view at the top of the page.",
    );
  amend({});
}

/** Takes the state out of the address and the page's links, and forgets what earlier addresses held. */
export function clearAddresses() {
  history.replaceState(null, "", `#${current().view}`);
  for (const link of document.querySelectorAll('a[href^="#"]'))
    link.setAttribute("href", `#${parts(link.getAttribute("href")).view}`);
  forgetSeals();
  renewKey();
}
