// The Map view's two panes: one search with a queue and one with a stack, at the same turn.

import { numeral, plural, whenChanged } from "../dom.js";
import { drawCaption, drawPath } from "../marks.js";
import { cachedTable, drawCellLines, ground, Raster, table } from "../raster.js";
import { heat, rgb, theme } from "../theme.js";

const WAITING = 255;

export const lastTurn = ({ race }) => Math.max(...race.map(({ turns }) => turns));

const colours = cachedTable(() =>
  table((terrain, shade) => {
    if (shade === 0) return ground(Math.min(terrain, 1));
    return shade === WAITING ? rgb("human") : heat((shade - 1) / (WAITING - 2));
  }),
);

export function racePane(name, side) {
  const raster = new Raster();
  let shades;
  let waiting;

  const shadeUpTo = whenChanged((rows, size, turn, turns) => {
    [shades, waiting] = [new Uint8Array(size), 0];
    for (let at = 0; at < rows.length; at += 3) {
      const [cell, met, visited] = [rows[at], rows[at + 1], rows[at + 2]];
      if (visited <= turn) {
        shades[cell] = 1 + (visited / turns) * (WAITING - 2);
      } else if (met <= turn) {
        shades[cell] = WAITING;
        waiting += 1;
      }
    }
  });

  return (context, stage, state, share) => {
    const [, , height, width] = state.box;
    const { turns, path, isCut } = state.race[side];
    const turn = Math.min(Math.round(share * lastTurn(state)), turns);
    shadeUpTo(state[name.toLowerCase()], state.terrain.length, turn, turns);
    raster.fill(height, width, state.terrain, shades, colours(theme.name));
    raster.draw(context, stage);
    drawCellLines(context, stage);
    let outcome = `${numeral(waiting)} waiting`;
    if (turn === turns && path) {
      drawPath(
        context,
        stage,
        path.flatMap((cell) => [Math.floor(cell / width), cell % width]),
      );
      outcome = `a path of ${plural(path.length - 1, "step")}`;
    } else if (turn === turns && isCut) {
      outcome = "stopped at the limit";
    }
    drawCaption(context, stage, `${name}: ${numeral(turn)} visited, ${outcome}`);
  };
}
