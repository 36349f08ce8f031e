// The corpus at a glance. Its classes are also how the reader picks which to show.

import { byId, count, el, fill } from "./dom.js";
import { bySize } from "./question.js";
import { toggle } from "./state.js";
import { classTile, figures } from "./views.js";
import { say } from "./words.js";

const TILES = 18;

export function drawGlance(question) {
  const { info, sizes, picked, shown, selection } = question;
  const filter = byId("class-filter");
  filter.oninput = () => drawGlance(question);
  filter.hidden = sizes.size <= TILES;
  const wanted = filter.hidden ? "" : filter.value.trim().toLowerCase();
  const onView = shown.filter((name) => sizes.has(name) && !selection.target);
  const found = bySize(sizes).filter((name) => name.toLowerCase().includes(wanted));
  const names = filter.hidden ? [...sizes.keys()] : [...new Set([...picked, ...found])].slice(0, picked.length + TILES);
  const isPartial = !selection.target && onView.length < sizes.size;
  const largest = sizes.get(bySize(sizes)[0]);
  const tile = (name) => {
    const button = el("button", {
      focusKey: name,
      ariaPressed: String(isPartial && onView.includes(name)),
      disabled: Boolean(selection.target),
      onclick: () => toggle("classes", name, isPartial && !wanted ? onView : picked),
    });
    return classTile(button, name, sizes.get(name), largest);
  };
  fill(byId("figures"), figures(info, sizes.size));
  fill(byId("classes"), names.map(tile));
  fill(byId("picker-note"), isPartial && say("showingClasses", onView.length, count(sizes.size)));
}
