// Light and dark, and the theme's colours as numbers for the canvas.

import { siteStore } from "./storage.js";

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const listeners = [];
let choice = siteStore.get("theme");
let colours = new Map();

export const theme = {
  ramps: null, // the library's own, from the server

  get name() {
    return root.dataset.theme;
  },

  toggle() {
    choice = theme.name === "dark" ? "light" : "dark";
    siteStore.set("theme", choice);
    apply();
  },

  onChange(listener) {
    listeners.push(listener);
  },
};

function apply() {
  root.dataset.theme = choice ?? (systemIsDark.matches ? "dark" : "light");
  colours = new Map();
  for (const listener of listeners) listener();
}

systemIsDark.addEventListener("change", apply);
apply();

// A colour of theme.css, as [red, green, blue].
export function rgb(name) {
  if (!colours.has(name)) {
    const hex = getComputedStyle(root).getPropertyValue(`--${name}`).trim();
    colours.set(
      name,
      [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)),
    );
  }
  return colours.get(name);
}

export const css = (colour, alpha = 1) => `rgb(${colour.map(Math.round).join(" ")} / ${alpha})`;
export const paint = (name, alpha) => css(rgb(name), alpha);
export const mix = (from, to, share) =>
  from.map((part, index) => part + (to[index] - part) * share);
export const inkOn = ([r, g, b]) =>
  0.299 * r + 0.587 * g + 0.114 * b > 135 ? "#1c1e26" : "#ffffff";

// The colour at a share of the way from near to far.
export function heat(share) {
  const stops = theme.ramps.heat;
  const place = share * (stops.length - 1);
  const index = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[index], stops[index + 1], place - index);
}

// The library's colours, and after them hues that go round by the golden angle and never repeat.
export function sourceColour(index) {
  const known = theme.ramps.categories;
  if (index < known.length) return known[index];
  const hue = ((265 + (index - known.length) * 137.508) % 360) / 30;
  const light = [0.42, 0.3, 0.62, 0.5][(index - known.length) % 4];
  return [0, 8, 4].map((offset) => {
    const place = (offset + hue) % 12;
    const wave = Math.max(-1, Math.min(place - 3, 9 - place, 1));
    return 255 * (light - 0.7 * Math.min(light, 1 - light) * wave);
  });
}

export const category = (index) => theme.ramps.categories[index % theme.ramps.categories.length];
