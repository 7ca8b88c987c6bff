// Which part of the world a pane shows. World units are cells: x is the column and y the row.

import { clamp } from "./dom.js";
import { OVERHANG, ROW_HEIGHT } from "./hexagons.js";

const MARGIN = 12;
const MOST_SCALE = 96;
const LEAST_OPEN_SCALE = 1 / 4096;

export class Camera {
  width = 1;
  height = 1;
  scale = 1; // pixels to a column
  left = 0;
  top = 0;
  isFitted = true;
  isHex = false;
  headroom = 0; // pixels that a fitted world leaves free above it

  // Pixels to a row.
  get rowScale() {
    return this.isHex ? this.scale * ROW_HEIGHT : this.scale;
  }

  // `box` is [top, left, bottom, right]. A world that is not bounded goes on beyond it.
  aim(box, isBounded) {
    Object.assign(this, { box, isBounded });
    this.fit();
  }

  resize(width, height) {
    this.left -= (width - this.width) / 2 / this.scale;
    this.top -= (height - this.height) / 2 / this.rowScale;
    Object.assign(this, { width, height });
    if (this.isFitted && this.box) this.fit();
  }

  fit() {
    const [top, left, bottom, right] = this.#extent();
    this.scale = this.#fitting();
    this.left = (left + right - this.width / this.scale) / 2;
    this.top = (top + bottom - (this.height + this.headroom) / this.rowScale) / 2;
    this.isFitted = true;
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.scale;
    const least = Math.min(this.#fitting() / 2, this.isBounded ? Infinity : LEAST_OPEN_SCALE);
    this.scale = clamp(before * factor, least, MOST_SCALE);
    this.pan((x * (before - this.scale)) / before, (y * (before - this.scale)) / before);
  }

  pan(dx, dy) {
    this.left -= dx / this.scale;
    this.top -= dy / this.rowScale;
    this.isFitted = false;
    if (!this.isBounded) return;
    const [top, left, bottom, right] = this.box;
    const [across, down] = [this.width / this.scale / 2, this.height / this.rowScale / 2];
    this.left = clamp(this.left, left - across, right - across);
    this.top = clamp(this.top, top - down, bottom - down);
  }

  // Pan as little as will bring a cell into sight.
  reveal([row, col]) {
    const shift = (at, size) => clamp(at, this.scale, Math.max(size - this.scale, 0)) - at;
    const [dx, dy] = [shift(this.x(col + 0.5), this.width), shift(this.y(row + 0.5), this.height)];
    if (!this.isFitted || !this.isBounded) this.pan(dx, dy);
  }

  x(col) {
    return (col - this.left) * this.scale;
  }

  y(row) {
    return (row - this.top) * this.rowScale;
  }

  world(x, y) {
    return [this.top + y / this.rowScale, this.left + x / this.scale];
  }

  // The whole cells in sight, as a box. Hexagons reach in from one cell further out.
  get window() {
    const more = Number(this.isHex);
    const far = this.world(this.width, this.height).map((at) => Math.ceil(at) + more);
    const seen = [Math.floor(this.top) - more, Math.floor(this.left) - more, ...far];
    if (!this.isBounded) return seen;
    return seen.map((edge, side) => clamp(edge, this.box[side % 2], this.box[2 + (side % 2)]));
  }

  #extent() {
    const [top, left, bottom, right] = this.box;
    return this.isHex ? [top - OVERHANG, left, bottom + OVERHANG, right + 0.5] : this.box;
  }

  #fitting() {
    const [top, left, bottom, right] = this.#extent();
    const room = (size) => Math.max(size - 2 * MARGIN, 1);
    const rows = (bottom - top) * (this.rowScale / this.scale);
    return Math.min(
      room(this.width) / (right - left),
      room(this.height - this.headroom) / rows,
      MOST_SCALE,
    );
  }
}
