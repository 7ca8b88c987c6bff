// What is drawn over a map: paths, sources, goals, arrows, numbers and captions.

import { inkOn, paint } from "./theme.js";

const TURN = 2 * Math.PI;
export const FONT = "system-ui, 'Liberation Sans', sans-serif";

export const markRadius = ({ camera }) => Math.max(camera.scale * 0.46, 7);

// `cells` is flat: row, column, row, column. A step over a wrapped edge is left out.
export function drawPath(context, stage, cells, { isFaint = false } = {}) {
  const [, , height, width] = stage.camera.box;
  context.beginPath();
  const goesOn = (at) => cells[at] - cells[at - 2] === cells[at + 2] - cells[at];
  for (let at = 0; at < cells.length; at += 2) {
    // Each joint is slow to draw, so a straight run is one line. On hexes it would zigzag.
    if (!stage.isHex && goesOn(at) && goesOn(at + 1)) continue;
    const [down, across] = [cells[at] - cells[at - 2], cells[at + 1] - cells[at - 1]].map(Math.abs);
    const isJoined = down <= Math.max(height / 2, 1) && across <= Math.max(width / 2, 1);
    context[isJoined ? "lineTo" : "moveTo"](...stage.centre(cells[at], cells[at + 1]));
  }
  const thickness = Math.min(Math.max(stage.camera.scale * 0.16, 2), 5) * (isFaint ? 0.7 : 1);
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

// Visit each sampled cell that is reached and in view. `colourAt` gives its colour, or null to skip.
function eachSample({ detail, numbers }, colourAt, visit) {
  const [top, left, rows, cols, stride] = detail;
  for (let at = 0; at < rows * cols; at++) {
    const [row, col] = [top + Math.floor(at / cols) * stride, left + (at % cols) * stride];
    const colour = Number.isNaN(numbers[at]) ? null : colourAt(row, col);
    if (colour) visit(at, row, col, inkOn(colour));
  }
}

export function drawArrows(context, stage, state, colourAt) {
  const size = stage.camera.scale * state.detail[4] * 0.3;
  const strokes = new Map();
  eachSample(state, colourAt, (at, row, col, ink) => {
    const [down, across] = [state.arrows[2 * at], state.arrows[2 * at + 1]];
    if (!down && !across) return;
    const [[x, y], [toX, toY]] = [stage.centre(row, col), stage.centre(row + down, col + across)];
    const length = Math.hypot(toX - x, toY - y);
    const [dx, dy] = [((toX - x) / length) * size, ((toY - y) / length) * size];
    const path = strokes.get(ink) ?? strokes.set(ink, new Path2D()).get(ink);
    path.moveTo(x - dx, y - dy);
    path.lineTo(x + dx, y + dy);
    path.moveTo(x + (dx - dy * 2) * 0.3, y + (dy + dx * 2) * 0.3);
    path.lineTo(x + dx, y + dy);
    path.lineTo(x + (dx + dy * 2) * 0.3, y + (dy - dx * 2) * 0.3);
  });
  Object.assign(context, { lineWidth: 1.3, globalAlpha: 0.75 });
  for (const [strokeStyle, path] of strokes) Object.assign(context, { strokeStyle }).stroke(path);
  context.globalAlpha = 1;
}

export function drawNumbers(context, stage, state, colourAt) {
  const { scale } = stage.camera;
  const font = `${Math.min(scale * 0.42, 18)}px ${FONT}`;
  Object.assign(context, { font, textAlign: "center", textBaseline: "middle", globalAlpha: 0.8 });
  eachSample(state, colourAt, (at, row, col, ink) => {
    context.fillStyle = ink;
    const text = String(Number(state.numbers[at].toFixed(scale > 36 ? 1 : 0)));
    context.fillText(text, ...stage.centre(row, col), scale - 2);
  });
  context.globalAlpha = 1;
}

// Hatch each cell that costs more than the floor, and the dearest more closely.
export function drawCosts(context, stage, { terrain, box }) {
  const [top, left, bottom, right] = stage.camera.window;
  const { scale } = stage.camera;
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

// Words in a pill above the map's top left corner, or as near to that as is in sight.
export function drawCaption(context, { camera }, text) {
  Object.assign(context, { font: `600 13px ${FONT}`, textAlign: "left", textBaseline: "middle" });
  const [x, y] = [Math.max(camera.x(0), 6), Math.max(camera.y(0) - 30, 4)];
  context.beginPath();
  context.roundRect(x, y, context.measureText(text).width + 18, 25, 7);
  Object.assign(context, { fillStyle: paint("card", 0.94) }).fill();
  Object.assign(context, { fillStyle: paint("ink") }).fillText(text, x + 9, y + 13);
}
