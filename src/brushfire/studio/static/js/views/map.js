// The Map view.

import { h, numeral, setText, whenChanged } from "../dom.js";
import { checkField, numberField, selectField, setting } from "../fields.js";
import { sceneCard } from "../files.js";
import { drawGoal, drawSource, markRadius } from "../marks.js";
import { Stage } from "../stage.js";
import { css, sourceColour } from "../theme.js";
import { Timeline } from "../timeline.js";
import { sizeField, Tools } from "../tools.js";
import { button, card, choices, figures, note, scale, shownIf } from "../widgets.js";
import { describeFront, distance, fieldPane, length, SOURCE_COLOURS } from "./field.js";
import { lastTurn, racePane, raceTable } from "./race.js";

const IS_NARROW = matchMedia("(max-width: 860px)"); // then the panel is out of sight
const MIDDLE_PIXELS = 2;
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
  race: ["Race", "Two searches of this map, coloured in the order in which they expand cells."],
};

export function map(screen) {
  const { channel } = screen;
  const drawField = fieldPane(channel);
  const racePanes = [racePane(0), racePane(1)];
  const tools = new Tools(screen, [
    ["wall", "Wall", "wall"],
    ["cost", "Cost", "rough"],
    ["erase", "Erase", "erase"],
    ["source", "Source", "source"],
    ["goal", "Goal", "goal"],
  ]);
  const timeline = new Timeline(screen, (state, share) => {
    if (state.race) return `Turn ${numeral(Math.round(share * lastTurn(state)))}`;
    return describeFront(state, share);
  });

  // The kind of mark that is within reach, and its index. A tool that would remove the mark
  // reaches less far: its own only as far as it is drawn, and Erase only to its cell or its middle.
  function markAt(spot) {
    const { sources, goals } = channel.state;
    const { camera } = stage;
    const away = ([x, y]) => Math.hypot(x - camera.x(spot.point[1]), y - camera.y(spot.point[0]));
    const most = { erase: MIDDLE_PIXELS, source: markRadius(stage), goal: markRadius(stage) };
    const reach = Math.min(spot.reach * camera.scale, most[tools.name] ?? Infinity);
    const isNear = (cell) =>
      String(cell) === String(spot.cell) || away(stage.centre(...cell)) < reach;
    const found = { source: sources.findIndex(isNear), goal: goals.findIndex(isNear) };
    return Object.entries(found).find(([, index]) => index >= 0);
  }

  // Any tool drags a mark. Its own tool adds one, and that or Erase removes one that is only pressed.
  function grab(spot) {
    const held = markAt(spot);
    let [mark, index] = held ?? [tools.name, null];
    if (!["source", "goal"].includes(mark)) return tools.stroke(spot);
    let isPlaced = false;
    const place = (cell) => {
      channel.tell("place", { mark, index, cell, joins: isPlaced });
      isPlaced = true;
      index ??= -1;
    };
    if (!held) place(spot.cell);
    return {
      drag: ({ cell }) => place(cell),
      release: () => isPlaced || ![mark, "erase"].includes(tools.name) || place(null),
    };
  }

  function draw(context, state, pane) {
    if (state.race) racePanes[pane](context, stage, state, timeline.share);
    else drawField(context, stage, state, timeline.share);
    state.sources.forEach((cell, at) =>
      drawSource(
        context,
        stage,
        cell,
        state.nearest ? css(sourceColour(at % SOURCE_COLOURS)) : undefined,
      ),
    );
    for (const cell of state.goals) drawGoal(context, stage, cell);
  }

  const cost = setting(channel, "cost", sizeField("Cost", [2, 3, 4, 5, 6, 7, 8, 9]));
  const stage = new Stage(screen, "The map", {
    tools: [...tools.elements, shownIf(channel, () => tools.name === "cost", cost)],
    controls: timeline.element,
    panes: (state) => (state.race ? 2 : 1),
    draw,
    grab,
    isHandle: markAt,
    readout: (state) =>
      state.hover ? describeCell(state) : IS_NARROW.matches ? summary(state) : "",
  });
  const hover = whenChanged((code) => channel.ask("hover", { cell: JSON.parse(code) }));
  stage.onHover = (spot) => hover(JSON.stringify(spot?.cell ?? null));

  const options = Object.entries(MODES).map(([mode, [label]]) => [mode, label]);
  const modes = choices("Show", options, (value) => channel.tell("set", { name: "mode", value }));
  const [pricing, advice] = [note(), note()];
  channel.paintWith((state) => {
    modes.show(state.settings.mode);
    setText(pricing, describePricing(state));
    setText(advice, MODES[state.settings.mode][1]);
  });

  const show = card(
    "Show",
    modes.element,
    raceTable(channel),
    figures(channel, {
      "To the goal": (state) => (state.goal ? toTheGoal(state) : undefined),
      "At any angle": (state) => (state.route ? distance(state, state.routeCost) : undefined),
      Length: (state) => lengthBeside(state, state.goalLength),
      "Length at any angle": (state) => lengthBeside(state, state.routeLength),
      "Cells reached": (state) => state.reached ?? undefined,
    }),
    shownIf(channel, describePricing, pricing),
    advice,
    scale(channel, scaleEnds),
  );
  const corners = selectField("Cut corners", [
    ["strict", "Never"],
    ["one", "Past one wall"],
    ["free", "Always"],
  ]);
  const limit = numberField("Limit");
  const anyAngle = checkField("Any-angle route");
  channel.paintWith(({ settings, unit, hasAngles }) => {
    corners.input.disabled = ![8, 16].includes(settings.moves) && !settings.anyAngle;
    anyAngle.input.disabled = !hasAngles;
    limit.input.placeholder = unit ? `any, in ${unit}` : "any distance";
  });
  const insideMaze = setting(channel, "inside_maze", checkField("Stay in the maze"));
  const ofTheField = h(
    "div.group",
    {},
    setting(channel, "anyAngle", anyAngle),
    setting(channel, "toward", checkField("Walk to sources")),
    setting(channel, "limit", limit),
  );
  const rules = card(
    "Movement",
    setting(
      channel,
      "moves",
      selectField("Moves", [
        [4, "Four ways"],
        [8, "Eight ways"],
        [16, "Sixteen ways"],
        ["hex", "Hexagonal"],
        [KNIGHT, "A knight's"],
      ]),
    ),
    setting(channel, "corners", corners),
    setting(channel, "wrap", checkField("Wrap at edges")),
    shownIf(channel, (state) => !state.race, ofTheField),
    shownIf(channel, (state) => state.isInMaze, insideMaze),
  );
  const scene = sceneCard(
    screen,
    button("Clear", () => channel.tell("clear"), { title: "Remove walls and costs" }),
  );
  return { scene: stage.element, panel: [show, rules, scene] };
}

