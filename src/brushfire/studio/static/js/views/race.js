// The Map view's race: two searches in two panes, at the same turn.

import { h, numeral, setText, whenChanged } from "../dom.js";
import { selectField, setting } from "../fields.js";
import { drawCaption, drawCosts, drawPath } from "../marks.js";
import { cachedTable, drawCellLines, ground, Raster, table } from "../raster.js";
import { heat, rgb, theme } from "../theme.js";
import { key, shownIf } from "../widgets.js";
import { distance, length } from "./field.js";

const WAITING = 255;
const SIDES = ["first", "second"];
const RACERS = {
  breadth: "Breadth-first",
  depth: "Depth-first",
  dijkstra: "Dijkstra",
  greedy: "Greedy",
  astar: "A*",
};

export const lastTurn = ({ race }) => Math.max(...race.map(({ expanded }) => expanded));

const nameOf = (state, side) => RACERS[state.settings[SIDES[side]]];

function outcome(state, side) {
  const { cost, isCut } = state.race[side];
  if (cost !== null) return distance(state, cost);
  return isCut ? "stopped at the limit" : state.goals.length ? "no way" : "no goal";
}

const colours = cachedTable(() =>
  table((terrain, shade) => {
    if (shade === 0) return ground(terrain);
    return shade === WAITING ? rgb("human") : heat((shade - 1) / (WAITING - 2));
  }),
);

export function racePane(side) {
  const raster = new Raster();
  let shades;
  let waiting;

  const shadeUpTo = whenChanged((rows, size, turn, turns) => {
    [shades, waiting] = [new Uint8Array(size), 0];
    for (let at = 0; at < rows.length; at += 3) {
      const [cell, met, expanded] = [rows[at], rows[at + 1], rows[at + 2]];
      if (expanded <= turn) {
        shades[cell] = 1 + (expanded / turns) * (WAITING - 2);
      } else if (met <= turn) {
        shades[cell] = WAITING;
        waiting += 1;
      }
    }
  });

  return (context, stage, state, share) => {
    const [, , height, width] = state.box;
    const { expanded, path } = state.race[side];
    const turn = Math.min(Math.round(share * lastTurn(state)), expanded);
    shadeUpTo(state[`lane${side}`], state.terrain.length, turn, expanded);
    raster.fill(height, width, state.terrain, shades, colours(theme.name));
    raster.draw(context, stage);
    drawCellLines(context, stage);
    drawCosts(context, stage, state);
    let news = turn < expanded ? `${numeral(waiting)} waiting` : outcome(state, side);
    if (turn === expanded && path) {
      const cells = path.flatMap((cell) => [Math.floor(cell / width), cell % width]);
      drawPath(context, stage, cells, { wrap: state.settings.wrap });
      if (!state.unit) news = `cost ${news}`;
    }
    drawCaption(context, stage, `${nameOf(state, side)}:`, `${numeral(turn)} expanded, ${news}`);
  };
}

// For each side, its method and its figures.
export function raceTable(channel) {
  const column = (name, side) => {
    const label = side ? "Against" : "Race";
    const method = selectField(label, Object.entries(RACERS), { layout: "wide" });
    const [cost, walked, expanded] = ["Cost", "Length", "Expanded"].map((figure) =>
      h("dd", { "data-figure": `${figure}, ${name}` }),
    );
    channel.paintWith((state) => {
      if (!state.race) return;
      setText(cost, outcome(state, side));
      setText(walked, state.race[side].path ? length(state, state.race[side].length) : "–");
      setText(expanded, numeral(state.race[side].expanded));
    });
    const figures = h(
      "dl.figures",
      {},
      h("div", {}, h("dt", {}, "Cost found"), cost),
      shownIf(channel, (state) => state.isPriced, h("div", {}, h("dt", {}, "Length"), walked)),
      h("div", {}, h("dt", {}, "Cells expanded"), expanded),
    );
    return h("div.lane", {}, setting(channel, name, method), figures);
  };
  const legend = key(["Met, and waiting to be expanded", "human"]);
  const element = h("div.race", {}, h("div.abreast", {}, SIDES.map(column)), legend);
  return shownIf(channel, (state) => state.race, element);
}
