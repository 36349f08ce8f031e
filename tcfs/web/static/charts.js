// The page's two plots: what to ask for, and when Plotly is there to draw it.

import { recall } from "./api.js";
import { byId, el, fill, pause } from "./dom.js";
import { drawHeatMap, drawScatter } from "./plots.js";
import { openTerm, state } from "./state.js";

const HEAT_TERMS = 30;
const HEAT_CLASSES = 15;

let plotly;

/** Plotly is large, so the lists do not wait for it. */
const loadPlotly = () =>
  (plotly ??= new Promise((onload, onerror) => {
    document.head.append(el("script", { src: "static/plotly.min.js", onload, onerror }));
  }));

export async function drawCharts({ selection, shown }, answer, isStale) {
  const label = [state.get("focus"), state.get("in"), shown[0]].find((name) => shown.includes(name));
  const among = shown.slice(0, HEAT_CLASSES);
  const depth = HEAT_TERMS / Math.min(answer.lists.length, among.length);
  const leaders = [null, ...among].flatMap((name) => answer.rows.filter((row) => row.class === name && row.rank <= depth));
  const term = [...new Set(leaders.map((row) => row.term))];
  const [contrast, rates] = await Promise.all([
    recall("contrast", { ...selection, label }),
    term.length ? recall("rates", { ...selection, term, among }) : { rows: [] },
    loadPlotly(),
  ]);
  if (isStale()) return;
  fill(byId("focus"), shown.map((name) => el("option", { value: name, selected: name === label }, name)));
  await drawScatter(byId("scatter"), label, contrast.rows, Math.min(520, byId("scatter").clientWidth + 60), openTerm);
  await pause();
  if (!isStale()) await drawHeatMap(byId("heat"), rates.rows, openTerm);
}
