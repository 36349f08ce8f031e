// What both the page and the report show.

import { count, el, figure, withBar } from "./dom.js";
import { say } from "./words.js";

export function figures(info, classes) {
  const facts = { ...info, classes };
  const names = ["documents", "classes", "terms", "tokens", ...(info.unlabelled ? ["unlabelled"] : [])];
  return el("div.figures", {}, names.map((name) => el("span", {}, el("b", {}, count(facts[name])), " ", say(name))));
}

/** Fill a link or a button with a class's name and size. */
export function classTile(tile, name, size, largest) {
  tile.append(el("span.name", {}, name), el("span.number", {}, count(size)));
  tile.title = name;
  tile.classList.add("tile");
  return withBar(tile, size / largest);
}

export const rowsOf = (answer, list) => answer.rows.filter((row) => row.class === list.class);

/**
 * One class's list. `nameOf(row)` makes what stands for a term.
 * Rows past `atOnce` are drawn when the element's `finish()` is called.
 */
export function termList(list, rows, nameOf, atOnce = rows.length) {
  const best = Math.max(...rows.map((row) => Math.abs(row.score)));
  const title = list.class ?? say("allClasses");
  const length =
    rows.length < list.terms
      ? say("firstOf", rows.length, count(list.terms))
      : say(list.terms === 1 ? "oneTerm" : "termCount", list.terms);
  const item = (row) => {
    const avoided = row.A * row.D < row.B * row.C;
    const line = el(
      avoided ? "li.avoided" : "li",
      {},
      el("span.rank", {}, row.rank),
      nameOf(row),
      row.best_class && el("span.best", { title: row.best_class }, row.best_class),
      el("span.number", { title: avoided ? say("avoided") : row.score }, avoided && "▾ ", figure(row.score)),
    );
    return withBar(line, Math.abs(row.score) / best);
  };
  const items = el("ol", {}, rows.slice(0, atOnce).map(item));
  return el(
    list.class === null ? "article.list.single" : "article.list",
    { items, finish: () => items.append(...rows.slice(items.children.length).map(item)) },
    el("header", {}, el("h3", { title }, title), el("span.quiet", {}, length)),
    rows.length ? items : el("p.quiet", {}, say("nothing")),
  );
}

/** Fill an element with a word in its context, the word in the middle. */
export function contextLine(line, row) {
  line.append(el("span.left", {}, el("span", {}, row.left)), el("mark", {}, row.match), el("span.right", {}, row.right));
  line.title = row.filename;
  line.classList.add("context");
  return line;
}

export const remarks = ({ warnings, notes = [] }) => [
  warnings.map((text) => el("p.warning", {}, text)),
  notes.map((text) => el("p.quiet", {}, text)),
];
