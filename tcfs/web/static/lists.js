// Each class's terms, with what came and went, and the ways to take them away.

import { urlOf } from "./api.js";
import { byId, el, fill } from "./dom.js";
import { openTerm, state, toggle } from "./state.js";
import { remarks, rowsOf, termList } from "./views.js";
import { say } from "./words.js";

const GESTURE_PAUSE = 500; // changes closer than this many milliseconds are one drag
const WENT_SHOWN = 12;
const FORMATS = ["csv", "xlsx", "json"];

let [before, latest, changedAt] = [new Map(), new Map(), -Infinity];
let lastAnswer;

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

function card(list, { came, went }) {
  const nameOf = ({ term, best_class }) => [
    el(
      came.includes(term) ? "button.term.came" : "button.term",
      {
        title: term,
        focusKey: `${list.class}\n${term}`,
        ariaCurrent: String(term === state.get("term")),
        onclick: () => openTerm(term, list.class ?? best_class),
      },
      term,
    ),
    // Not a tab stop, which would double the stops; the term's panel has the same button.
    el("button.hide", { tabIndex: -1, title: say("hideWord", term), onclick: () => toggle("hide", term) }),
  ];
  const view = termList(list, latest.get(list.class), nameOf);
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

export function drawLists({ selection, shown }, answer) {
  remember(answer);
  const lists = answer.lists.toSorted((a, b) => shown.indexOf(a.class) - shown.indexOf(b.class));
  const changes = lists.map((list) => changesOf(list.class));
  const [came, went] = ["came", "went"].map((kind) => changes.flatMap((each) => each[kind]).length);
  fill(byId("lists"), lists.map((list, n) => card(list, changes[n])));
  fill(byId("changes"), came + went > 0 && say("changes", came, went));
  fill(byId("notes"), remarks(answer));
  fill(byId("command"), answer.command);
  fill(byId("downloads"), downloads(selection));
}

export async function copyCommand() {
  getSelection().selectAllChildren(byId("command"));
  if (!navigator.clipboard) return; // absent away from localhost; the selection is left to copy
  await navigator.clipboard.writeText(byId("command").textContent);
  fill(byId("copy"), say("copied"));
  setTimeout(() => fill(byId("copy"), say("copy")), 1500);
}
