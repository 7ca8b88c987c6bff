// A map as a picture of one pixel a cell, coloured through a table.
//
// Each cell has a byte of terrain (0 a wall, 1 to 9 its cost) and may have a shade. The table has a
// packed colour for each pair of the two.

import { whenChanged } from "./dom.js";
import { honeycomb, rowOutline, shiftOf } from "./hexagons.js";
import { mix, paint, rgb } from "./theme.js";

const TERRAINS = 10;
const HEXAGONS_FROM_SCALE = 5;
const LINES_FROM_SCALE = 9;

const pack = ([r, g, b]) => (255 << 24) | (b << 16) | (g << 8) | r; // little-endian RGBA

export function ground(terrain) {
  if (terrain === 0) return rgb("wall");
  return terrain === 1 ? rgb("floor") : mix(rgb("floor"), rgb("rough"), 0.15 + terrain / 12);
}

// Make a table from `colour(terrain, shade)`.
export function table(colour, shades = 256) {
  const colours = new Uint32Array(TERRAINS * shades);
  for (let shade = 0; shade < shades; shade++) {
    for (let terrain = 0; terrain < TERRAINS; terrain++) {
      colours[shade * TERRAINS + terrain] = pack(colour(terrain, shade));
    }
  }
  return colours;
}

// Returns a function that makes its table again only when its arguments change.
export function cachedTable(make) {
  let colours;
  const update = whenChanged((...args) => (colours = make(...args)));
  return (...args) => {
    update(...args);
    return colours;
  };
}

// Which of `side` cells lies under the middle of each of `count` pixels.
const samples = (count, side) =>
  new Int32Array(count).map((_, at) => Math.floor(((at + 0.5) * side) / count));

export class Raster {
  #canvas = document.createElement("canvas");
  #image = null;
  #cells = [];

  fill(height, width, terrain, shade, colours) {
    this.#cells = [height, width, terrain, shade, colours];
  }

  colourAt(row, col) {
    const [, width, terrain, shade, colours] = this.#cells;
    const packed = colours[shade[row * width + col] * TERRAINS + terrain[row * width + col]];
    return [packed & 255, (packed >> 8) & 255, (packed >> 16) & 255];
  }

  #colour = whenChanged((rows, cols, height, width, terrain, shade, colours) => {
    if (this.#image?.width !== cols || this.#image.height !== rows) {
      Object.assign(this.#canvas, { width: cols, height: rows });
      this.#image = new ImageData(cols, rows);
    }
    const pixels = new Uint32Array(this.#image.data.buffer);
    const [down, across] = [samples(rows, height), samples(cols, width)];
    for (let row = 0; row < rows; row++) {
      const [firstPixel, firstCell] = [row * cols, down[row] * width];
      for (let col = 0; col < cols; col++) {
        const cell = firstCell + across[col];
        pixels[firstPixel + col] = colours[(shade ? shade[cell] * TERRAINS : 0) + terrain[cell]];
      }
    }
    this.#canvas.getContext("2d", { alpha: false }).putImageData(this.#image, 0, 0);
  });

  // Draw with the first pixel at a cell, and `stride` cells to a pixel.
  draw(context, stage, [top, left] = [0, 0], stride = 1) {
    const { camera } = stage;
    const [height, width] = this.#cells;
    const size = camera.scale * stride;
    const extent = [width * size, height * camera.rowScale * stride];
    // Without a graphics card, smoothing takes longer than all else, so a drag goes without.
    context.imageSmoothingEnabled = size * devicePixelRatio < 1.5 && !stage.isPressed;
    if (stage.isPressed && size * devicePixelRatio < 1) {
      // Then a pixel shows one cell, so only those cells are coloured, and nothing is scaled.
      const inPixels = (length) => Math.round(length * devicePixelRatio);
      const [cols, rows] = extent.map((length) => inPixels(length) || 1);
      const place = [inPixels(camera.x(left)), inPixels(camera.y(top)), cols, rows];
      this.#colour(rows, cols, ...this.#cells);
      context.drawImage(this.#canvas, ...place.map((pixels) => pixels / devicePixelRatio));
      return;
    }
    this.#colour(height, width, ...this.#cells);
    if (!camera.isHex || size < HEXAGONS_FROM_SCALE) {
      context.drawImage(this.#canvas, camera.x(left), camera.y(top), ...extent);
      return;
    }
    // A row of hexagons is a row of stripes, cut to its outline. It is drawn twice, so that the
    // background does not show through the soft edges that it shares with the rows beside it.
    const [first, , last] = camera.window;
    for (let row = first; row < last; row++) {
      const place = [camera.x(shiftOf(row)), camera.y(row - 1), extent[0], 3 * camera.rowScale];
      context.save();
      context.clip(rowOutline(camera, row));
      for (const _ of [1, 2]) context.drawImage(this.#canvas, 0, row, width, 1, ...place);
      context.restore();
    }
  }
}

export function drawCellLines(context, { camera }) {
  if (camera.scale < LINES_FROM_SCALE) return;
  const colour = paint("ink", 0.08);
  Object.assign(context, { fillStyle: colour, strokeStyle: colour, lineWidth: 1 });
  if (camera.isHex) return context.stroke(honeycomb(camera));
  const [top, left, bottom, right] = camera.window;
  const [x, y] = [camera.x(left), camera.y(top)];
  for (let row = top; row <= bottom; row++)
    context.fillRect(x, Math.round(camera.y(row)), camera.x(right) - x, 1);
  for (let col = left; col <= right; col++)
    context.fillRect(Math.round(camera.x(col)), y, 1, camera.y(bottom) - y);
}
