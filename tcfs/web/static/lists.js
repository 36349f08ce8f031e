// Each class's terms, with what came and went, and the ways to take them away.

import { urlOf } from "./api.js";
import { byId, el, fill, pause } from "./dom.js";
import { openTerm, state, toggle } from "./state.js";
import { remarks, rowsOf, termList } from "./views.js";
import { say } from "./words.js";

const GESTURE_PAUSE = 500; // changes closer than this many milliseconds are one drag
const ROWS_IN_SIGHT = 22; // of a list that scrolls
const WENT_SHOWN = 12;
const FORMATS = ["csv", "xlsx", "json"];

let [before, latest, changedAt] = [new Map(), new Map(), -Infinity];
let lastAnswer, lastLanguage;
const scrolled = new Map();

/** Keep the lists as they were before this gesture, to compare with. */
function remember(answer) {
  if (answer === lastAnswer) return;
  if (performance.now() - changedAt > GESTURE_PAUSE || !before.size) before = latest;
  latest = new Map(answer.lists.map((list) => [list.class, rowsOf(answer, list)]));
  [lastAnswer, changedAt] = [answer, performance.now()];
}

function changesOf(label) {
  const now = latest.get(label).map((row) => row.term);
  const then = before.get(label)?.map((row) => row.term) ?? now;
  return { came: now.filter((term) => !then.includes(term)), went: then.filter((term) => !now.includes(term)) };
}

function card(list, { came, went }, isAlone) {
  const nameOf = ({ term, best_class }) => [
    el(
      came.includes(term) ? "button.term.came" : "button.term",
      {
        title: term,
        focusKey: `${list.class}\n${term}`,
        onclick: () => openTerm(term, list.class ?? best_class),
      },
      term,
    ),
    // Not a tab stop, which would double the stops; the term's panel has the same button.
    el("button.hide", { tabIndex: -1, title: say("hideWord", term), onclick: () => toggle("hide", term) }),
  ];
  const atOnce = isAlone || scrolled.get(list.class) ? Infinity : ROWS_IN_SIGHT;
  const view = termList(list, latest.get(list.class), nameOf, atOnce);
  view.items.onscroll = () => scrolled.set(list.class, view.items.scrollTop);
  const gone = went.slice(0, WENT_SHOWN).map((term) => [" ", el("del", {}, term)]);
  if (went.length) view.append(el("p.went", {}, say("went"), gone, went.length > WENT_SHOWN && ` +${went.length - WENT_SHOWN}`));
  return view;
}

function downloads(selection) {
  const link = (text, values) => el("a", { href: urlOf("download", values), download: "" }, text);
  return [
    el("span.quiet", {}, say("download")),
    FORMATS.map((format) => link(format.toUpperCase(), { ...selection, format })),
    selection.classes && link(`${say("allClasses")} CSV`, { ...selection, classes: null }),
  ];
}

/** Draw the rows in sight. Laying out the others as well would slow a slider. */
export function drawLists({ selection, shown }, answer) {
  if (answer === lastAnswer && lastLanguage === document.documentElement.lang) return;
  lastLanguage = document.documentElement.lang;
  remember(answer);
  const lists = answer.lists.toSorted((a, b) => shown.indexOf(a.class) - shown.indexOf(b.class));
  const changes = lists.map((list) => changesOf(list.class));
  const [came, went] = ["came", "went"].map((kind) => changes.flatMap((each) => each[kind]).length);
  const cards = lists.map((list, n) => card(list, changes[n], lists.length === 1));
  fill(byId("lists"), cards);
  for (const [n, list] of lists.entries()) {
    if (scrolled.get(list.class)) cards[n].items.scrollTop = scrolled.get(list.class);
  }
  fill(byId("changes"), came + went > 0 && say("changes", came, went));
  fill(byId("notes"), remarks(answer));
  fill(byId("command"), answer.command);
  fill(byId("downloads"), downloads(selection));
}

/** Draw the remaining rows, and mark the term whose panel is open. */
export async function finishLists(isStale) {
  for (const view of [...byId("lists").children]) {
    if (isStale()) return;
    view.finish();
    for (const button of view.querySelectorAll(".term")) button.ariaCurrent = button.title === state.get("term") ? "true" : null;
    await pause();
  }
}

export async function copyCommand() {
  getSelection().selectAllChildren(byId("command"));
  if (!navigator.clipboard) return; // absent away from localhost; the selection is left to copy
  await navigator.clipboard.writeText(byId("command").textContent);
  fill(byId("copy"), say("copied"));
  setTimeout(() => fill(byId("copy"), say("copy")), 1500);
}
