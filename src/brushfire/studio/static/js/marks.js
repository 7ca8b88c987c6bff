// What is drawn over a map: paths, sources, goals, arrows, numbers and captions.

import { css, inkOn, paint } from "./theme.js";

const DARK = "#1c1e26";
// Outlines, as points along the way that they show and to its side.
// prettier-ignore
const ARROW = [[-1, 0], [1, 0], [0.3, 0.6], [1, 0], [0.3, -0.6]];
// prettier-ignore
const DART = [[0.9, 0], [-0.7, 0.6], [-0.3, 0], [-0.7, -0.6], [0.9, 0]];
const HATCH_FROM_SCALE = 6;
const TURN = 2 * Math.PI;
export const FONT = "system-ui, 'Liberation Sans', sans-serif";

export const markRadius = ({ camera }) => Math.max(camera.scale * 0.46, 7);

// A step's rows and columns, the short way round along each axis that wraps.
function shortest(step, box, wrap) {
  return step.map((length, axis) => {
    const side = box[axis + 2];
    const isWrapped = (wrap?.[axis] ?? wrap) && Math.abs(length) > Math.max(side / 2, 1);
    return isWrapped ? length - Math.sign(length) * side : length;
  });
}

// `cells` is flat: row, column, row, column. A step over a wrapped edge has a ring at each side.
export function drawPath(context, stage, cells, { wrap = false, isFaint = false } = {}) {
  const { box, isHex, scale } = stage.camera;
  const between = (a, b, share) =>
    stage.centre(...a).map((at, axis) => at + (stage.centre(...b)[axis] - at) * share);
  const goesOn = (at) => cells[at] - cells[at - 2] === cells[at + 2] - cells[at];
  const crossings = [];
  context.beginPath();
  for (let at = 0; at < cells.length; at += 2) {
    // Each joint is slow to draw, so a straight run is one line. On hexes it would zigzag.
    if (!isHex && goesOn(at) && goesOn(at + 1)) continue;
    const [from, to] = [at && at - 2, at].map((index) => [cells[index], cells[index + 1]]);
    const step = [to[0] - from[0], to[1] - from[1]];
    const [down, across] = shortest(step, box, wrap);
    if (down !== step[0] || across !== step[1]) {
      const shares = [down, across].flatMap((length, axis) => {
        const edge = length > 0 ? box[axis + 2] : 0;
        return length === step[axis] ? [] : (edge - from[axis] - 0.5) / length;
      });
      const out = between(from, [from[0] + down, from[1] + across], Math.min(...shares));
      const back = between([to[0] - down, to[1] - across], to, Math.max(...shares));
      context.lineTo(...out);
      context.moveTo(...back);
      crossings.push(out, back);
    }
    context.lineTo(...stage.centre(...to));
  }
  const ring = Math.min(Math.max(scale * 0.25, 4), 8);
  for (const [x, y] of crossings) {
    context.moveTo(x + ring, y);
    context.arc(x, y, ring, 0, TURN);
  }
  const thickness = Math.min(Math.max(scale * 0.16, 2), 5) * (isFaint ? 0.7 : 1);
  Object.assign(context, { lineJoin: "round", lineCap: "round" });
  for (const [colour, lineWidth] of [
    ["halo", thickness + 2.5],
    [isFaint ? "ink" : "path", thickness],
  ]) {
    Object.assign(context, { strokeStyle: paint(colour), lineWidth });
    context.stroke();
  }
}

export function drawSource(context, stage, cell, colour = "#1c1e26") {
  const [x, y] = stage.centre(...cell);
  for (const [share, fillStyle] of [
    [1.12, "#1c1e26"],
    [0.92, "#ffffff"],
    [0.52, colour],
  ]) {
    context.beginPath();
    context.arc(x, y, markRadius(stage) * share, 0, TURN);
    Object.assign(context, { fillStyle }).fill();
  }
}

export function drawGoal(context, stage, cell) {
  const [x, y] = stage.centre(...cell);
  context.beginPath();
  for (let point = 0; point < 10; point++) {
    const reach = markRadius(stage) * (point % 2 ? 0.65 : 1.4);
    context.lineTo(
      x + reach * Math.sin((point * TURN) / 10),
      y - reach * Math.cos((point * TURN) / 10),
    );
  }
  context.closePath();
  Object.assign(context, {
    fillStyle: "#ffffff",
    strokeStyle: "#1c1e26",
    lineWidth: 1.8,
    lineJoin: "round",
  });
  context.fill();
  context.stroke();
}

// Visit each sampled cell with its colour. `colourAt` gives that, or null to skip the cell.
function eachSample({ samples }, colourAt, visit) {
  for (let at = 0; at < samples.length / 2; at++) {
    const [row, col] = [samples[2 * at], samples[2 * at + 1]];
    const colour = colourAt(row, col);
    if (colour) visit(at, row, col, colour);
  }
}

