// A canvas that zooms and pans, in one pane or two side by side, and hands presses to a view.
//
// A view gives the `tools` that go above it and the `controls` below, `draw(context, state, pane)`,
// and `grab(spot)`. That returns null to let the press pan, or { drag(spot), release() }. A spot has
// the `cell`, the exact `point`, and a finger's `reach` in cells. The state gives the world's `box`,
// and an `epoch` that changes when a new scene opens. `isHandle(spot)` may say what can be dragged,
// and `readout(state)` what to write in the corner.

import { Camera } from "./camera.js";
import { clamp, h, setText, whenChanged } from "./dom.js";
import { followKeyboard, followPointer } from "./gestures.js";
import { hexagonAt, shiftOf } from "./hexagons.js";
import { tabStore } from "./storage.js";
import { paint } from "./theme.js";
import { undoButtons } from "./undo.js";
import { iconButton } from "./widgets.js";

const REACH_PIXELS = 12;
const CAPTION_PIXELS = 22;
const ZOOM_STEP = 1.5;
const HELP = "Arrow keys move a cursor, Enter uses the tool there, and Shift with an arrow drags.";

export class Stage {
  camera = new Camera();
  cursor = null;
  onHover = () => {};
  #channel;
  #view;
  #grip = null;
  #lastCell = null;
  #size = [0, 0];
  #panes = [[0, 0]];
  #readout = h("output.readout");

