// From the address to the parameters that the API takes.

import { recall } from "./api.js";
import { state } from "./state.js";

const CLASSES_AT_ONCE = 12;

/** The server's options and methods, and `whole`: the facts of the index before any search. */
export const known = { options: [], methods: [], whole: null };

export const hasClasses = () => state.has("by") || Object.keys(known.whole.classes).length > 1;

/** What the search does to the statistics: "where", "target" or "none". */
export const searchUse = () => state.get("use") ?? (hasClasses() ? "where" : "target");

const searchAs = (use) => (searchUse() === use ? state.get("q") : null);

export const bySize = (sizes) => [...sizes.keys()].sort((a, b) => sizes.get(b) - sizes.get(a));

/** `sizes` maps each class in scope to its documents, and `shown` names those on view. */
export async function currentQuestion() {
  const scope = { where: searchAs("where"), by: state.get("by") };
  const info = await recall("info", scope);
  const sizes = new Map(Object.entries(info.classes));
  const picked = state.getAll("classes").filter((name) => sizes.has(name));
  const usual = sizes.size > CLASSES_AT_ONCE ? bySize(sizes).slice(0, CLASSES_AT_ONCE) : [...sizes.keys()];
  const target = searchAs("target");
  const shown = target ? ["target", "rest"] : picked.length ? picked : usual;

  const given = Object.fromEntries(known.options.map(({ name }) => [name, state.getAll(name)]));
  if (state.has("formula")) given.method = null;
  const isGlobal = known.methods.some(({ name, scope }) => name === given.method?.[0] && scope === "global");
  const isNarrowed = !target && !isGlobal && shown.length < sizes.size && (picked.length > 0 || !state.has("combine"));
  const selection = { ...given, ...scope, target, classes: isNarrowed ? shown : null };
  return { info, sizes, picked, shown, scope, selection };
}
