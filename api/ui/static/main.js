// The frame around the views, and which view the address asks for.

import { fill, h } from "./dom.js";
import { button, empty, field, focus, form, load, problem, submit } from "./parts.js";
import { current, href, openAddress, shareable } from "./route.js";
import { scopeControl } from "./scope.js";
import { searchBox } from "./search.js";
import { may, me, resume, signIn, signOut, signOutEverywhere } from "./session.js";
import { asking } from "./views/browse/asking.js";
import { audit } from "./views/audit.js";
import { conversations, passages } from "./views/browse/conversations.js";
import { cypher } from "./views/cypher.js";
import { entity } from "./views/entity.js";
import { erasure } from "./views/erasure.js";
import { quarantine } from "./views/quarantine.js";
import { recall } from "./views/recall.js";
import { schema } from "./views/browse/schema.js";
import { subject } from "./views/subject.js";
import { usage } from "./views/usage.js";

const VIEWS = {
  graph: { title: "Explore", draw: entity, role: "read" },
  timeline: { under: "graph", draw: entity, role: "read" },
  conversations: { under: "graph", draw: conversations, role: "read" },
  document: { under: "graph", draw: passages, role: "read" },
  ask: { title: "Ask", draw: asking, role: "read" },
  recall: { title: "Recall", draw: recall, role: "read" },
  cypher: { title: "Cypher", draw: cypher, role: "analyst" },
  schema: { title: "Schema", draw: schema, role: "read" },
  quarantine: { title: "Quarantine", draw: quarantine, role: "review" },
  erasure: { title: "Erasure", draw: erasure, role: "erase", unscoped: true },
  subject: { under: "erasure", draw: subject, role: "erase", wide: true, unscoped: true },
  audit: { title: "Audit", draw: audit, role: "analyst", wide: true, unscoped: true },
  usage: { title: "Usage", draw: usage, role: "analyst", wide: true, unscoped: true },
};

const allowed = (view) => may(view.role, view.wide);
const brand = () => [h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "Whilom"];

function refusal(view) {
  if (!view) return empty("There is no such view.", "Choose one at the top of the page.");
  const needs = `It needs a token with the role ${view.role}${view.wide ? ", made with --any-scope" : ""}.`;
  return empty("This token can't open that view.", needs);
}

async function show() {
  const unopened = await openAddress().catch((error) => error);
  if (unopened?.status === 401) return dispatchEvent(new Event("signedout"));
  if (!me) return;
  const offered = Object.entries(VIEWS).filter(([, view]) => view.title && allowed(view));
  const name = current().view || (offered[0]?.[0] ?? "graph");
  const view = Object.hasOwn(VIEWS, name) ? VIEWS[name] : null;
  const link = ([key, { title }]) =>
    h("a", { href: href(key), "aria-current": key === (view?.under ?? name) && "page" }, title);
  const main = h("main", { tabindex: -1 });
  fill(
    document.body,
    button("Skip to the content", () => main.focus(), "skip"),
    h(
      "header.top",
      h("a.brand", { href: href("") }, brand()),
      h("nav", { "aria-label": "Views" }, offered.map(link)),
      may("read") && searchBox(),
      h("div.who", !view?.unscoped && scopeControl(), h("span.hint", "Tenant: ", h("bdi", me.tenant))),
      button("Sign out", signOutEverywhere, "link"),
    ),
    main,
  );
  scrollTo(0, 0);
  focus(main);
  if (unopened) return fill(main, problem(unopened, "status" in unopened && show));
  await load(main, () => (view && allowed(view) ? view.draw(current().params, name) : refusal(view)));
}

function askForToken(error) {
  const enter = async ({ token }) => {
    await signIn(token.trim());
    await show();
  };
  const advice = [
    "Make one with ",
    h("code", "whilom token create"),
    ". With ",
    h("code", "whilom ui"),
    ", open the address that it printed last.",
  ];
  const entry = form(enter, field("Token", "token", "", { type: "password", required: true }), submit("Sign in"));
  fill(document.body, h("main.door", h("h1.brand", brand()), error && problem(error), entry, h("p.hint", advice)));
  entry.elements.token.focus();
}

async function arrive() {
  try {
    if (!me || current().params.code) await resume();
  } catch (error) {
    if (error.status === 401) signOut();
    return askForToken(error);
  }
  return me ? show() : askForToken();
}

addEventListener("hashchange", arrive);
// A browser does nothing for a link to where it is, and the view there may be out of date.
addEventListener("click", ({ target, ctrlKey, metaKey }) => {
  if (!ctrlKey && !metaKey && target.closest("a")?.getAttribute("href") === location.hash) arrive();
});
// A link is drawn before its seal is encrypted, and may now be copied or opened in another tab.
for (const type of ["pointerover", "focusin"])
  addEventListener(type, ({ target }) => {
    const link = target.closest?.('a[href^="#"]');
    link?.setAttribute("href", shareable(link.getAttribute("href")));
  });
addEventListener("signedout", ({ detail }) => {
  signOut();
  askForToken(!detail?.asked && new Error("The token has expired or been revoked, or its server has restarted."));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea, select")) return;
  event.preventDefault();
  document.querySelector(".search input")?.focus();
});
arrive();
