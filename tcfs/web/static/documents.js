// The search box, its hits, and a whole document.

import { get, oneAtATime, recall } from "./api.js";
import { byId, count, el, fill, highlighted } from "./dom.js";
import { hasClasses, searchUse } from "./question.js";
import { change, go, openTerm, state } from "./state.js";
import { say } from "./words.js";

const [HITS, MOST_HITS] = [4, 1000];
const CLASSES_TALLIED = 10;
const USES = { where: "useWhere", target: "useTarget", none: "useNone" };

const search = (q) => go({ q, hits: null, ...(!q && { use: null }) });
const isOneWord = (query) => /^[\p{L}\p{N}]+$/u.test(query);

export function wireDocuments() {
  const [box, dialog] = [byId("query"), byId("document")];
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    search(box.value.trim());
  };
  box.oninput = oneAtATime(async () => {
    if (!box.value && state.has("q")) search(null);
    const found = isOneWord(box.value) && (await get("complete", { prefix: box.value, limit: 8 }).catch(() => null));
    fill(byId("completions"), found?.terms?.map((value) => el("option", { value })));
  });
  dialog.onclose = () => state.has("doc") && go({ doc: null, mark: null });
  dialog.onclick = (event) => event.target === dialog && dialog.close();
}

function hit(row, mark) {
  return el(
    "button.hit",
    { focusKey: row.filename, onclick: () => go({ doc: row.filename, mark }) },
    el("span.snippet", {}, highlighted(row.snippet, row.highlights)),
    el("span.quiet", { title: row.filename }, [row.class, row.filename].filter(Boolean).join(" · ")),
  );
}

function uses() {
  const button = ([use, name]) =>
    el("button", { id: `use-${use}`, focusKey: use, ariaPressed: String(use === searchUse()), onclick: () => go({ use }) }, say(name));
  const offered = Object.entries(USES).filter(([use]) => use !== "where" || hasClasses());
  return el("div.segments", { role: "group", ariaLabel: say("use") }, offered.map(button));
}

function hitList(query, { rows, total, per_class }) {
  const tally = Object.entries(per_class).sort((a, b) => b[1] - a[1]);
  const more = () => change({ hits: Math.min(MOST_HITS, 4 * rows.length) });
  return [
    el(
      "div.heading",
      {},
      el("h2", {}, say("matches", count(total))),
      isOneWord(query) && el("button.chip", { onclick: () => openTerm(query) }, query, " ›"),
      uses(),
      el("button", { onclick: () => search(null) }, say("clear")),
    ),
    el(
      "p.facts",
      {},
      tally.slice(0, CLASSES_TALLIED).map(([name, hits]) => el("span", {}, name, " ", el("b", {}, count(hits)))),
      tally.length > CLASSES_TALLIED && say("moreClasses", count(tally.length - CLASSES_TALLIED)),
    ),
    rows.map((row) => hit(row, query)),
    rows.length < Math.min(total, MOST_HITS) && el("button.more", { focusKey: "more", onclick: more }, say("more")),
  ];
}

export async function drawHits() {
  const [section, query] = [byId("hits"), state.get("q")];
  if (query) {
    const asked = recall("search", { query, by: state.get("by"), limit: state.get("hits") ?? HITS });
    fill(section, await asked.then((answer) => hitList(query, answer), (error) => el("p.error", {}, error.message)));
  }
  section.hidden = !query;
}

function documentBody({ document: { filename, text, highlights, ...fields }, omitted }) {
  const similar = el("div");
  const findSimilar = async () => {
    const asked = get("similar", { filename, limit: 5 });
    fill(similar, await asked.then(({ rows }) => rows.map((row) => hit(row)), (error) => el("p.error", {}, error.message)));
  };
  const field = ([name, value]) => value && el("span", {}, name === "class" ? say(name) : name, " ", el("b", {}, [value].flat().join(", ")));
  return [
    el("p.facts", {}, Object.entries(fields).map(field)),
    el("div.text", {}, highlighted(text, highlights)),
    omitted > 0 && el("p.warning", {}, say("omitted", count(omitted))),
    el("button.more", { onclick: findSimilar }, say("similar")),
    similar,
  ];
}

export async function drawDocument() {
  const [dialog, filename] = [byId("document"), state.get("doc")];
  if (!filename) return dialog.close();
  if (dialog.open && dialog.filename === filename) return;
  const asked = get("document", { filename, highlight: state.get("mark") });
  const body = await asked.then(documentBody, (error) => el("p.error", {}, error.message));
  const close = el("button.close", { ariaLabel: say("close"), onclick: () => dialog.close() }, "×");
  fill(dialog, el("article", {}, el("header", {}, el("h2", { id: "document-name" }, filename), close), body));
  dialog.filename = filename;
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".text mark")?.scrollIntoView({ block: "nearest" });
}
