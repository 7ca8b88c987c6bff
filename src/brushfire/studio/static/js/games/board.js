// A game's board, and its moves with their values: on the board, and in a list.

import { h, numeral, svg, whenChanged } from "../dom.js";
import { note } from "../widgets.js";
import { verb, worthSign, worthWords } from "./words.js";

const SHAPES = {
  X: "M5 5l6 6M11 5l-6 6",
  O: "M8 4.6a3.4 3.4 0 1 0 0 6.8 3.4 3.4 0 0 0 0-6.8z",
};
const ARROWS = { "-1,0": "↑", "1,0": "↓", "0,-1": "←", "0,1": "→", "0,0": "•" };
const PIECES = { X: "cross", O: "nought", H: "human", "*": "caught" }; // any other is zombies

const hasValue = (move) => move.value !== undefined;
const area = ([row, col]) => `${row + 1} / ${col + 1}`;

function moveButton(match, move, ...children) {
  const worth = hasValue(move) ? `: ${worthWords(move)}${move.best ? ", a best move" : ""}` : "";
  const attributes = {
    type: "button",
    "aria-label": move.words + worth,
    title: move.words + worth,
    "data-worth": hasValue(move) && verb(move.value),
    "data-best": move.best,
    onclick: () => match.move(move.choice),
  };
  return h("button.move", attributes, ...children);
}

// Fill `element` anew for each position. The keyboard's focus stays in it, at the same place.
function keepFilled(match, element, children) {
  const buttons = () => [...element.querySelectorAll("button")];
  const fill = whenChanged(() => {
    const hadFocus = element.contains(document.activeElement);
    const place = Math.max(buttons().indexOf(document.activeElement), 0);
    element.replaceChildren(...children(match.state));
    if (hadFocus) (buttons()[place] ?? buttons().at(-1) ?? element).focus({ preventScroll: true });
  });
  match.paintWith(({ facts, board, moves, last }) => {
    fill(facts, board, moves, last);
    for (const each of buttons()) each.ariaDisabled = String(match.isStudiosTurn);
  });
  return element;
}

export function moveList(match) {
  const list = h("div.game-moves", { role: "group", "aria-label": "Next moves", tabindex: -1 });
  const line = (move) =>
    moveButton(
      match,
      move,
      h("span.words", {}, move.words),
      hasValue(move) && h("span.worth", {}, move.best && "★ ", worthWords(move)),
    );
  return keepFilled(match, list, ({ moves, moveCount, end }) => [
    ...moves.map(line),
    end ? note("The game is over.") : "",
    moveCount > moves.length ? note(`These are ${moves.length} of ${numeral(moveCount)}.`) : "",
  ]);
}

export function gameBoard(match) {
  const table = h("div.game-table", { role: "group", "aria-label": "The board", tabindex: -1 });
  return keepFilled(match, table, ({ board }) => {
    table.dataset.kind = board.kind;
    return [board.kind === "cells" ? grid(match) : h("pre.picture", {}, board.text)];
  });
}

function grid(match) {
  const { facts, board, moves, last } = match.state;
  const cell = (mark, place) => {
    const isLast = String(place) === String(last?.to);
    const attributes = { style: { gridArea: area(place) }, "data-mark": mark, "data-last": isLast };
    return h("div.cell", attributes, piece(mark, place));
  };
  // Two zombies may step into one cell, which they then share out.
  const offer = (sharing) => {
    const [{ to }] = sharing;
    const gridArea = facts.name === "connect-four" ? `1 / ${to[1] + 1} / -1` : area(to);
    const buttons = sharing.map((move) => moveButton(match, move, badge(move)));
    return h("div.offer", { style: { gridArea } }, buttons);
  };
  const element = h(
    "div.game-board",
    { "data-game": facts.name },
    board.cells.flatMap((marks, row) => marks.map((mark, col) => cell(mark, [row, col]))),
    [...Map.groupBy(moves, ({ to }) => String(to)).values()].map(offer),
  );
  element.style.setProperty("--rows", board.cells.length);
  element.style.setProperty("--columns", board.cells[0].length);
  return element;
}

function piece(mark, [row, col]) {
  if (mark === "." || mark === "#") return null;
  const kind = PIECES[mark] ?? "zombie";
  const label = { role: "img", "aria-label": `${kind} at (${row}, ${col})` };
  const shape =
    SHAPES[mark] && svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: SHAPES[mark] }));
  return h(`span.stone.${kind}`, label, shape ?? mark);
}

function badge(move) {
  const { from, to, best } = move;
  const arrow = from ? ARROWS[[to[0] - from[0], to[1] - from[1]]] : "";
  if (!hasValue(move)) return arrow && h("span.worth", {}, arrow);
  const forms = [h("span.long", {}, worthWords(move)), h("span.short", {}, worthSign(move))];
  return h("span.worth", {}, best && "★", arrow, forms);
}
