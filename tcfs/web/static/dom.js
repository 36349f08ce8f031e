// Making elements and writing numbers. Strings only ever become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** el("button.primary", {onclick}, "text"). Children may be nested lists, or false. */
export function el(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  Object.assign(element, properties).append(...present(children));
  return element;
}

/** Replace the contents, and keep the keyboard's place if the focused thing is drawn again. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.focusKey;
  element.replaceChildren(...present(children));
  if (!key) return;
  const again = [...element.querySelectorAll("button")].find((each) => each.focusKey === key);
  again?.focus({ preventScroll: true });
}

/** Let the browser hear the reader between two pieces of drawing. */
export const pause = () => new Promise((resolve) => setTimeout(resolve));

/** Spans count code points, as Python does. */
export function highlighted(text, spans) {
  const characters = [...text];
  const piece = (start, end) => characters.slice(start, end).join("");
  let done = 0;
  const parts = spans.map(([start, end]) => {
    const before = piece(done, start);
    done = end;
    return [before, el("mark", {}, piece(start, end))];
  });
  return [parts, piece(done)];
}

export const count = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;

export function figure(value) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size && size < 1e-3)) return value.toExponential(1);
  return size >= 100 || Number.isInteger(value) ? count(value) : value.toPrecision(3);
}

export function percent(share) {
  if (share && share < 1e-4) return "<0.01%";
  return `${(100 * share).toFixed(!share || share >= 0.0995 ? 0 : share >= 0.00995 ? 1 : 2)}%`;
}

/** Give an element a bar, which the style sheet draws. */
export function withBar(element, share) {
  element.style.setProperty("--share", `${100 * share || 0}%`);
  return element;
}
