// The scatter plot and the heat map. Both are small, and drawn without WebGL.

import { percent } from "./dom.js";
import { say } from "./words.js";

const COLOURS = { ink: "#1d2530", quiet: "#626c79", grid: "#edf0f3", backdrop: "#b9c1cb", favoured: "#17698c", avoided: "#b4532a" };
const TICKS = [0, 0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1];
const MARGIN = { l: 56, r: 8, t: 8, b: 44 };
const SIDES = {
  "middle right": [1, 0],
  "middle left": [-1, 0],
  "top center": [0, 1],
  "bottom center": [0, -1],
  "top right": [1, 1],
  "bottom right": [1, -1],
};
const LABEL_HEIGHT = 13;
const DOT_RADIUS = 3;
const ROW_HEIGHT = 17;
const WIDEST_COLUMN = 120;

// Plotly reads a subset of HTML in every string that it draws.
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const widthOf = (text) => [...text].reduce((sum, character) => sum + (character > "\u2e7f" ? 12 : 6.8), 0);

async function plot(element, traces, layout, onPick) {
  const font = { family: getComputedStyle(element).fontFamily, size: 12, color: COLOURS.quiet };
  const hoverlabel = { bgcolor: COLOURS.ink, bordercolor: COLOURS.ink, font: { ...font, color: "#fff" } };
  const common = { font, hoverlabel, width: element.clientWidth, showlegend: false, dragmode: false };
  await Plotly.react(element, traces, { ...common, ...layout }, { displayModeBar: false, typesetMath: false });
  element.removeAllListeners("plotly_click");
  if (onPick) element.on("plotly_click", ({ points }) => onPick(points[0]));
}

function rateAxis(title, reach, pixels) {
  const ticks = [];
  for (const tick of TICKS) {
    const gap = ((Math.sqrt(tick) - Math.sqrt(ticks.at(-1))) / reach) * pixels;
    if (!ticks.length || gap > 32) ticks.push(tick);
  }
  return {
    title: { text: escaped(title), standoff: 8 },
    range: [-0.03 * reach, reach],
    tickvals: ticks.map(Math.sqrt),
    ticktext: ticks.map((tick) => `${100 * tick}%`),
    gridcolor: COLOURS.grid,
    zeroline: false,
    fixedrange: true,
  };
}

/** Name the points in order, each on a side where it covers no other name and none of them. */
function labelled(points, xPixels, yPixels, width, height) {
  const around = (x, y, across, up) => ({ left: x - across, right: x + across, low: y - up, high: y + up });
  const taken = points.map((point) => around(xPixels(point), yPixels(point), DOT_RADIUS, DOT_RADIUS));
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.low < b.high && b.low < a.high;
  const fits = (box) => box.left > 0 && box.right < width && box.low > 0 && box.high < height;
  return points.flatMap((point) => {
    const text = shortened(point.term, 16);
    const [across, up] = [widthOf(text) / 2, LABEL_HEIGHT / 2];
    for (const [side, [right, above]] of Object.entries(SIDES)) {
      const box = around(xPixels(point) + right * (across + 5), yPixels(point) + above * (up + 4), across, up);
      if (fits(box) && !taken.some((other) => overlap(box, other))) {
        taken.push(box);
        return [{ ...point, text, side }];
      }
    }
    return [];
  });
}

