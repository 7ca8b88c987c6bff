// Small pieces of the page. Those that take a channel keep themselves up to date with its state.

import { h, numeral, setText, whenChanged } from "./dom.js";
import { icon } from "./icons.js";
import { css, theme } from "./theme.js";

export const card = (title, ...children) => h("section.card", {}, h("h2", {}, title), ...children);
export const row = (...children) => h("div.row.even", {}, ...children);
export const note = (text = "") => h("p.note", {}, text);

// A button that gives way to another control is pressed `once`: the rest of a double click is lost,
// wherever it lands.
export function button(label, onclick, { symbol, primary, title, once } = {}) {
  const tag = primary ? "button.primary" : "button";
  const attributes = { type: "button", onclick, title, "data-once": once };
  return h(tag, attributes, symbol && icon(symbol), label);
}

let wasPressedOnce = false;
addEventListener(
  "click",
  (event) => {
    if (event.detail <= 1) wasPressedOnce = Boolean(event.target.closest("[data-once]"));
    else if (wasPressedOnce) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  { capture: true },
);

// Controls that are pressed again and again. While they are in use, the page scrolls by as much as
// what lies above them grows or shrinks.
export function heldStill(screen, element) {
  const top = () => element.getBoundingClientRect().top;
  let held = null;
  const hold = ({ target }) => (held = element.contains(target) ? top() : null);
  addEventListener("click", hold, { capture: true });
  addEventListener("scroll", () => (held &&= top()), { capture: true });
  screen.element.addEventListener("frame", () => {
    if (held !== null && element.offsetParent) scrollBy(0, top() - held);
  });
  return element;
}

export function iconButton(symbol, title, onclick) {
  return h("button.square", { type: "button", title, "aria-label": title, onclick }, icon(symbol));
}

// A button that starts something, and is the one that pauses it while `show(true)` holds.
export function playButton(label, onclick) {
  const element = button(label, onclick, { primary: true, title: "Space" });
  const show = whenChanged((isPlaying) =>
    element.replaceChildren(icon(isPlaying ? "pause" : "play"), isPlaying ? "Pause" : label),
  );
  return { element, show };
}

// One of several, all in sight. Each option is [value, label, icon, tooltip].
export function choices(label, options, onPick) {
  const buttons = options.map(([value, text, symbol, title]) =>
    button(text, () => onPick(value), { symbol, title }),
  );
  const element = h("div.choices", { role: "group", "aria-label": label }, buttons);
  const show = (value) =>
    buttons.forEach((each, index) => (each.ariaPressed = String(options[index][0] === value)));
  return { element, show };
}

// Large numbers with captions. One whose reader returns undefined is left out.
export function figures(channel, readers) {
  const items = Object.entries(readers).map(([label, read]) => {
    const value = h("dd", { "data-figure": label });
    const item = h("div", {}, h("dt", {}, label), value);
    channel.paintWith((state) => {
      item.hidden = read(state) === undefined;
      setText(value, numeral(read(state)));
    });
    return item;
  });
  return h("dl.figures", {}, items);
}

// What colours mean. Each entry is [label, colour of theme.css, shape].
export function key(...entries) {
  const swatch = (colour, shape = "square") =>
    h(`span.swatch.${shape}`, { style: { background: `var(--${colour})` } });
  return h(
    "ul.key",
    {},
    entries.map(([label, ...look]) => h("li", {}, swatch(...look), label)),
  );
}

// The heat ramp between the two values that `read` returns. It hides when there are none.
export function scale(channel, read) {
  const background = `linear-gradient(to right, ${theme.ramps.heat.map((stop) => css(stop))})`;
  const ends = [h("span"), h("span")];
  const element = h("div.scale", {}, ends[0], h("span.ramp", { style: { background } }), ends[1]);
  channel.paintWith((state) => read(state)?.forEach((end, at) => setText(ends[at], numeral(end))));
  return shownIf(channel, read, element);
}

export function shownIf(channel, test, element) {
  element.hidden = true;
  channel.paintWith((state) => (element.hidden = !test(state)));
  return element;
}