// Beside a route at any angle, the path is priced as that is.
const pathCost = (state) => state.costAsLegs ?? state.goalCost;

const toTheGoal = (state) => state.whyNot ?? distance(state, pathCost(state));

const differ = (one, other) => numeral(one) !== numeral(other);

// A length is given wherever the cost is not one.
const lengthBeside = (state, value) =>
  value != null && (state.isPriced || differ(state.goalLength, pathCost(state)))
    ? length(state, value)
    : undefined;

function summary(state) {
  if (!state.goal) return "";
  const walked = state.unit && lengthBeside(state, state.goalLength);
  return `To the goal: ${toTheGoal(state)}${walked ? `, length ${walked}` : ""}`;
}

function describePricing(state) {
  const { route, goalCost, isPriced, unit, lengthUnit } = state;
  return [
    isPriced && unit && `${unit} is the length in ${lengthUnit} times the cost of the ground.`,
    route &&
      differ(pathCost(state), goalCost) &&
      "Both ways are priced by their length within each cell. " +
        `By the map's own rules, the path costs ${distance(state, goalCost)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function scaleEnds(state) {
  if (state.nearest || !state.range) return null;
  if (state.settings.mode === "flee") return ["safest", "most danger"];
  return state.range.map((end) => distance(state, end));
}

const coordinate = ({ placeUnit }, value) =>
  placeUnit === "°" ? `${value.toFixed(5)}°` : `${numeral(value)} ${placeUnit}`.trim();

function describeCell(state) {
  const { cell, point, value, cost, whyNot, length: walked } = state.hover;
  const found =
    state.settings.mode === "flee"
      ? `danger ${numeral(value)}, where lower is safer`
      : state.isPriced && state.unit
        ? `${distance(state, value)} over ${length(state, walked)}`
        : `distance ${distance(state, value)}`;
  return [
    `(${cell.join(", ")})`,
    point && `x ${coordinate(state, point[0])}, y ${coordinate(state, point[1])}`,
    whyNot ?? found,
    cost !== 0 && cost !== 1 && `cost ${numeral(cost)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
