// The Life view.

import { chart } from "../chart.js";
import { clamp, whenChanged } from "../dom.js";
import { selectField, setting, textField } from "../fields.js";
import { saveButton, sceneCard } from "../files.js";
import { isLibrary, latest, player } from "../player.js";
import { cachedTable, drawCellLines, Raster, table } from "../raster.js";
import { Stage } from "../stage.js";
import { paint, rgb, theme } from "../theme.js";
import { Tools } from "../tools.js";
import { card, figures, shownIf } from "../widgets.js";

const MARGIN = 32; // pixels of the picture beyond what is in sight, so that a short pan needs no more
const SPECK = 1 / 8; // of the pane

const colours = cachedTable(() => table((isAlive) => rgb(isAlive ? "human" : "floor"), 1));

// The pixels that the board covers: [x, y, width, height]. A side of 0 has no end.
function boardInSight(camera, [top, left, height, width]) {
  const [x, across] = width ? [camera.x(left), width * camera.scale] : [0, camera.width];
  const [y, down] = height ? [camera.y(top), height * camera.scale] : [0, camera.height];
  return [x, y, across, down];
}

// Whether the picture has a live cell within the camera's window.
function isAnyInSight(camera, { alive, window: [top, left, rows, cols, stride] }) {
  const [first, from, last, to] = camera.window.map((edge, side) => {
    const inner = edge + (side < 2 ? 1 : -1); // the outermost cells may be all but hidden
    return clamp(Math.floor((inner - [top, left][side % 2]) / stride), 0, [rows, cols][side % 2]);
  });
  for (let row = first; row < last; row++) {
    if (alive.subarray(row * cols + from, row * cols + to).includes(1)) return true;
  }
  return false;
}

// Whether the camera is so far out that the pattern, with the room around it, is a mere speck.
const isSpeck = (camera, { box: [top, left, bottom, right] }) =>
  Math.max((bottom - top) / camera.height, (right - left) / camera.width) * camera.scale < SPECK;

export function life(screen) {
  const { channel } = screen;
  const raster = new Raster();
  const tools = new Tools(screen, [
    ["draw", "Draw", "pen"],
    ["erase", "Erase", "erase"],
  ]);
  const look = whenChanged((code) => channel.tell("look", JSON.parse(code)));

  // Restart, and its Undo, may put the cells far from where the camera has followed them.
  let couldRestart = null;
  function keepInSight(state) {
    const hasJumped = couldRestart === !state.canRestart;
    couldRestart = state.canRestart;
    if (!hasJumped || !state.alive || !latest(1)(state)) return;
    if (isSpeck(stage.camera, state) || !isAnyInSight(stage.camera, state)) stage.fit();
  }

  function draw(context, state) {
    const { camera } = stage;
    if (!state.isLearner) {
      keepInSight(state);
      const stride = 2 ** Math.max(Math.ceil(Math.log2(1 / camera.scale)), 0);
      const block = stride * MARGIN;
      const window = camera.window.map(
        (edge, side) => (Math.floor(edge / block) + (side < 2 ? 0 : 1)) * block,
      );
      look(JSON.stringify({ window, stride }), channel.hello);
    }
    const board = new Path2D();
    board.rect(...boardInSight(camera, state.board ?? [0, 0, 0, 0]));
    Object.assign(context, { fillStyle: paint("floor") }).fill(board);
    context.save();
    context.clip(board);
    if (state.alive) {
      const [top, left, rows, cols, stride] = state.window;
      raster.fill(rows, cols, state.alive, null, colours(theme.name));
      raster.draw(context, stage, [top, left], stride);
    }
    drawCellLines(context, stage);
    context.restore();
  }
  const stage = new Stage(screen, "The board", {
    tools: tools.elements,
    controls: player(screen),
    draw,
    grab: (spot) => tools.stroke(spot),
  });

  const population = card(
    "Population",
    figures(channel, { Generation: latest(0), Alive: latest(1) }),
    chart(channel, "Live cells over time", ["human"]),
  );
  const rules = card(
    "Rules",
    setting(channel, "rule", textField("Birth and survival")),
    setting(
      channel,
      "edges",
      selectField("Edges", [
        ["open", "None"],
        ["dead", "Dead"],
        ["wrap", "Wrapped"],
      ]),
    ),
  );
  const scene = sceneCard(screen, saveButton(channel, "Save RLE", "rle", "pattern.rle"));
  return {
    scene: stage.element,
    panel: [population, shownIf(channel, isLibrary, rules), scene],
  };
}
