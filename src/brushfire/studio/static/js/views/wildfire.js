// The Wildfire view.

import { chart } from "../chart.js";
import { numberField, selectField, setting } from "../fields.js";
import { sceneCard } from "../files.js";
import { isLibrary, latest, player } from "../player.js";
import { cachedTable, drawCellLines, Raster, table } from "../raster.js";
import { Stage } from "../stage.js";
import { mix, rgb, theme } from "../theme.js";
import { Tools } from "../tools.js";
import { card, figures, key, shownIf } from "../widgets.js";

const [BURNING, COLD] = [1, 24]; // as in wildfire.py
const WINDS = [
  [[0, 0], "None"],
  [[0, 1], "To the east"],
  [[0, -1], "To the west"],
  [[-1, 0], "To the north"],
  [[1, 0], "To the south"],
  [[0, 4], "Gale to the east"],
  [[0, -4], "Gale to the west"],
];

const colours = cachedTable(() =>
  table((terrain, shade) => {
    if (terrain === 0) return rgb("bare");
    if (shade === 0) return mix(rgb("fuel"), rgb("thicket"), Math.min((terrain - 1) / 5, 1));
    return shade === BURNING
      ? rgb("flame")
      : mix(rgb("ember"), rgb("ash"), Math.min(shade / COLD, 1));
  }),
);

export function wildfire(screen) {
  const { channel } = screen;
  const raster = new Raster();
  const tools = new Tools(screen, [
    ["ignite", "Ignite", "flame"],
    ["cut", "Cut", "cut", isLibrary],
    ["plant", "Plant", "tree", isLibrary],
  ]);

  function draw(context, state) {
    raster.fill(state.box[2], state.box[3], state.terrain, state.shade, colours(theme.name));
    raster.draw(context, stage);
    drawCellLines(context, stage);
  }
  const stage = new Stage(screen, "The forest", {
    tools: tools.elements,
    controls: player(screen),
    draw,
    grab: (spot) => tools.stroke(spot),
  });

  const legend = key(
    ["Boundary", "flame"],
    ["Burnt", "ash"],
    ["Fuel", "fuel"],
    ["Slow fuel", "thicket"],
    ["Bare", "bare"],
  );
  // A learner's forest is all plain fuel.
  for (const entry of [...legend.children].slice(3)) shownIf(channel, isLibrary, entry);
  const fire = card(
    "The fire",
    figures(channel, { Tick: latest(0), Burning: latest(1), Burnt: (state) => state.burnt }),
    chart(channel, "Burning cells over time", ["flame"]),
    legend,
  );
  const rules = card(
    "Spread",
    setting(
      channel,
      "neighbours",
      selectField("Neighbours", [
        [4, "Four"],
        [8, "Eight"],
      ]),
    ),
    setting(channel, "wind", selectField("Wind", WINDS)),
    setting(channel, "chance", numberField("Chance, 0 to 1")),
    setting(channel, "seed", numberField("Seed")),
  );
  return {
    scene: stage.element,
    panel: [fire, shownIf(channel, isLibrary, rules), sceneCard(screen)],
  };
}
