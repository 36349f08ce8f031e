// The panel of one term: its 2×2 table, its rate in each class, and its contexts.

import { recall } from "./api.js";
import { byId, count, el, figure, fill, percent, withBar } from "./dom.js";
import { change, go, state, toggle } from "./state.js";
import { contextLine, remarks } from "./views.js";
import { say } from "./words.js";

const RATES_SHOWN = 12;
const [LINES, MOST_LINES] = [20, 1000];

let opener;

export function closeTerm() {
  go({ term: null, in: null, lines: null });
}

function contingency(row) {
  const cell = (name) => el("td.count", {}, el("i", {}, name), el("span", { id: `cell-${name}` }, count(row[name])));
  const line = (title, has, lacks, rate) =>
    el("tr", {}, el("th", { scope: "row", title }, title), cell(has), cell(lacks), el("td", {}, percent(rate)));
  const facts = [
    ["χ²", figure(row.chi2)],
    ["p", row.p < 1e-300 ? "< 1e-300" : figure(row.p)],
    row.score != null && row.score !== row.chi2 && [say("score"), figure(row.score)],
    row.rank && [say("rank"), count(row.rank)],
  ];
  return [
    el(
      "table.cells",
      {},
      el("tr", {}, el("td"), ["has", "lacks", "rate"].map((name) => el("th", { scope: "col" }, say(name)))),
      line(row.class, "A", "C", row.rate),
      line(say("elsewhere"), "B", "D", row.rate_elsewhere),
    ),
    el("p.facts", {}, facts.filter(Boolean).map(([name, value]) => el("span", {}, name, " ", el("b", {}, value)))),
    row.hidden_by && el("p.warning", {}, say("hiddenBy", row.hidden_by)),
  ];
}

function rateBars(rows, chosen) {
  const shown = rows.filter((row, n) => row === chosen || (n < RATES_SHOWN && (row.A || rows.length <= RATES_SHOWN)));
  const bar = (row) =>
    el(
      "button.rate",
      { focusKey: row.class, ariaPressed: String(row === chosen), onclick: () => change({ in: row.class }) },
      el("span.name", { title: row.class }, row.class),
      withBar(el("span.track"), row.rate / rows[0].rate),
      el("span.number", {}, percent(row.rate)),
    );
  const others = rows.length - shown.length;
  return [el("h3", {}, say("rates")), shown.map(bar), others > 0 && el("p.quiet", {}, say("moreClasses", count(others)))];
}

function contexts(term, label, { rows, total }) {
  const mark = `"${term.replace(/["“”]/g, " ")}"`;
  const line = (row) => contextLine(el("button", { focusKey: row.filename, onclick: () => go({ doc: row.filename, mark }) }), row);
  const more = () => change({ lines: Math.min(MOST_LINES, 3 * rows.length) });
  const note = [label, say("contextNote", count(rows.length), count(total))].filter(Boolean).join(" · ");
  return [
    el("h3", {}, say("context"), el("span.quiet", {}, note)),
    rows.map(line),
    rows.length < Math.min(total, MOST_LINES) && el("button.more", { focusKey: "more", onclick: more }, say("more")),
  ];
}

async function details(term, { scope, selection }) {
  const answer = await recall("term", { ...selection, term, explain: true });
  const rows = answer.rows.filter((row) => row.class !== null).sort((a, b) => b.rate - a.rate);
  const chosen = rows.find((row) => row.class === state.get("in")) ?? rows[0];
  const label = chosen?.A ? chosen.class : null;
  const limit = state.get("lines") ?? LINES;
  const examples = await recall("examples", { ...scope, target: selection.target, term, label, limit });
  const [{ term_freq, doc_freq }] = answer.rows;
  return [
    el("p.quiet", {}, say("occurs", count(term_freq), count(doc_freq))),
    remarks({ warnings: answer.warnings }),
    rows.length > 1 && [contingency(chosen), rateBars(rows, chosen)],
    contexts(term, label, examples),
  ];
}

export async function drawTerm(question) {
  const [panel, term] = [byId("term"), state.get("term")];
  if (!term || !question) {
    if (!panel.hidden) [...document.querySelectorAll("button")].find((each) => opener && each.focusKey === opener)?.focus();
    panel.hidden = true;
    return;
  }
  const body = await details(term, question).catch((error) => el("p.error", {}, error.message));
  const hiding = say(state.getAll("hide").includes(term) ? "showWord" : "hideWord", term);
  fill(
    panel,
    el(
      "header",
      {},
      el("h2", { id: "term-name" }, term),
      el("button", { focusKey: "hide", onclick: () => toggle("hide", term) }, hiding),
      el("button.close", { ariaLabel: say("close"), onclick: closeTerm }, "×"),
    ),
    body,
  );
  if (panel.hidden || panel.term !== term) {
    opener = document.activeElement.focusKey;
    Object.assign(panel, { hidden: false, term, scrollTop: 0 }).focus({ preventScroll: true });
  }
}
