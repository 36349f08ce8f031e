// The method, thresholds and filters, made from the server's one list of options.

import { byId, el, fill } from "./dom.js";
import { known } from "./question.js";
import { change, go, state, toggle } from "./state.js";
import { say } from "./words.js";

const GROUPS = {
  measure: ["method", "direction", "by"],
  thresholds: ["top", "min_chi2", "min_df", "min_class_df"],
  filters: ["min_length", "stopwords", "keep_numbers", "phrases", "hide"],
};
const SET_ELSEWHERE = ["classes", "target"];
// Counts and scores span decades, so a slider moves through chosen stops. "" is the default.
const STOPS = {
  top: [5, 10, 15, "", 25, 30, 40, 50, 75, 100],
  min_chi2: ["", 3.84, 6.63, 10.83, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000, 1500, 2000, 3000, 5000, 10000],
  min_df: ["", 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000],
  min_class_df: ["", 1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100, 200, 500],
  min_length: [1, "", 3, 4, 5, 6],
};
const HINTS = { formula: "A*chi2/df", pos: "n,v" };

const choice = (value, text = say(value)) => el("option", { value }, text);
const valueOf = (name) => state.get(name) ?? "";

function labelled({ name, flag, help }, input, ...below) {
  input.id = `option-${name}`;
  const title = flag ? `${flag}: ${help}` : "";
  return el("div.control", { title }, el("label", { htmlFor: input.id }, say(name)), input, below);
}

function menu(option, choices) {
  const usual = [option.default].flat()[0] ?? "";
  const input = el("select", { onchange: () => change({ [option.name]: input.value !== usual && input.value }) }, choices);
  input.sync = () => (input.value = valueOf(option.name) || usual);
  return labelled(option, input);
}

function methodMenu(option) {
  const group = (scope, label) =>
    el(
      "optgroup",
      { label },
      known.methods.filter((each) => each.scope === scope).map(({ name }) => choice(name, name)),
    );
  const about = el("p.quiet");
  about.sync = () => {
    const name = !state.has("formula") && (valueOf("method") || option.default);
    about.textContent = known.methods.find((each) => each.name === name)?.description ?? valueOf("formula");
  };
  return [menu(option, [group("class", say("perClass")), group("global", say("oneList"))]), about];
}

function fieldMenu() {
  const fields = Object.keys(known.whole.fields);
  return fields.length > 0 && menu({ name: "by" }, [choice("", say("ownLabels")), fields.map((name) => choice(name, name))]);
}

function slider({ name }) {
  const stops = STOPS[name];
  const input = el("input", { id: `slider-${name}`, type: "range", max: stops.length - 1, ariaLabel: say(name) });
  input.oninput = () => change({ [name]: stops[input.value] });
  input.sync = () => {
    const value = valueOf(name);
    const reached = stops.findLastIndex((stop) => stop !== "" && stop <= Number(value));
    input.value = value === "" ? stops.indexOf("") : name === "top" && value === "0" ? input.max : Math.max(reached, 0);
    input.ariaValueText = value || say("auto");
  };
  return input;
}

function box(option) {
  const { name, kind } = option;
  const isNumber = kind === "int" || kind === "float";
  const placeholder = HINTS[name] ?? option.default ?? say(["top", "min_class_df"].includes(name) ? "auto" : "off");
  const input = el("input", { placeholder, ...(isNumber && { type: "number", step: kind === "int" ? 1 : "any" }) });
  // A half-typed formula is only an error, so text waits for Enter.
  input[isNumber ? "oninput" : "onchange"] = () => change({ [name]: input.value.trim() });
  input.sync = () => {
    if (input.value !== valueOf(name) && (isNumber || input !== document.activeElement)) input.value = valueOf(name);
  };
  return labelled(option, input, name in STOPS && slider(option));
}

function checkbox(option) {
  const input = el("input", { type: "checkbox", onchange: () => change({ [option.name]: input.checked }) });
  input.sync = () => (input.checked = ["true", "1"].includes(valueOf(option.name)));
  return labelled(option, input);
}

function hiddenWords() {
  const chip = (word) => el("button.chip", { title: say("showWord", word), onclick: () => toggle("hide", word) }, word, " ×");
  const holder = el("div", { id: "hidden-words" });
  holder.sync = () => fill(holder, state.has("hide") && el("p", {}, say("hide")), state.getAll("hide").map(chip));
  return holder;
}

function control(name) {
  const option = known.options.find((each) => each.name === name);
  const special = { method: methodMenu, by: fieldMenu, hide: hiddenWords }[name];
  if (special) return special(option);
  if (option.kind === "bool") return checkbox(option);
  if (!Array.isArray(option.kind)) return box(option);
  return menu(option, [!option.default && choice("", say("none")), option.kind.map((value) => choice(value))]);
}

export function buildControls() {
  const names = known.options.map(({ name }) => name);
  const placed = [...Object.values(GROUPS).flat(), ...SET_ELSEWHERE];
  const further = names.filter((name) => !placed.includes(name));
  const reset = () => go(Object.fromEntries([...names, "by"].map((name) => [name, null])));
  fill(
    byId("controls"),
    Object.entries(GROUPS).map(([group, members]) => el("fieldset", {}, el("legend", {}, say(group)), members.map(control))),
    el("details", { open: further.some((name) => state.has(name)) }, el("summary", {}, say("further")), further.map(control)),
    el("button", { id: "reset", onclick: reset }, say("reset")),
  );
}

/** Show the state in the controls, which are not rebuilt because one may be in the hand. */
export function syncControls() {
  for (const element of byId("controls").querySelectorAll("*")) element.sync?.();
}
