// Line icons on a square of 16.

import { svg } from "./dom.js";

const PATHS = {
  play: "M4.5 2.8v10.4L13 8z",
  pause: "M5 3v10M11 3v10",
  step: "M3.5 3.5v9L10 8zM12.5 3.5v9",
  restart: "M2.8 8a5.2 5.2 0 1 0 1.7-3.9L2.7 5.8M2.6 2.6v3.3h3.3",
  undo: "M5.5 3 2.5 6l3 3M2.8 6h7a3.5 3.5 0 0 1 0 7H7",
  hint: "M6.2 14h3.6M6 11.5c0-1.6-2.2-2.4-2.2-5.2a4.2 4.2 0 0 1 8.4 0c0 2.8-2.2 3.6-2.2 5.2z",
  wall: "M2 3h12v10H2zM2 8h12M6 3v5M10 8v5",
  rough: "M1.5 13 6 4l3 5.5L11 7l3.5 6z",
  source: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM8 7.2a.8.8 0 1 0 0 1.6.8.8 0 0 0 0-1.6z",
  goal: "M8 1.8l1.9 4 4.4.6-3.2 3 .8 4.4L8 11.7l-3.9 2.1.8-4.4-3.2-3 4.4-.6z",
  pan: "M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2M6 12.5l2 2 2-2M3.5 6l-2 2 2 2M12.5 6l2 2-2 2",
  round: "M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3z",
  square: "M3.5 3.5h9v9h-9z",
  exit: "M9 2.5H3v11h6M7 8h7M11.5 5.5 14 8l-2.5 2.5",
  flame:
    "M8 1.5c.5 3 4.5 4.5 4.5 8.3a4.5 4.5 0 0 1-9 0C3.5 8 4.5 7 5.3 6.2 6 7.5 7 7.5 7 7.5S6.5 4 8 1.5z",
  tree: "M8 1.5 3 11h10zM8 11v3.5",
  pen: "M2.5 13.5l.8-3.3L11 2.5l2.5 2.5-7.7 7.7z",
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  open: "M8 10.5v-8M5 5.5l3-3 3 3M2.5 10.5v3h11v-3",
  save: "M8 2.5v8M5 7.5l3 3 3-3M2.5 10.5v3h11v-3",
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7z",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
