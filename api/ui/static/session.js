// Who is signed in. The token is all that the page stores, and only for the life of the tab.

import { request, useToken } from "./api.js";
import { amend, current } from "./route.js";
import { forgetSeals } from "./seals.js";

const KEY = "whilom-token";
const tabs = new BroadcastChannel("whilom-session");

/** What the token may do, as whoami gives it. */
export let me = null;
let flags = "";
/** The address that this tab could not show, for want of a token. */
let awaited = null;
/** Names this tab's sign-in by a code. Until it goes elsewhere, it takes over the address that another awaits. */
let entry = null;
/** Whether this tab asked the others for a token, and gave up waiting. */
let unanswered = false;

export const wholeTenant = () => me.any_scope && !Object.keys(me.scope).length;
export const may = (role, tenantWide = false) => me.roles.includes(role) && (!tenantWide || wholeTenant());

/** A token reads wider scopes than its own, and can't change them. */
export const owns = (scope) => Object.entries(me.scope).every(([label, value]) => scope[label] === value);

/** A command for the terminal that reaches this store, tenant and scope. */
export const command = (words) => `whilom ${words} ${flags}`.trim();

/** `given` is a token, or an address that `whilom ui` printed. */
export async function signIn(given) {
  const code = given.match(/^https?:.*[?&]code=([\w-]+)$/)?.[1];
  const token = code ? (await request("enter", code)).token : given;
  if (!/^[\w.-]+$/.test(token))
    throw new Error("That is not a token. Paste all that `whilom token create` or `whilom ui` printed.");
  const [who, where] = await Promise.all([request("../v1/whoami", token), request("flags", token, {})]);
  [me, flags, unanswered] = [who, where.value, false];
  useToken(token);
  sessionStorage.setItem(KEY, token);
}

function awaitThisView() {
  awaited = current().view ? location.hash : null;
}

export function signOut() {
  [me, unanswered] = [null, false];
  awaitThisView();
  useToken(null);
  forgetSeals();
  sessionStorage.removeItem(KEY);
}

export function signOutEverywhere() {
  tabs.postMessage({ leave: true });
  dispatchEvent(new CustomEvent("signedout", { detail: { asked: true } }));
}

tabs.addEventListener("message", ({ data }) => {
  if (data.ask && me) tabs.postMessage({ token: sessionStorage.getItem(KEY) });
  if (data.entered && !me && awaited) {
    tabs.postMessage({ awaited, by: data.entered });
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  if (data.awaited && data.by === entry) location.replace(data.awaited);
  // A busy tab answers late.
  if (data.token && unanswered) {
    unanswered = false;
    sessionStorage.setItem(KEY, data.token);
    dispatchEvent(new HashChangeEvent("hashchange"));
  }
  if (data.leave) dispatchEvent(new CustomEvent("signedout", { detail: { asked: true } }));
});

/** So that a view's address opens in a new tab. */
function fromAnotherTab() {
  unanswered = false;
  return new Promise((resolve) => {
    tabs.addEventListener("message", ({ data }) => data.token && resolve(data.token));
    tabs.postMessage({ ask: true });
    setTimeout(resolve, 400);
  }).then((token) => {
    unanswered = !token;
    return token;
  });
}

/** A terminal opens the printed address in a new tab, while the view that was asked for waits in another. */
function announce() {
  entry = crypto.getRandomValues(new Uint32Array(2)).join();
  tabs.postMessage({ entered: entry });
  addEventListener("hashchange", () => (entry = null), { once: true });
}

/** Signs in from the address's code, or as this or another tab did. It throws if a way was there and failed. */
export async function resume() {
  const { code } = current().params;
  let refusal;
  if (code) {
    // The printed address takes the place of the view that was asked for, so that one is put back.
    if (!me && awaited) history.replaceState(null, "", awaited);
    else amend({ code: null });
    try {
      await signIn((await request("enter", code)).token);
      return announce();
    } catch (error) {
      refusal = error;
    }
  }
  awaitThisView();
  const token = sessionStorage.getItem(KEY) ?? (await fromAnotherTab());
  if (token) await signIn(token);
  else if (refusal) throw refusal;
}
