// One entity at two times, as a graph or as a timeline, with a panel that says why.

import { call } from "../api.js";
import { knownClock, timeIn, validClock } from "../clocks.js";
import { debounced, fill, h } from "../dom.js";
import { button, empty, focus, load, notice, problem } from "../parts.js";
import { amend, href } from "../route.js";
import { scope } from "../scope.js";
import { may } from "../session.js";
import { exact, holds, precise, read } from "../times.js";
import { counted, number } from "../words.js";
import { holdingList } from "./holding.js";
import { lanes } from "./lanes.js";
import { neighbourhood } from "./neighbourhood.js";
import { welcome } from "./welcome.js";
import { why } from "./why.js";

const [FIRST_STRETCHES, MOST_STRETCHES] = [2_000, 10_000];

const idOf = ({ fact, state }) => `${state}.${fact.claims[0]}.${fact.valid_from ?? ""}`;

export async function entity(params, view) {
  if (!params.entity) return welcome();
  const state = { at: await timeIn(params.at), known: await timeIn(params.known), why: params.why };
  let limit = FIRST_STRETCHES;
  let turn = 0;
  const fetched = () =>
    call("timeline", {
      entity: params.entity,
      as_of: read(state.at ?? "") ?? undefined,
      known_at: read(state.known ?? "") ?? undefined,
      limit,
      scope: scope(),
    });
  let line = await fetched();

  const drawing = (view === "timeline" ? lanes : neighbourhood)(select);
  const valid = validClock((time) => change({ at: time && exact(time) }, line.total > line.stretches.length));
  const known = knownClock((time) => change({ known: time && exact(time) }, true));
  const [tabs, summary, trouble, outcome] = [
    h("nav.tabs", { "aria-label": "Views of the entity" }),
    h("p.hint", { role: "status" }),
    h("div.trouble"),
    h("div.trouble"),
  ];
  const [canvas, foot, holding, reasons] = [h("div.canvas"), h("div.foot"), h("div.stack"), h("div.stack")];
  const page = h("div.stack");
  // Safari refuses more than 100 changes of address in 10 seconds, which one drag would make.
  const remember = debounced(() => page.isConnected && amend(state), 120);
  const refreshSoon = debounced(refresh, 120);

  function change(changes, needsData) {
    Object.assign(state, changes, { why: undefined });
    fill(outcome);
    remember();
    draw();
    if (!needsData) return;
    turn += 1;
    canvas.setAttribute("aria-busy", "true");
    refreshSoon();
  }

  async function refresh() {
    const mine = (turn += 1);
    try {
      const found = await fetched();
      if (mine !== turn) return;
      line = found;
      fill(trouble);
      canvas.removeAttribute("aria-busy");
      draw();
    } catch (error) {
      if (mine === turn) fill(trouble, problem(error, refresh));
    }
  }

  function select(stretch) {
    const opener = document.activeElement;
    state.why = idOf(stretch);
    remember();
    fill(outcome);
    draw();
    // In a narrow window the panel is under the drawing, and has its height only once it is loaded.
    explain(stretch, opener).then(() => matchMedia("(width < 62rem)").matches && reasons.scrollIntoView());
    focus(reasons);
    reasons.scrollIntoView({ block: "nearest" });
  }

  function explain(stretch, opener) {
    const close = () => {
      change({});
      focus(opener?.isConnected ? opener : holding);
    };
    const written = async (words) => {
      change({ known: undefined });
      await refresh();
      focus(fill(outcome, notice("good", words)));
    };
    reasons.onkeydown = (event) => event.key === "Escape" && close();
    const body = h("div.stack");
    fill(reasons, h("div.spread", h("h2", "Why"), button("Close", close, "link")), body);
    return load(body, () => why(stretch, read(state.known ?? "") ?? undefined, written));
  }

  function draw() {
    const { at, scale } = valid.set(line, state.at);
    known.set(line, state.known);
    const now = line.stretches.filter(({ fact, state }) => state === "held" && holds(fact, at));
    const cut = line.total - line.stretches.length;
    const count = cut ? line.holding : now.length;
    const when = `${state.at ? `on ${precise(state.at)}` : "now"}${state.known ? `, as known on ${precise(state.known)}` : ""}`;
    fill(summary, `${counted(count, "fact holds", "facts hold")} ${when}`);
    const tab = (name, title) =>
      h(
        "a",
        {
          href: href(name, { entity: params.entity, at: state.at, known: state.known }),
          "aria-current": name === view && "page",
        },
        title,
      );
    fill(tabs, tab("graph", "Graph"), tab("timeline", "Timeline"));

    const chosen = line.stretches.find((stretch) => idOf(stretch) === state.why);
    if (!line.total) fill(canvas, nothing(line, state.known));
    else {
      if (!drawing.element.isConnected) fill(canvas, drawing.element);
      drawing.update({ line, at, scale, chosen });
    }
    const more = () => {
      limit = Math.min(limit * 2, MOST_STRETCHES);
      refresh();
    };
    const cutDown = `This has the ${number(line.stretches.length)} stretches nearest to the chosen time, of ${number(line.total)}. `;
    fill(foot, cut > 0 && h("p.hint", cutDown, limit < MOST_STRETCHES && button("Load more", more, "link")));
    [holding.hidden, reasons.hidden] = [Boolean(chosen), !chosen];
    if (!chosen) {
      fill(holding, holdingList(now, select));
      fill(reasons);
    }
    return chosen;
  }

  const chosen = draw();
  if (chosen) explain(chosen);
  const rights = [
    may("erase", true) && h("a.button", { href: href("subject", { name: line.entity }) }, "What is remembered"),
    may("erase") && h("a.button", { href: href("erasure", { by: "subject", name: line.entity }) }, "Plan an erasure"),
  ];
  return fill(
    page,
    h("div.spread", h("header.heading", h("h1", h("bdi", line.entity)), summary), h("div.actions", tabs, rights)),
    h("section.card.clocks", { "aria-label": "Time" }, valid.element, known.element),
    trouble,
    h("div.split", h("section.card", { "aria-label": view }, canvas, foot), h("aside.card", outcome, holding, reasons)),
  );
}

function nothing(line, known) {
  if (known && line.recorded.length)
    return empty("The memory knew no fact about this then.", "Move “As known on” to a later time.");
  return empty(
    "There is no fact about this entity in this scope.",
    "Check its name or the scope. Recall finds it in episodes and notes.",
  );
}
