// The Zombies view.

import { chart } from "../chart.js";
import { clamp, h } from "../dom.js";
import { checkField, numberField, selectField, setting } from "../fields.js";
import { sceneCard } from "../files.js";
import { FONT } from "../marks.js";
import { isLibrary, latest, player } from "../player.js";
import { cachedTable, drawCellLines, ground, Raster, table } from "../raster.js";
import { Stage } from "../stage.js";
import { heat, inkOn, mix, paint, rgb, theme } from "../theme.js";
import { Tools } from "../tools.js";
import { button, card, choices, figures, key, row, scale, shownIf } from "../widgets.js";

const SHAPES_FROM_SCALE = 5;
const COUNTS_FROM_SCALE = 10;
const RULE_SETS = {
  Classic: "Everybody moves once a tick, and nobody is harmed",
  Outbreak: "Slow, short-sighted humans turn when they are caught",
  Survival: "Humans shun dead ends, and die when they are caught",
};

// The overlay is paler than the Map view's, so that the agents stand out on it.
const colours = cachedTable((steps) =>
  table((terrain, shade) => {
    const colour = heat(clamp((shade - 1) / steps, 0, 1));
    return terrain && shade ? mix(colour, ground(terrain), 0.5) : ground(terrain);
  }),
);

const SHAPES = {
  round(context, x, y, reach) {
    context.moveTo(x + reach, y);
    context.arc(x, y, reach, 0, 2 * Math.PI);
  },
  square: (context, x, y, reach) =>
    context.rect(x - reach * 0.9, y - reach * 0.9, reach * 1.8, reach * 1.8),
  diamond(context, x, y, reach) {
    context.moveTo(x, y - reach * 1.3);
    for (const [dx, dy] of [
      [1, 0],
      [0, 1],
      [-1, 0],
      [0, -1],
    ])
      context.lineTo(x + dx * reach * 1.3, y + dy * reach * 1.3);
  },
  cell: (context, x, y, reach) =>
    context.rect(x - reach * 1.25, y - reach * 1.25, reach * 2.5, reach * 2.5),
};

const sizesByFrame = new WeakMap();

// `stacks` is flat: a cell with several agents, then how many.
function stackSizes({ stacks }) {
  if (!sizesByFrame.has(stacks)) {
    const pair = (_, at) => [stacks[2 * at], stacks[2 * at + 1]];
    sizesByFrame.set(stacks, new Map(Array.from({ length: stacks.length / 2 }, pair)));
  }
  return sizesByFrame.get(stacks);
}

function drawCrowd(context, { camera }, state, list, colour, shape) {
  const [width, stacked] = [state.box[3], []];
  const hasShapes = camera.scale >= SHAPES_FROM_SCALE;
  const side = Math.max(Math.round(camera.scale), colour === "human" ? 2 : 3);
  context.fillStyle = paint(colour);
  context.beginPath();
  for (const cell of state[list] ?? []) {
    const [x, y] = [camera.x((cell % width) + 0.5), camera.y(Math.floor(cell / width) + 0.5)];
    if (x < -side || y < -side || x > camera.width + side || y > camera.height + side) continue;
    if (hasShapes && list !== "exits" && stackSizes(state).has(cell)) stacked.push([cell, x, y]);
    if (hasShapes) SHAPES[shape](context, x, y, camera.scale * 0.4);
    else context.fillRect(Math.round(x - side / 2), Math.round(y - side / 2), side, side);
  }
  // A zombie's orange is lost on the pale end of a field, unless it is edged with something dark.
  const strokeStyle = paint(colour === "zombie" ? "wall" : "halo");
  Object.assign(context, { strokeStyle, lineWidth: 3 }).stroke();
  context.fill();
  // Several agents in a cell bear their number, or a dot where no number fits.
  const font = `700 ${Math.min(camera.scale * 0.66, 24)}px ${FONT}`;
  const fillStyle = inkOn(rgb(colour));
  Object.assign(context, { font, fillStyle, textAlign: "center", textBaseline: "middle" });
  for (const [cell, x, y] of stacked) {
    if (camera.scale < COUNTS_FROM_SCALE) context.fillRect(x - 1, y - 1, 2, 2);
    else context.fillText(stackSizes(state).get(cell), x, y + 1, camera.scale * 0.7);
  }
}