  constructor(screen, label, view) {
    this.#channel = screen.channel;
    this.#view = view;
    const described = { role: "application", "aria-label": label, "aria-description": HELP };
    this.canvas = h("canvas", { tabindex: 0, ...described });
    const zooms = [
      ["minus", "Zoom out", "-", () => this.camera.zoom(1 / ZOOM_STEP)],
      ["plus", "Zoom in", "+=", () => this.camera.zoom(ZOOM_STEP)],
      ["fit", "Fit", "0", () => this.fit()],
    ].map(([symbol, title, keys, change]) => {
      const act = () => {
        if (this.camera.box) change();
        this.moved();
      };
      for (const name of keys) screen.shortcuts.set(name, act);
      return iconButton(symbol, title, act);
    });
    const undo = undoButtons(screen, {
      undo: () => this.isPressed || screen.channel.tell("undo"),
      redo: () => this.isPressed || screen.channel.tell("redo"),
      can: ({ canUndo, canRedo }) => [canUndo, canRedo],
    });
    const bar = h("div.bar.tools", {}, ...view.tools, h("div.row.zoom", {}, undo, zooms));
    const frame = h("div.stage", {}, this.canvas, this.#readout);
    this.element = h("section.card.fill", {}, bar, frame, view.controls);
    followPointer(this);
    followKeyboard(this);
    new ResizeObserver(([{ contentRect }]) => {
      this.#size = [contentRect.width, contentRect.height];
      this.moved();
    }).observe(frame);
    addEventListener("pagehide", () => this.#keep());
    this.#channel.paintWith((state) => this.#paint(state));
  }

  get isPressed() {
    return this.#grip !== null;
  }

  moved() {
    this.#channel.repaint();
  }

  fit() {
    const { box, isOpen } = this.#channel.state;
    this.camera.aim(box, !isOpen);
  }

  // The middle of a cell, in pixels.
  centre(row, col) {
    const shift = this.camera.isHex ? shiftOf(row) : 0;
    return [this.camera.x(col + 0.5 + shift), this.camera.y(row + 0.5)];
  }

  // A canvas position, measured within the pane that `anchor` is in.
  inPane(at, anchor = at) {
    const [x, y] = this.#panes.findLast(([x, y]) => anchor[0] >= x && anchor[1] >= y) ?? [0, 0];
    return [at[0] - x, at[1] - y];
  }

  spotAt(at, anchor) {
    const point = this.camera.world(...this.inPane(at, anchor));
    const cell = this.camera.isHex ? hexagonAt(point) : point.map(Math.floor);
    return { point, cell, reach: REACH_PIXELS / this.camera.scale };
  }

  within(cell) {
    const { box, isBounded } = this.camera;
    return isBounded
      ? cell.map((at, axis) => clamp(at, box[axis], Math.ceil(box[axis + 2]) - 1))
      : cell;
  }

  press(spot) {
    this.release();
    this.#grip = this.#isOn(spot) ? this.#view.grab(spot) : null;
    this.#lastCell = String(spot.cell);
    if (this.#grip) this.onHover(null);
    return this.isPressed;
  }

  drag(spot) {
    if (!this.#grip) return;
    const cell = this.within(spot.cell);
    if (String(cell) !== this.#lastCell) this.#grip.drag?.({ ...spot, cell });
    this.#lastCell = String(cell);
  }

  release() {
    if (!this.#grip) return;
    this.#grip.release?.();
    this.#grip = null;
    this.moved();
  }

  hover(spot) {
    if (!this.camera.box) return;
    const over = spot && this.#isOn(spot) ? spot : null;
    this.canvas.classList.toggle("handle", Boolean(over && this.#view.isHandle?.(over)));
    this.onHover(over);
  }

  #isOn({ cell }) {
    return Boolean(this.camera.box) && String(this.within(cell)) === String(cell);
  }

  // A new scene is fitted, but one that was only reloaded is shown as it was left.
  #follow = whenChanged((epoch) => {
    this.fit();
    const kept = tabStore.get(`camera ${this.#channel.view}`);
    if (kept?.epoch === epoch) Object.assign(this.camera, kept.view);
  });

  #keep() {
    const { top, left, scale, isFitted } = this.camera;
    const view = isFitted ? {} : { top, left, scale, isFitted };
    tabStore.set(`camera ${this.#channel.view}`, { epoch: this.#channel.state.epoch, view });
  }

  #split(count, [top, left, bottom, right]) {
    const [width, height] = this.#size;
    const fill = (across, down) => Math.min(across / (right - left), down / (bottom - top));
    const isStacked = fill(width, height / count) > fill(width / count, height);
    const pane = isStacked ? [width, height / count] : [width / count, height];
    this.#panes = Array.from({ length: count }, (_, at) =>
      isStacked ? [0, at * pane[1]] : [at * pane[0], 0],
    );
    this.canvas.parentElement.classList.toggle("split", count > 1);
    this.camera.headroom = count > 1 ? CAPTION_PIXELS : 0;
    this.camera.resize(...pane);
  }

  #paint(state) {
    if (!this.#size[0] || !state.box) return;
    setText(this.#readout, this.#view.readout?.(state) ?? state.ending ?? "");
    this.camera.isHex = state.settings.moves === "hex";
    this.#split(this.#view.panes?.(state) ?? 1, state.box);
    this.#follow(state.epoch);
    Object.assign(
      this.camera,
      { isBounded: !state.isOpen },
      state.isOpen ? {} : { box: state.box },
    );
    const { canvas, camera } = this;
    const [width, height] = this.#size.map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d", { alpha: false }); // so the page need not blend it
    Object.assign(context, { fillStyle: paint("well") }).fillRect(0, 0, width, height);
    this.#panes.forEach(([x, y], pane) => {
      context.save();
      context.scale(devicePixelRatio, devicePixelRatio);
      context.translate(x, y);
      context.beginPath();
      context.rect(0, 0, camera.width, camera.height);
      context.clip();
      this.#view.draw(context, state, pane);
      if (this.cursor) this.#drawCursor(context);
      context.restore();
    });
    canvas.dataset.camera = [camera.top, camera.left, camera.scale, camera.rowScale];
  }

  #drawCursor(context) {
    const [x, y] = this.centre(...this.cursor);
    const side = Math.max(this.camera.scale, 10);
    for (const [colour, width] of [
      ["card", 5],
      ["ink", 2],
    ]) {
      Object.assign(context, { strokeStyle: paint(colour), lineWidth: width });
      context.strokeRect(x - side / 2, y - side / 2, side, side);
    }
  }
}
