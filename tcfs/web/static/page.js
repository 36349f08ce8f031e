// Starts the page and orders its redrawing: the lists at once, the rest when the controls pause.
// <body data-drawn> tells how far that has got: "none", "lists", then "all".

import { forget, get, oneAtATime, recall } from "./api.js";
import { drawCharts } from "./charts.js";
import { buildControls, syncControls } from "./controls.js";
import { drawDocument, drawHits, wireDocuments } from "./documents.js";
import { byId, fill } from "./dom.js";
import { drawGlance } from "./glance.js";
import { copyCommand, drawLists, finishLists } from "./lists.js";
import { currentQuestion, hasClasses, known } from "./question.js";
import { change, onChange, state } from "./state.js";
import { closeTerm, drawTerm } from "./term.js";
import { otherLanguage, say, setLanguage } from "./words.js";

const PLOT_PAUSE = 80;
const COMMIT_POLL = 2000;
const NARROW = matchMedia("(max-width: 860px)");

let question, answer, plotTimer, builtFor, typedQuery;
const progress = document.body.dataset;

function tell(message, kind = "error") {
  fill(Object.assign(byId("error"), { hidden: !message, className: kind }), message);
}

/** What changes only with the language or the index. */
function drawFrame() {
  setLanguage(state.get("lang"));
  const key = JSON.stringify([document.documentElement.lang, known.whole.fields]);
  if (key === builtFor) return;
  builtFor = key;
  for (const element of document.querySelectorAll("[data-say]")) fill(element, say(element.dataset.say));
  for (const [id, name] of [["query", "searchHint"], ["class-filter", "findClass"], ["focus", "class"]]) {
    byId(id).placeholder = byId(id).ariaLabel = say(name);
  }
  fill(byId("language"), say("otherLanguage"));
  fill(byId("name"), known.whole.name);
  document.title = `${known.whole.name} · tcfs`;
  buildControls();
}

const updateLists = oneAtATime(async (isStale) => {
  [question, answer] = [null, null];
  try {
    const asked = await currentQuestion();
    question = asked;
    drawGlance(asked);
    if (hasClasses() || asked.selection.target) {
      answer = await recall("select", asked.selection);
      drawLists(asked, answer);
    }
    tell(!answer && say("noComparison"), "hint");
  } catch (error) {
    tell(error.message);
  }
  byId("results").hidden = !answer;
  if (isStale()) return;
  progress.drawn = "lists";
  updatePanels();
});

const updatePanels = oneAtATime(async (isStale) => {
  if (progress.drawn === "none") return;
  await Promise.all([drawHits(), drawTerm(question), drawDocument()]);
  if (isStale()) return;
  clearTimeout(plotTimer);
  plotTimer = setTimeout(updatePlots, PLOT_PAUSE);
});

const updatePlots = oneAtATime(async (isAskedAgain) => {
  const own = plotTimer;
  const isStale = () => isAskedAgain() || own !== plotTimer || progress.drawn === "none";
  await finishLists(isStale);
  if (answer && !isStale()) await drawCharts(question, answer, isStale).catch((error) => isStale() || tell(error.message));
  if (!isStale()) progress.drawn = "all";
});

function update() {
  progress.drawn = "none";
  clearTimeout(plotTimer);
  plotTimer = null;
  drawFrame();
  syncControls();
  if (typedQuery !== state.get("q")) byId("query").value = (typedQuery = state.get("q")) ?? "";
  updateLists();
}

async function followCommits() {
  const whole = document.hidden ? null : await get("info").catch(() => null);
  if (whole && JSON.stringify(whole) !== JSON.stringify(known.whole)) {
    known.whole = whole;
    forget();
    update();
  }
  setTimeout(followCommits, COMMIT_POLL);
}

function wire() {
  onChange(update);
  wireDocuments();
  byId("language").onclick = () => change({ lang: otherLanguage() });
  byId("focus").onchange = (event) => change({ focus: event.target.value });
  byId("copy").onclick = copyCommand;
  NARROW.onchange = () => (byId("settings").open = !NARROW.matches);
  NARROW.onchange();
  addEventListener("resize", updatePanels);
  addEventListener("keydown", (event) => {
    if (byId("document").open || event.target.matches("input, select")) return;
    if (event.key === "Escape" && state.has("term")) closeTerm();
    if (event.key === "/") {
      event.preventDefault();
      byId("query").focus();
    }
  });
}

try {
  setLanguage(state.get("lang"));
  const [options, whole] = await Promise.all([get("options"), get("info")]);
  Object.assign(known, options, { whole });
  wire();
  update();
  setTimeout(followCommits, COMMIT_POLL);
} catch (error) {
  tell(error.message);
}