export function zombies(screen) {
  const { channel } = screen;
  const raster = new Raster();
  const tools = new Tools(screen, [
    ["wall", "Wall", "wall"],
    ["human", "Human", "round"],
    ["zombie", "Zombie", "square"],
    ["exit", "Exit", "exit", isLibrary],
    ["erase", "Erase", "erase"],
  ]);

  function draw(context, state) {
    const [, , height, width] = state.box;
    raster.fill(
      height,
      width,
      state.terrain,
      state.shade,
      colours(state.shadeSteps ?? 1, theme.name),
    );
    raster.draw(context, stage);
    drawCellLines(context, stage);
    drawCrowd(context, stage, state, "exits", "exit", "cell");
    drawCrowd(context, stage, state, "humans", "human", "round");
    drawCrowd(context, stage, state, "zombies", "zombie", "square");
    drawCrowd(context, stage, state, "both", "both", "diamond");
    if (state.trouble?.cell) {
      context.beginPath();
      SHAPES.round(
        context,
        ...stage.centre(...state.trouble.cell),
        Math.max(stage.camera.scale, 10),
      );
      Object.assign(context, { strokeStyle: paint("flame"), lineWidth: 3 }).stroke();
    }
  }

  const halves = [
    ["Humans flee", "flee", "f"],
    ["Zombies stalk", "stalk", "s"],
  ].map(([label, action, letter]) => {
    screen.shortcuts.set(letter, () => channel.tell(action));
    return button(label, () => channel.tell(action), { title: letter.toUpperCase() });
  });
  const controls = player(screen, { clearLabel: "Clear all", extras: halves });
  const grab = (spot) => tools.stroke(spot);
  const stage = new Stage(screen, "The chase", { tools: tools.elements, controls, draw, grab });

  const overlays = [
    [null, "None"],
    ["zombies", "From zombies"],
    ["humans", "To humans"],
  ];
  const legend = key(
    ["Human", "human", "round"],
    ["Zombie", "zombie"],
    ["Both", "both", "diamond"],
    ["Exit", "exit"],
  );
  shownIf(channel, isLibrary, legend.lastElementChild); // a learner's chase has no exits
  const populations = card(
    "Populations",
    figures(channel, {
      Humans: latest(1),
      Zombies: latest(2),
      Caught: (state) => state.caught,
      Escaped: (state) => (isLibrary(state) ? latest(3)(state) : undefined),
    }),
    chart(channel, "Humans, zombies and escapes over time", ["human", "zombie", "exit"]),
    legend,
    setting(channel, "overlay", selectField("Distance field", overlays)),
    scale(channel, (state) => state.range),
  );
  const any = { placeholder: "any distance" };
  const ruleSets = choices(
    "Sets of rules",
    Object.entries(RULE_SETS).map(([name, words]) => [name, name, null, words]),
    (value) => channel.tell("set", { name: "rules", value }),
  );
  channel.paintWith(({ settings }) => ruleSets.show(settings.rules));
  const rules = card(
    "Rules",
    ruleSets.element,
    setting(
      channel,
      "catch",
      selectField("When caught", [
        [null, "Nothing"],
        ["die", "Humans die"],
        ["turn", "Humans turn"],
      ]),
    ),
    setting(channel, "human_speed", numberField("Human speed")),
    setting(channel, "zombie_speed", numberField("Zombie speed", { help: "Moves in a tick." })),
    setting(channel, "human_sight", numberField("Human sight", any)),
    setting(channel, "zombie_sight", numberField("Zombie sight", any)),
    setting(channel, "seed", numberField("Seed")),
    setting(channel, "flee", checkField("Flee field", { help: "Humans shun dead ends." })),
    setting(channel, "terrain", checkField("Terrain costs", { help: "Rough ground is slow." })),
  );
  return {
    scene: stage.element,
    panel: [populations, shownIf(channel, isLibrary, rules), sceneCard(screen), crowdCard(channel)],
  };
}

function crowdCard(channel) {
  const wide = { layout: "wide" };
  const fields = { humans: numberField("Humans", wide), zombies: numberField("Zombies", wide) };
  fields.humans.write(200);
  fields.zombies.write(10);
  const scatter = async () => {
    const { error, field } = await channel.ask("scatter", {
      humans: fields.humans.read(),
      zombies: fields.zombies.read(),
    });
    for (const [name, each] of Object.entries(fields))
      each.complain(name === (field ?? "zombies") ? error : null);
  };
  const element = card(
    "A new crowd",
    row(button("Scatter", scatter)),
    h("div.abreast", {}, fields.humans.element, fields.zombies.element),
  );
  return shownIf(channel, isLibrary, element);
}