export function drawScatter(element, label, rows, height, onTerm) {
  const points = rows.map((row) => ({ ...row, x: Math.sqrt(row.rate_elsewhere), y: Math.sqrt(row.rate) }));
  const [xReach, yReach] = ["x", "y"].map((axis) => 1.06 * Math.max(0.1, ...points.map((point) => point[axis])));
  const [wide, tall] = [element.clientWidth - MARGIN.l - MARGIN.r, height - MARGIN.t - MARGIN.b];
  const listed = points.filter((point) => point.rank);
  const others = points.filter((point) => !point.rank);
  const outliers = others.toSorted((a, b) => b.x + b.y - a.x - a.y).slice(0, 8);
  const names = labelled(
    [...listed.slice(0, 40), ...outliers],
    (point) => ((point.x / xReach + 0.03) / 1.03) * wide,
    (point) => ((point.y / yReach + 0.03) / 1.03) * tall,
    wide,
    tall,
  );
  const place = (some) => ({ x: some.map((point) => point.x), y: some.map((point) => point.y), type: "scatter" });
  const dots = (some, marker) => ({
    ...place(some),
    mode: "markers",
    marker,
    customdata: some.map((point) => point.term),
    hoverinfo: "text",
    hovertext: some.map((p) => `<b>${escaped(p.term)}</b><br>${percent(p.rate)} · ${say("elsewhere")} ${percent(p.rate_elsewhere)}`),
  });
  const traces = [
    dots(others, { size: 5, color: COLOURS.backdrop, opacity: 0.6 }),
    dots(listed, { size: 7, color: listed.map((point) => (point.y < point.x ? COLOURS.avoided : COLOURS.favoured)) }),
    {
      ...place(names),
      mode: "markers+text",
      marker: { size: 7, opacity: 0 },
      text: names.map((name) => escaped(name.text)),
      textposition: names.map((name) => name.side),
      textfont: { color: names.map((name) => (name.rank ? COLOURS.ink : COLOURS.quiet)) },
      hoverinfo: "skip",
    },
  ];
  const layout = {
    height,
    margin: MARGIN,
    xaxis: rateAxis(say("elsewhere"), xReach, wide),
    yaxis: rateAxis(say("inClass", shortened(label, 30)), yReach, tall),
    shapes: [{ type: "line", x0: 0, y0: 0, x1: 1, y1: 1, layer: "below", line: { color: COLOURS.backdrop, width: 1, dash: "dot" } }],
  };
  return plot(element, traces, layout, onTerm && ((point) => onTerm(point.customdata, label)));
}

export function drawHeatMap(element, rows, onTerm) {
  const terms = [...new Set(rows.map((row) => row.term))];
  if (!terms.length) return Plotly.purge(element);
  const grid = terms.map((term) => rows.filter((row) => row.term === term));
  const classes = grid[0].map((row) => row.class);
  const cells = (value) => grid.map((line) => line.map((cell) => value(cell, line)));
  const widest = (names) => Math.max(...names.map((name) => widthOf(shortened(name, 14))));
  const left = widest(terms) + 14;
  const slanted = widest(classes) + 14 > (element.clientWidth - left) / classes.length;
  const margin = { l: left, r: slanted ? 36 : 4, t: slanted ? 0.72 * widest(classes) + 20 : 26, b: 4 };
  // Numbered axes, or a term such as 2024 would be taken for a position.
  const axis = (names) => ({
    tickvals: [...names.keys()],
    ticktext: names.map((name) => escaped(shortened(name, 14))),
    tickfont: { color: COLOURS.ink },
    ticks: "",
    showgrid: false,
    zeroline: false,
    fixedrange: true,
  });
  const trace = {
    type: "heatmap",
    z: cells((cell, line) => cell.rate / Math.max(...line.map((each) => each.rate)) || 0),
    zmin: 0,
    zmax: 1,
    colorscale: [[0, "#f4f7f9"], [0.5, "#9cc7d9"], [1, COLOURS.favoured]],
    showscale: false,
    xgap: 2,
    ygap: 2,
    text: cells(({ rate }) => (rate < 0.005 ? "" : (100 * rate).toFixed(0))),
    texttemplate: "%{text}",
    textfont: { size: 10 },
    hoverinfo: "text",
    hovertext: cells((cell) => `<b>${escaped(cell.term)}</b><br>${escaped(cell.class)} · ${percent(cell.rate)}`),
  };
  const layout = {
    width: Math.min(element.clientWidth, margin.l + margin.r + classes.length * WIDEST_COLUMN),
    height: margin.t + margin.b + terms.length * (terms.length > 18 ? ROW_HEIGHT : 1.5 * ROW_HEIGHT),
    margin,
    xaxis: { ...axis(classes), side: "top", tickangle: slanted ? -45 : 0 },
    yaxis: { ...axis(terms), autorange: "reversed", ticklabelstandoff: 4 },
  };
  return plot(element, [trace], layout, onTerm && ((cell) => onTerm(terms[cell.y], classes[cell.x])));
}
