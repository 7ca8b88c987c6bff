// The Map view.

import { numeral, setText, whenChanged } from "../dom.js";
import { checkField, numberField, selectField, setting, sliderField } from "../fields.js";
import { sceneCard } from "../files.js";
import { drawArrows, drawCosts, drawGoal, drawNumbers, drawPath, drawSource } from "../marks.js";
import { cachedTable, drawCellLines, ground, Raster, table } from "../raster.js";
import { Stage } from "../stage.js";
import { category, css, heat, mix, rgb, theme } from "../theme.js";
import { Timeline } from "../timeline.js";
import { Tools } from "../tools.js";
import { button, card, choices, figures, key, note, scale, shownIf } from "../widgets.js";
import { lastTurn, racePane } from "./race.js";

const LEVELS = 255;
const ARROW_PIXELS = 15;
const NUMBER_PIXELS = 22;
const HATCH_PIXELS = 6;
const KNIGHT = [
  [-2, -1],
  [-2, 1],
  [-1, -2],
  [-1, 2],
  [1, -2],
  [1, 2],
  [2, -1],
  [2, 1],
];
const MODES = {
  distances: [
    "Distances",
    "Distance from the dot. Drag it or the star; hover for a path; zoom for numbers.",
  ],
  flow: ["Flow", "Each arrow is the next step towards the nearest source."],
  nearest: [
    "Nearest",
    "Each cell has the colour of its nearest source. Add some with the Source tool.",
  ],
  flee: ["Flee", "Walk down this field to escape the sources. It prefers a way out to a dead end."],
  race: [
    "Queue and stack",
    "The same four-way search, costs aside, coloured in the order of its visits.",
  ],
};

// The colour of a cell at a time, or null where the wavefront has not come.
function flooded(shade, share, bands) {
  const level = bands ? ((shade - 1) % bands) / (bands - 1) : (shade - 1) / (LEVELS - 1);
  if (shade === 0 || level > share) return null;
  if (!bands) return heat(level);
  return mix(category(Math.floor((shade - 1) / bands)), rgb("floor"), 0.1 + 0.62 * level);
}

// The same as it is drawn: the front is picked out, and dear ground is darker.
function shown(terrain, shade, share, bands, frontWidth) {
  const colour = terrain && flooded(shade, share, bands);
  if (!colour) return null;
  if (share < 1 && !bands && flooded(shade, share - frontWidth) === null) return rgb("human");
  return mix(colour, [40, 28, 16], Math.min((terrain - 1) * 0.05, 0.25));
}

const colours = cachedTable((...wave) =>
  table((terrain, shade) => shown(terrain, shade, ...wave) ?? ground(terrain)),
);

