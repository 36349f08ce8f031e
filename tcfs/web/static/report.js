// Draws the report from the contents that its file holds.

import { byId, count, el, fill, pause } from "./dom.js";
import { drawHeatMap, drawScatter } from "./plots.js";
import { classTile, contextLine, figures, remarks, rowsOf, termList } from "./views.js";
import { otherLanguage, say, setLanguage } from "./words.js";

const contents = JSON.parse(byId("contents").textContent);
const { info, sizes, lists, sections } = contents;
const SCATTER_HEIGHT = 440;

const listView = (list) => termList(list, rowsOf(contents, list), (row) => el("span.term", { title: row.term }, row.term));
const chapter = (title, ...children) => el("section", {}, el("h2", {}, title), children);

function opening() {
  const largest = Math.max(...sizes.map(([, size]) => size));
  return el(
    "header",
    {},
    el("button", { id: "language", onclick: () => drawReport(otherLanguage()) }, say("otherLanguage")),
    el("p.quiet", {}, `tcfs · ${info.name}`),
    el("h1", {}, say("reportTitle")),
    figures(info, info.classes),
    el("nav.classes", {}, sizes.map(([name, size], n) => classTile(el("a", { href: `#class-${n}` }), name, size, largest))),
    sections.length < contents.classes && el("p.warning", {}, say("largestOnly", sections.length, count(contents.classes))),
    remarks({ warnings: contents.warnings }),
  );
}

function classSection(section, n) {
  const list = lists.find((each) => each.class === section.class);
  const example = (row) => el("div.example", {}, contextLine(el("div"), row), el("span.quiet", {}, el("bdi", {}, row.filename)));
  return el(
    "section",
    { id: `class-${n}` },
    el("h2", {}, section.class, el("span.quiet", {}, say("documentCount", count(sizes[n][1])))),
    el(
      "div.profile",
      {},
      list && listView(list),
      el("div", {}, el("div.scatter", { section }), el("p.quiet", {}, say("scatterNote"))),
    ),
    section.examples.length > 0 && [el("h3", {}, say("examples")), section.examples.map(example)],
  );
}

function auditChapter() {
  const { audit, findings } = contents;
  const finding = (row) =>
    el(
      "div.finding",
      {},
      el("div", {}, el("h3", {}, say(row.finding)), el("span.quiet", {}, say("documentCount", count(row.documents)))),
      el("div", {}, el("p", {}, row.detail), el("code", {}, row.remedy)),
    );
  return chapter(
    say("audit"),
    findings ? audit.map(finding) : el("p", {}, say("sound")),
    findings > audit.length && el("p.warning", {}, say("moreFindings", findings - audit.length)),
  );
}

let generation = 0;

/** One plot at a time, so that a report of many classes can be read meanwhile. */
async function drawPlots() {
  const own = ++generation;
  document.body.dataset.drawn = "lists";
  await drawHeatMap(byId("heat"), contents.heat);
  for (const element of document.querySelectorAll(".scatter")) {
    await pause();
    if (own !== generation) return;
    await drawScatter(element, element.section.class, element.section.points, SCATTER_HEIGHT);
  }
  document.body.dataset.drawn = "all";
}

function drawReport(language) {
  setLanguage(language);
  document.title = `${info.name} · ${say("reportTitle")}`;
  fill(
    byId("report"),
    opening(),
    lists[0].class === null && chapter(say("definingTerms"), listView(lists[0])),
    chapter(say("heat"), el("p.quiet", {}, say("heatNote")), el("div", { id: "heat" })),
    sections.map(classSection),
    auditChapter(),
    chapter(
      say("reportSettings"),
      el("div.command", {}, el("code", {}, contents.command)),
      remarks({ warnings: [], notes: [...contents.notes, say("builtFrom", info.sources.join(", "), info.analyzer)] }),
    ),
  );
  drawPlots();
}

drawReport();
let drawnWidth = byId("report").clientWidth;
addEventListener("resize", () => {
  if (drawnWidth !== byId("report").clientWidth) drawPlots();
  drawnWidth = byId("report").clientWidth;
});
