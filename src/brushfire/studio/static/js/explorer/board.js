// A puzzle's board. Pieces glide to their places, and one that a move takes alone can be pressed
// or dragged.

import { h, setText, svg, whenChanged } from "../dom.js";
import { layOut } from "./pieces.js";

const MOST_PREVIEWED_CELLS = 2500;
const DRAG_FROM_PIXELS = 8;
const LARGEST_CELL_PIXELS = 110;

const moveTo = (element, { x, y }) => (element.style.transform = `translate(${x}px, ${y}px)`);

function drawn(piece, tag = "g.piece", attributes = {}) {
  const element = svg(tag, attributes, piece.parts());
  moveTo(element, piece);
  return element;
}

const canvasFor = ({ width, height }, ...children) =>
  svg("svg.board", { viewBox: `0 0 ${width} ${height}` }, ...children);

// A small picture of where a move leads.
export function preview({ board }, { moves, facts }) {
  if (board.kind === "text")
    return board.text.length < 400 && facts.hasPicture
      ? h("pre", { "aria-hidden": "true" }, board.text)
      : null;
  if ((board.cells ?? board.people).flat().length * moves.length > MOST_PREVIEWED_CELLS)
    return null;
  const layout = layOut(board);
  const picture = canvasFor(
    layout,
    layout.background(),
    layout.pieces.map((piece) => drawn(piece)),
  );
  picture.ariaHidden = "true";
  return picture;
}

// For each piece that can be pressed, the moves that it offers and where each would put it.
function offers(layout, moves) {
  const places = new Map(layout.pieces.map((piece) => [piece.id, piece]));
  const found = new Map();
  moves.forEach(({ board }, choice) => {
    const { pieces } = layOut(board);
    const shifted = pieces.filter(
      ({ id, x, y }) => places.get(id)?.x !== x || places.get(id).y !== y,
    );
    const [piece, ...others] = layout.isFlipped ? pieces.slice(0, 1) : shifted;
    if (piece && !others.length)
      found.set(piece.id, [...(found.get(piece.id) ?? []), { choice, piece }]);
  });
  return found;
}

export function board(explorer) {
  const element = h("div.table");
  const text = h("pre.picture");
  const [layer, ghosts] = [svg("g"), svg("g")];
  let shown = new Map();
  let offered = new Map();
  let wasDragged = false;

  function press(id) {
    const options = offered.get(id) ?? [];
    const wasHeld = shown.get(id).classList.contains("held");
    for (const [other, piece] of shown)
      piece.classList.toggle("held", other === id && !wasHeld && options.length > 1);
    if (options.length === 1) return explorer.move(options[0].choice);
    const ghost = ({ choice, piece }) =>
      drawn(piece, "g.ghost", { onclick: () => explorer.move(choice) });
    // The nearest lies on top, so that the far end of each stays in sight.
    ghosts.replaceChildren(...(wasHeld ? [] : options.map(ghost).reverse()));
  }

  // A piece that is let go takes the nearest of its places, which may be the one it came from.
  function drag(id, down) {
    const [shape, options] = [shown.get(id), offered.get(id)];
    wasDragged = false;
    if (!options || down.button !== 0) return;
    const home = layOut(explorer.state.board).pieces.find((piece) => piece.id === id);
    const pixels = layer.getScreenCTM().a;
    const ending = new AbortController();
    const on = (name, act) => shape.addEventListener(name, act, { signal: ending.signal });
    let at = home;
    shape.setPointerCapture(down.pointerId);
    on("pointermove", ({ clientX, clientY }) => {
      const [across, below] = [clientX - down.clientX, clientY - down.clientY];
      wasDragged ||= Math.hypot(across, below) > DRAG_FROM_PIXELS;
      if (!wasDragged || offered.get(id) !== options) return;
      shape.classList.add("dragged");
      moveTo(shape, (at = { x: home.x + across / pixels, y: home.y + below / pixels }));
    });
    const drop = ({ type }) => {
      ending.abort();
      shape.classList.remove("dragged");
      if (offered.get(id) !== options) return; // the board has moved on
      const away = ({ piece }) => Math.hypot(piece.x - at.x, piece.y - at.y);
      const places = [{ piece: home }, ...(type === "pointerup" ? options : [])];
      const { piece, choice } = places.reduce((a, b) => (away(b) < away(a) ? b : a));
      moveTo(shape, piece);
      if (piece !== home) explorer.move(choice);
    };
    on("pointerup", drop);
    on("pointercancel", drop);
  }

  // A finger on a piece drags it, not the page. Shapes in an SVG ignore `touch-action`.
  const holdPage = (event) => event.target.closest(".movable") && event.preventDefault();
  element.addEventListener("touchmove", holdPage, { passive: false });

  const setUp = whenChanged((_facts, kind) => {
    shown = new Map();
    layer.replaceChildren();
    if (kind === "text") return element.replaceChildren(text);
    const layout = layOut(explorer.state.board);
    const picture = canvasFor(layout, layout.background(), ghosts, layer);
    picture.style.maxWidth = `${layout.width * LARGEST_CELL_PIXELS}px`;
    Object.assign(picture, { role: "img", ariaLabel: "The board" });
    element.replaceChildren(picture);
  });

  const update = whenChanged((facts, state, moves) => {
    text.classList.toggle("plain", !facts.hasPicture);
    if (state.kind === "text") return setText(text, state.text);
    const layout = layOut(state);
    const before = shown;
    offered = offers(layout, moves);
    shown = new Map();
    ghosts.replaceChildren();
    for (const piece of layout.pieces) {
      const attributes = {
        "data-piece": piece.name,
        onpointerdown: (event) => drag(piece.id, event),
        onclick: () => wasDragged || press(piece.id),
      };
      const shape = before.get(piece.id) ?? layer.appendChild(drawn(piece, "g.piece", attributes));
      moveTo(shape, piece);
      shape.classList.remove("held");
      shape.classList.toggle("movable", offered.has(piece.id));
      shown.set(piece.id, shape);
    }
    for (const [id, shape] of before) if (!shown.has(id)) shape.remove();
  });

  explorer.paintWith(({ facts, board, moves, best }) => {
    setUp(facts, board.kind);
    update(facts, board, moves);
    for (const [id, shape] of shown) {
      const isBest = offered.get(id)?.some(({ choice }) => choice === best) ?? false;
      shape.classList.toggle("hinted", explorer.isHinting && isBest);
    }
  });
  return element;
}
