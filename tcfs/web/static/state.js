// What the page shows is decided by its address alone.

const ADDRESS_DELAY = 150; // browsers limit how often the history may be written

export let state = new URLSearchParams(location.search);
let listener, pendingWrite;

export function onChange(callback) {
  listener = callback;
  addEventListener("popstate", () => {
    clearTimeout(pendingWrite);
    state = new URLSearchParams(location.search);
    listener();
  });
}

/** A list repeats its name. What is null, false or empty is left out. */
export function queryOf(values, query = new URLSearchParams()) {
  for (const [name, value] of Object.entries(values)) {
    query.delete(name);
    for (const each of [value].flat()) if (each || each === 0) query.append(name, each);
  }
  return query;
}

const address = () => (state.size ? `?${state}` : location.pathname);

/** Adjust the view, as a slider does. */
export function change(values) {
  queryOf(values, state);
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => history.replaceState(null, "", address()), ADDRESS_DELAY);
  listener();
}

/** Take a step that the Back button undoes. */
export function go(values) {
  clearTimeout(pendingWrite);
  history.replaceState(null, "", address());
  queryOf(values, state);
  history.pushState(null, "", address());
  listener();
}

/** Add a value to a repeated name, or take it away. */
export function toggle(name, value, values = state.getAll(name)) {
  go({ [name]: values.includes(value) ? values.filter((each) => each !== value) : [...values, value] });
}

export const openTerm = (term, label) => go({ term, in: label });