export function map(screen) {
  const { channel } = screen;
  const raster = new Raster();
  const racePanes = [racePane("Queue", 0), racePane("Stack", 1)];
  const tools = new Tools(screen, [
    ["wall", "Wall", "wall"],
    ["cost", "Cost", "rough"],
    ["source", "Source", "source"],
    ["goal", "Goal", "goal"],
  ]);
  const timeline = new Timeline(screen, (state, share) => {
    if (state.race) return `Turn ${numeral(Math.round(share * lastTurn(state)))}`;
    const [low, high] = state.range ?? [0, 0];
    return `Up to ${numeral(Math.floor((low + share * (high - low)) * 10) / 10)}`;
  });

  // The kind of mark that is within reach, and its index.
  function markAt(spot) {
    const { sources, goals } = channel.state;
    const isNear = (cell) =>
      String(cell) === String(spot.cell) ||
      Math.hypot(cell[0] + 0.5 - spot.point[0], cell[1] + 0.5 - spot.point[1]) < spot.reach;
    const found = { source: sources.findIndex(isNear), goal: goals.findIndex(isNear) };
    return Object.entries(found).find(([, index]) => index >= 0);
  }

  // Any tool drags a mark. The mark's own tool adds one, and removes one that is pressed and let go.
  function grab(spot) {
    const held = markAt(spot);
    let [mark, index] = held ?? [tools.name, null];
    if (!["source", "goal"].includes(mark)) return tools.stroke(spot);
    let isPlaced = false;
    const place = (cell) => {
      isPlaced = true;
      channel.tell("place", { mark, index, cell });
      index ??= -1;
    };
    if (!held) place(spot.cell);
    return {
      drag: ({ cell }) => place(cell),
      release: () => isPlaced || tools.name !== mark || place(null),
    };
  }

  const look = whenChanged((code) => channel.ask("look", JSON.parse(code)));

  function drawField(context, state) {
    const { scale: pixels, window } = stage.camera;
    const [, , height, width] = state.box;
    const hasArrows = ["flow", "flee"].includes(state.settings.mode);
    const stride = hasArrows ? Math.ceil(ARROW_PIXELS / pixels) : 1;
    const aligned = window.map((edge, side) => (side < 2 ? edge - (edge % stride) : edge));
    look(
      JSON.stringify({ window: hasArrows || pixels >= NUMBER_PIXELS ? aligned : null, stride }),
      channel.hello?.session,
    );

    const frontWidth = Math.max(1 / (state.range?.[1] - state.range?.[0] || 1), 2 / LEVELS);
    const wave = [timeline.share, state.bands, timeline.share < 1 ? frontWidth : 0];
    raster.fill(height, width, state.terrain, state.shade, colours(...wave, theme.name));
    raster.draw(context, stage);
    drawCellLines(context, stage);
    if (pixels >= HATCH_PIXELS) drawCosts(context, stage, state);
    const colourAt = (row, col) =>
      shown(state.terrain[row * width + col], state.shade[row * width + col], ...wave);
    if (state.arrows) drawArrows(context, stage, state, colourAt);
    else if (state.numbers && pixels >= NUMBER_PIXELS) drawNumbers(context, stage, state, colourAt);
    if (state.hoverPath) drawPath(context, stage, state.hoverPath, { isFaint: true });
    if (state.path && (timeline.share === 1 || colourAt(...state.goals[0])))
      drawPath(context, stage, state.path);
  }

  function draw(context, state, pane) {
    if (state.race) racePanes[pane](context, stage, state, timeline.share);
    else drawField(context, state);
    state.sources.forEach((cell, at) =>
      drawSource(context, stage, cell, state.bands ? css(category(at)) : undefined),
    );
    for (const cell of state.goals) drawGoal(context, stage, cell);
  }

  const cost = setting(
    channel,
    "cost",
    sliderField("Cost", [2, 3, 4, 5, 6, 7, 8, 9], { layout: "inline" }),
  );
  const stage = new Stage(screen, "The map", {
    tools: [...tools.elements, shownIf(channel, () => tools.name === "cost", cost)],
    controls: timeline.element,
    panes: (state) => (state.race ? 2 : 1),
    draw,
    grab,
    isHandle: markAt,
  });
  const hover = whenChanged((code) => channel.ask("hover", { cell: JSON.parse(code) }));
  stage.onHover = (spot) => hover(JSON.stringify(spot?.cell ?? null));

  const options = Object.entries(MODES).map(([mode, [label]]) => [mode, label]);
  const modes = choices("Show", options, (value) => channel.tell("set", { name: "mode", value }));
  const advice = note();
  channel.paintWith((state) => {
    modes.show(state.settings.mode);
    setText(advice, MODES[state.settings.mode][1]);
    stage.say(state.hover ? describe(state.hover, state.settings.mode) : "");
  });

  const show = card(
    "Show",
    modes.element,
    advice,
    scale(channel, (state) => (state.bands ? null : state.range)),
    shownIf(channel, (state) => state.race, key(["Waiting in the queue or stack", "human"])),
    figures(channel, {
      "To the goal": (state) =>
        state.race || !state.goals.length ? undefined : (state.goalCost ?? "no way"),
      "Cells reached": (state) => state.reached ?? undefined,
      "Steps by queue": ({ race }) => steps(race?.[0]),
      "Steps by stack": ({ race }) => steps(race?.[1]),
    }),
  );
  const corners = selectField("Cut corners", [
    ["strict", "Never"],
    ["one", "Past one wall"],
    ["free", "Always"],
  ]);
  channel.paintWith(({ settings }) => (corners.input.disabled = settings.moves !== 8));
  const rules = card(
    "Movement",
    setting(
      channel,
      "moves",
      selectField("Moves", [
        [4, "Four ways"],
        [8, "Eight ways"],
        ["hex", "Hexagonal"],
        [KNIGHT, "A knight's"],
      ]),
    ),
    setting(channel, "corners", corners),
    setting(channel, "limit", numberField("Limit", { placeholder: "any distance" })),
    setting(channel, "wrap", checkField("Wrap at edges")),
    setting(channel, "toward", checkField("Walk to sources")),
  );
  const scene = sceneCard(
    screen,
    button("Clear", () => channel.tell("clear"), { title: "Remove walls and costs" }),
  );
  shownIf(channel, (state) => !state.race, rules); // the race has rules of its own
  return { scene: stage.element, panel: [show, rules, scene] };
}

const steps = (side) => side && (side.path ? side.path.length - 1 : "–");

function describe({ cell, value, cost }, mode) {
  const found =
    value === null
      ? "not reached"
      : `${mode === "flee" ? "flee value" : "distance"} ${numeral(value)}`;
  const ground = cost === 1 ? "" : ` · cost ${numeral(cost)}`;
  return `(${cell.join(", ")}) · ${cost === 0 ? "wall" : found + ground}`;
}
