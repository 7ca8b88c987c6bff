// A board from the server, as a background and pieces that can be drawn, compared and moved.
//
// A piece has an `id` that it keeps from state to state, a place, and `parts()` drawn around that.

import { svg } from "../dom.js";
import { category, css, heat, inkOn, mix } from "../theme.js";

const [EMPTY, WALL, OUTSIDE] = [".", "#", ""];
const GAP = 0.05;
const FACE_GAP = 0.22;
const ARROW = 0.35;
const WHITE = [255, 255, 255];
// The usual cube, in hues that stay apart, and each sticker bears its face's letter too.
const FACES = { U: null, D: 6, F: 2, B: 0, R: 5, L: 3 };

const box = (x, y, width, height, attributes, gap = GAP) =>
  svg("rect", {
    x: x + gap,
    y: y + gap,
    width: width - 2 * gap,
    height: height - 2 * gap,
    rx: 0.14,
    ...attributes,
  });

// Set large and scaled down, because a browser places type of a fraction of a pixel badly.
function label(text, x, y, colour, size = 0.42) {
  const fitted = Math.min(size, (size * 3) / Math.max(text.length, 1));
  const transform = `translate(${x} ${y}) scale(${fitted / 20})`;
  return svg(
    colour ? "text" : "text.quiet",
    { transform, "font-size": 20, fill: colour && inkOn(colour) },
    text,
  );
}

function* cellsOf(cells) {
  for (const [y, row] of cells.entries())
    for (const [x, name] of row.entries()) yield { x, y, name };
}

// Give repeated names ids of their own.
function numbered(items) {
  const seen = new Map();
  return items.map((item) => {
    seen.set(item.name, (seen.get(item.name) ?? 0) + 1);
    return { ...item, id: `${item.name} ${seen.get(item.name)}` };
  });
}

const isPiece = ({ name }) => ![EMPTY, WALL, OUTSIDE].includes(name);

function tray(cells, pieces) {
  const slots = () =>
    [...cellsOf(cells)]
      .filter(({ name }) => name !== OUTSIDE)
      .map(({ x, y, name }) => box(x, y, 1, 1, { class: name === WALL ? "solid" : "slot" }));
  return { width: cells[0].length, height: cells.length, background: slots, pieces };
}

function tiles({ cells }) {
  const all = numbered([...cellsOf(cells)].filter(isPiece));
  const names = all
    .map(({ name }) => name)
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return tray(
    cells,
    all.map((tile) => {
      const parts = () => {
        const colour = heat(
          0.1 + (0.85 * names.indexOf(tile.name)) / Math.max(names.length - 1, 1),
        );
        return [box(0, 0, 1, 1, { fill: css(colour) }), label(tile.name, 0.5, 0.5, colour)];
      };
      return { ...tile, parts };
    }),
  );
}

// Add an arrow where the hero must leave: at the right of its row, or at the middle of the bottom.
function withWayOut(layout, { cells, hero, wayOut }) {
  if (!wayOut) return layout;
  const { width, height, background } = layout;
  const isRight = wayOut === "right";
  const row = cells.findIndex((names) => names.includes(hero));
  const transform = isRight
    ? `translate(${width} ${row + 0.5})`
    : `translate(${width / 2} ${height}) rotate(90)`;
  const arrow = () => svg("path.way-out", { d: "M.05-.25.33 0 .05.25z", transform });
  const grown = isRight ? { width: width + ARROW } : { height: height + ARROW };
  return { ...layout, ...grown, background: () => [...background(), arrow()] };
}

function blocks({ cells, hero }) {
  const groups = new Map();
  for (const cell of [...cellsOf(cells)].filter(isPiece))
    groups.set(cell.name, [...(groups.get(cell.name) ?? []), cell]);
  return tray(
    cells,
    [...groups].map(([name, covered]) => {
      const [{ x, y }] = covered;
      const has = (cell, dx, dy) => cells[cell.y + dy]?.[cell.x + dx] === name;
      const parts = () => {
        const hue = category([0, 2, 4, 3][name.codePointAt(0) % 4]);
        const colour = name === hero ? category(5) : mix(hue, WHITE, 0.45);
        const fill = { fill: css(colour) };
        // Each cell reaches into its neighbours, so that a piece of any shape is one body.
        const body = covered.flatMap((cell) =>
          [
            [0, 0],
            [1, 0],
            [0, 1],
            [1, 1],
          ]
            .filter(([dx, dy]) => has(cell, dx, dy) && has(cell, dx, 0) && has(cell, 0, dy))
            .map(([dx, dy]) => box(cell.x - x, cell.y - y, 1 + dx, 1 + dy, fill)),
        );
        const far = covered.at(-1);
        const isBox = (far.x - x + 1) * (far.y - y + 1) === covered.length;
        const middle = isBox ? [(far.x - x + 1) / 2, (far.y - y + 1) / 2] : [0.5, 0.5];
        return [...body, label(name, ...middle, colour)];
      };
      return { id: name, name, x, y, parts };
    }),
  );
}