// An arrow that stands for several cells may cross walls, so it is a solid dart with a dark edge.
export function drawArrows(context, stage, state, colourAt) {
  const isDart = state.stride > 1;
  const size = stage.camera.scale * state.stride * 0.3;
  const paths = new Map();
  eachSample(state, colourAt, (at, row, col, colour) => {
    const [down, across] = [state.arrows[2 * at], state.arrows[2 * at + 1]];
    if (!down && !across) return;
    const [[x, y], [toX, toY]] = [stage.centre(row, col), stage.centre(row + down, col + across)];
    const length = Math.hypot(toX - x, toY - y);
    const [dx, dy] = [((toX - x) / length) * size, ((toY - y) / length) * size];
    const ink = isDart ? DARK : inkOn(colour);
    const path = paths.get(ink) ?? paths.set(ink, new Path2D()).get(ink);
    (isDart ? DART : ARROW).forEach(([along, aside], corner) =>
      path[corner ? "lineTo" : "moveTo"](x + along * dx - aside * dy, y + along * dy + aside * dx),
    );
  });
  Object.assign(context, { lineWidth: isDart ? 2 : 1.3, lineJoin: "round", fillStyle: "#ffffff" });
  context.globalAlpha = isDart ? 1 : 0.75;
  for (const [strokeStyle, path] of paths) {
    Object.assign(context, { strokeStyle }).stroke(path);
    if (isDart) context.fill(path);
  }
  context.globalAlpha = 1;
}

// Numbers go over the paths, each of a path's on a patch of its cell's colour.
export function drawNumbers(context, stage, state, colourAt) {
  const { scale } = stage.camera;
  const size = Math.min(scale * 0.42, 18);
  const digits = Number(scale > 36) + Number(state.cellLength < 1);
  const crossed = new Set();
  for (const path of [state.path ?? [], state.hoverPath ?? []])
    for (let at = 0; at < path.length; at += 2) crossed.add(`${path[at]} ${path[at + 1]}`);
  Object.assign(context, {
    font: `${size}px ${FONT}`,
    textAlign: "center",
    textBaseline: "middle",
  });
  eachSample(state, colourAt, (at, row, col, colour) => {
    const text = String(Number(state.numbers[at].toFixed(digits)));
    const [x, y] = stage.centre(row, col);
    if (state.route || crossed.has(`${row} ${col}`)) {
      const width = Math.min(context.measureText(text).width + 3, scale - 2);
      context.beginPath();
      context.roundRect(x - width / 2, y - size * 0.6, width, size * 1.15, 3);
      Object.assign(context, { fillStyle: css(colour) }).fill();
    }
    Object.assign(context, { fillStyle: inkOn(colour) }).fillText(text, x, y, scale - 2);
  });
}

// Hatch each cell that costs more than the floor, and the dearest more closely.
export function drawCosts(context, stage, { terrain, box }) {
  if (stage.camera.scale < HATCH_FROM_SCALE) return;
  const [top, left, bottom, right] = stage.camera.window;
  const scale = stage.camera.scale * (stage.camera.isHex ? 0.7 : 1);
  context.beginPath();
  for (let row = top; row < bottom; row++) {
    for (let col = left; col < right; col++) {
      const cost = terrain[row * box[3] + col];
      if (cost < 2) continue;
      const [x, y] = stage.centre(row, col).map((at) => at - scale / 2);
      for (const [from, to] of cost > 5
        ? [
            [0, 1],
            [0, 0.5],
            [0.5, 1],
          ]
        : [[0, 1]]) {
        context.moveTo(x + from * scale, y + to * scale);
        context.lineTo(x + to * scale, y + from * scale);
      }
    }
  }
  Object.assign(context, { strokeStyle: "#1c1e2670", lineWidth: 1 }).stroke();
}

// Words in a pill above the map's top left corner, or as near to that as is in sight. In a narrow
// pane the `parts` take a line each.
export function drawCaption(context, { camera }, ...parts) {
  Object.assign(context, { font: `600 13px ${FONT}`, textAlign: "left", textBaseline: "middle" });
  const room = camera.width - 30;
  const widthOf = (text) => Math.min(context.measureText(text).width, room);
  const lines = widthOf(parts.join(" ")) < room ? [parts.join(" ")] : parts;
  const [width, height] = [Math.max(...lines.map(widthOf)) + 18, 9 + 16 * lines.length];
  const x = Math.max(Math.min(camera.x(0), camera.width - width - 6), 6);
  const y = Math.max(camera.y(0) - height - 5, 4);
  context.beginPath();
  context.roundRect(x, y, width, height, 7);
  Object.assign(context, { fillStyle: paint("card", 0.94) }).fill();
  context.fillStyle = paint("ink");
  lines.forEach((line, at) => context.fillText(line, x + 9, y + 13 + 16 * at, room));
}
