// The Map view's picture of a field, as far as the wavefront has come.

import { numeral, plural, whenChanged } from "../dom.js";
import { drawArrows, drawCosts, drawNumbers, drawPath } from "../marks.js";
import { cachedTable, drawCellLines, ground, Raster, table } from "../raster.js";
import { heat, mix, rgb, sourceColour, theme } from "../theme.js";

const ARROW_PIXELS = 12;
const DART_PIXELS = 20;
const NUMBER_PIXELS = 22;
export const SOURCE_COLOURS = 255; // as in map.py
const BANDS = 16; // of distance, within a source's colour

// The front is counted in the steps of shading.py: a cell is flooded if its shade is 1 more at most.
const frontOf = ({ shadeSteps }, share) => Math.floor(share * shadeSteps + 1e-9);

export const distance = (state, value) => `${numeral(value)} ${state.unit}`.trim();

export const length = ({ lengthUnit }, value) =>
  lengthUnit === "cells" ? plural(value, "cell") : `${numeral(value)} ${lengthUnit}`;

export function describeFront(state, share) {
  if (!state.range) return "No source";
  if (state.settings.mode === "flee") return `Safest ${Math.round(share * 100)}%`;
  const [low, high] = state.range;
  return `Up to ${distance(state, Math.min(low + frontOf(state, share) * state.shadeStep, high))}`;
}

const darkened = (colour, terrain) =>
  mix(colour, [40, 28, 16], Math.min((terrain - 1) * 0.05, 0.25));

// Shades beyond `edge`, up to the front, are picked out.
const heatColours = cachedTable((steps, front, edge) =>
  table((terrain, shade) => {
    if (!terrain || !shade || shade - 1 > front) return ground(terrain);
    return shade - 1 > edge ? rgb("human") : darkened(heat((shade - 1) / steps), terrain);
  }),
);

const sourceColours = cachedTable(() =>
  table(
    (terrain, shade) => {
      if (!terrain || !shade) return ground(terrain);
      const [source, band] = [Math.floor((shade - 1) / BANDS), (shade - 1) % BANDS];
      const colour = mix(sourceColour(source), rgb("floor"), 0.1 + (0.5 * band) / BANDS);
      return darkened(colour, terrain);
    },
    1 + SOURCE_COLOURS * BANDS,
  ),
);

// Shades for `sourceColours`.
function bySource(shade, nearest, steps, front) {
  const shades = new Uint16Array(shade.length);
  for (let cell = 0; cell < shade.length; cell++) {
    if (!shade[cell] || shade[cell] - 1 > front) continue;
    shades[cell] =
      1 + nearest[cell] * BANDS + Math.floor(((shade[cell] - 1) * BANDS) / (steps + 1));
  }
  return shades;
}

export function fieldPane(channel) {
  const raster = new Raster();
  const look = whenChanged((code) => channel.ask("look", JSON.parse(code)));
  let regions;
  const findRegions = whenChanged((...parts) => (regions = bySource(...parts)));

  function askForDetail({ scale, window }, mode) {
    const hasArrows = ["flow", "flee"].includes(mode);
    const stride = hasArrows && scale < ARROW_PIXELS ? Math.ceil(DART_PIXELS / scale) : 1;
    const aligned = window.map((edge, side) => (side < 2 ? edge - (edge % stride) : edge));
    const wanted = hasArrows || scale >= NUMBER_PIXELS ? aligned : null;
    look(JSON.stringify({ window: wanted, stride }), channel.hello);
  }

  function flood(state, front) {
    const { box, terrain, shade, nearest, shadeSteps: steps, range } = state;
    if (nearest) {
      findRegions(shade, nearest, steps, front);
      return raster.fill(box[2], box[3], terrain, regions, sourceColours(theme.name));
    }
    const stepsToACell = range ? Math.max(state.cellLength / state.shadeStep, 2) : 2;
    const edge = front < steps ? front - stepsToACell : front;
    raster.fill(box[2], box[3], terrain, shade, heatColours(steps, front, edge, theme.name));
  }

  return (context, stage, state, share) => {
    const { scale } = stage.camera;
    const front = frontOf(state, share);
    const isFlooded = (row, col) => state.shade[row * state.box[3] + col] - 1 <= front;
    const colourAt = (row, col) => (isFlooded(row, col) ? raster.colourAt(row, col) : null);
    askForDetail(stage.camera, state.settings.mode);
    flood(state, front);
    raster.draw(context, stage);
    drawCellLines(context, stage);
    drawCosts(context, stage, state);
    if (state.arrows) drawArrows(context, stage, state, colourAt);
    const { wrap } = state.settings;
    if (state.hoverPath) drawPath(context, stage, state.hoverPath, { wrap, isFaint: true });
    if (state.path && isFlooded(...state.goal)) {
      drawPath(context, stage, state.path, { wrap, isFaint: Boolean(state.route) });
      if (state.route) drawPath(context, stage, state.route, { wrap });
    }
    if (state.numbers && !state.arrows && scale >= NUMBER_PIXELS)
      drawNumbers(context, stage, state, colourAt);
  };
}
