// The Balls view.

import { checkField, numberField, selectField, setting } from "../fields.js";
import { sceneCard } from "../files.js";
import { latest, player } from "../player.js";
import { Stage } from "../stage.js";
import { css, heat, paint } from "../theme.js";
import { Tools } from "../tools.js";
import { card, figures, note, scale } from "../widgets.js";

const HUES = 12;
const BUCKETS_FROM_PIXELS = 5;

// Twice the root mean square, which collisions do not change.
const fast = ({ speeds }) =>
  2 * Math.sqrt(speeds.reduce((sum, speed) => sum + speed ** 2, 0) / speeds.length || 0);

function drawBuckets(context, camera, { positions, bucketSize, box }) {
  const side = bucketSize * camera.scale;
  if (side < BUCKETS_FROM_PIXELS) return;
  const corner = (at) => Math.floor(positions[at] / bucketSize) * bucketSize;
  context.fillStyle = paint("accent", 0.16);
  for (let at = 0; at < positions.length; at += 2) {
    context.fillRect(camera.x(corner(at + 1)), camera.y(corner(at)), side, side);
  }
  const [top, left, bottom, right] = camera.window;
  context.fillStyle = paint("muted", 0.22);
  for (let row = Math.ceil(top / bucketSize) * bucketSize; row < bottom; row += bucketSize) {
    context.fillRect(camera.x(0), Math.round(camera.y(row)), box[3] * camera.scale, 1);
  }
  for (let col = Math.ceil(left / bucketSize) * bucketSize; col < right; col += bucketSize) {
    context.fillRect(Math.round(camera.x(col)), camera.y(0), 1, box[2] * camera.scale);
  }
}

function drawBalls(context, camera, state) {
  const { positions, speeds, settings } = state;
  const radius = Math.max(settings.radius * camera.scale, 1);
  const top = fast(state) || 1;
  const fills = Array.from({ length: HUES }, (_, hue) => css(heat(1 - hue / (HUES - 1))));
  Object.assign(context, { strokeStyle: paint("ink", 0.55), lineWidth: 1 });
  speeds.forEach((speed, ball) => {
    const [x, y] = [camera.x(positions[2 * ball + 1]), camera.y(positions[2 * ball])];
    context.fillStyle = fills[Math.min(Math.floor((speed / top) * HUES), HUES - 1)];
    if (radius < 2) return context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fill();
    if (radius > 4) context.stroke();
  });
}

export function balls(screen) {
  const { channel } = screen;
  const tools = new Tools(screen, [
    ["add", "Add balls", "round"],
    ["erase", "Erase", "erase"],
  ]);

  function draw(context, state) {
    const { camera } = stage;
    const box = new Path2D();
    box.rect(camera.x(0), camera.y(0), state.box[3] * camera.scale, state.box[2] * camera.scale);
    Object.assign(context, { fillStyle: paint("floor") }).fill(box);
    context.save();
    context.clip(box);
    if (state.settings.buckets) drawBuckets(context, camera, state);
    context.restore();
    drawBalls(context, camera, state);
    Object.assign(context, { strokeStyle: paint("muted"), lineWidth: 1.5 }).stroke(box);
  }

  // A drag leaves a trail of balls that do not overlap.
  function grab(spot) {
    if (tools.name === "pan") return null;
    const tool = tools.name;
    let last = null;
    const drag = ({ point }) => {
      const { box, bucketSize } = channel.state;
      const isInside = point.every((at, axis) => at >= 0 && at <= box[axis + 2]);
      const away = last ? Math.hypot(point[0] - last[0], point[1] - last[1]) : Infinity;
      if (!isInside || (tool === "add" && away < bucketSize)) return;
      channel.tell("paint", { tool, point, joins: last !== null });
      last = point;
    };
    drag(spot);
    return { drag };
  }
  const stage = new Stage(screen, "The box", {
    tools: tools.elements,
    controls: player(screen),
    draw,
    grab,
  });

  const tests = card(
    "Tests to find touching pairs",
    figures(channel, {
      "By buckets": (state) => state.tests.buckets,
      "By all pairs": (state) => state.tests["all-pairs"],
    }),
    note(
      "A ball can touch only those in its own bucket and the eight around it. Both methods find the same collisions.",
    ),
    setting(
      channel,
      "method",
      selectField("Method", [
        ["buckets", "Buckets"],
        ["all-pairs", "All pairs"],
      ]),
    ),
    setting(channel, "buckets", checkField("Show buckets")),
  );
  const box = card(
    "The box",
    figures(channel, { Tick: latest(0), Collisions: (state) => state.collisions }),
    scale(channel, () => ["fast", "still"]),
    setting(channel, "count", numberField("Balls")),
    setting(channel, "radius", numberField("Radius")),
  );
  return {
    scene: stage.element,
    panel: [tests, box, sceneCard(screen)],
  };
}