function stickers({ cells }) {
  const spaced = (at) => at + Math.floor(at / 2) * FACE_GAP;
  const pieces = [...cellsOf(cells)].filter(isPiece).map(({ x, y, name }) => {
    const colour = FACES[name] == null ? [222, 222, 216] : category(FACES[name]);
    const parts = () => [
      box(0, 0, 1, 1, { fill: css(colour) }, 0.03),
      label(name, 0.5, 0.5, colour, 0.36),
    ];
    return { id: `${x} ${y} ${name}`, name, x: spaced(x), y: spaced(y), parts };
  });
  const [width, height] = [cells[0].length, cells.length].map((side) => spaced(side) - FACE_GAP);
  return { width, height, background: () => [], pieces };
}

function stacks({ cells }) {
  const discs = numbered([...cellsOf(cells)].filter(isPiece));
  const largest = Math.max(1, ...discs.map(({ name }) => Number(name)));
  const [columns, rows] = [cells[0].length, cells.length];
  const span = Math.max(4, rows * (columns > 1 ? 0.9 : 1.6));
  const pegs = columns > 1 ? cells[0].map((_, at) => at) : [];
  const background = () => [
    ...pegs.map((at) => box((at + 0.5) * span - 0.15, 0, 0.3, rows + 0.8, { class: "slot" })),
    box(0, rows + 0.5, columns * span, 0.7, { class: "slot" }),
    ...pegs.map((at) =>
      label(String.fromCharCode(65 + at), (at + 0.5) * span, rows + 0.85, null, 0.36),
    ),
  ];
  const pieces = discs.map((disc) => {
    const share = Number(disc.name) / largest;
    const [width, colour] = [1 + share * (span - 1.3), heat(0.1 + 0.85 * share)];
    const parts = () => [
      box(-width / 2, 0, width, 1, { fill: css(colour), rx: 0.4 }),
      label(disc.name, 0, 0.5, colour),
    ];
    return { ...disc, x: (disc.x + 0.5) * span, y: disc.y + 0.5, parts };
  });
  return {
    width: columns * span,
    height: rows + 1.2,
    background,
    pieces,
    isFlipped: columns === 1,
  };
}

function banks({ people, carrier: [thing, side] }) {
  const isRiver = thing === "boat";
  const [rows, water] = [2, 4];
  const columns = Math.ceil(people.length / rows);
  const bank = columns + 0.6;
  const background = () => [
    box(bank - 0.3, 0, water + 0.6, 3.4, { class: "water" }),
    !isRiver && box(bank - 0.3, 1.3, water + 0.6, 0.8, { class: "slot" }),
    ...[0, bank + water].map((x) => box(x, 0, bank, 3.4, { class: "slot" })),
  ];
  const pieces = numbered(
    people.map(([name, far], at) => {
      const colour = category(name === "C" ? 1 : 0);
      const shape = box(0, 0, 1, 1, { fill: css(colour), rx: name === "C" ? 0.14 : 0.5 }, 0.08);
      const [x, y] = [0.3 + (at % columns) + far * (bank + water), 0.7 + Math.floor(at / columns)];
      return { name, x, y, parts: () => [shape, label(name, 0.5, 0.5, colour, 0.38)] };
    }),
  );
  const d = isRiver
    ? "M0 0h1.5l-.3.5H.3zM.75-.9l.55.8H.75z"
    : "M.75-.5c.1.3.35.4.35.7a.35.35 0 0 1-.7 0c0-.3.3-.4.35-.7z";
  const parts = () => [svg("path", { d, fill: css(category(5)) })];
  pieces.push({ id: thing, name: thing, x: bank + (side ? water - 1.65 : 0.15), y: 1.7, parts });
  return { width: 2 * bank + water, height: 3.4, background, pieces };
}

export const layOut = (board) =>
  withWayOut({ tiles, blocks, stickers, stacks, banks }[board.kind](board), board);
