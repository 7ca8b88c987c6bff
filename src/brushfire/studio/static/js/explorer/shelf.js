// The jugs themselves. Press one and then another to pour; with a tap, the tap and drain likewise.

import { h, setText, svg, whenChanged } from "../dom.js";
import { note } from "../widgets.js";

const TAP = "tap";
const DRAIN = "drain";
const MOST_TICKS = 24;

export function shelf(explorer) {
  const vessels = h("div.vessels");
  const stream = svg("path");
  const advice = note();
  const element = h(
    "div.shelf",
    {},
    vessels,
    svg("svg.stream", { "aria-hidden": "true" }, stream),
    advice,
  );
  let parts = new Map();
  let held = null;
  let last = null;

  const ends = (move) => [move.source ?? TAP, move.target ?? DRAIN];
  const choiceOf = (from, to) =>
    explorer.state.moves.findIndex((move) => String(ends(move)) === String([from, to]));
  const canGive = (from) => explorer.state.moves.some((move) => ends(move)[0] === from);

  function press(part) {
    const choice = choiceOf(held, part);
    held = choice < 0 && part !== held && canGive(part) ? part : null;
    if (choice >= 0) explorer.move(choice);
    explorer.channel.repaint();
  }

  const build = whenChanged(({ capacities, goal, tap }) => {
    const largest = Math.max(...capacities.map(([size]) => size));
    parts = new Map(capacities.map((size, at) => [at, jug(size, goal[at], largest)]));
    if (tap) parts = new Map([[TAP, fixture("Tap")], ...parts, [DRAIN, fixture("Drain")]]);
    for (const [name, part] of parts) part.element.addEventListener("click", () => press(name));
    vessels.replaceChildren(...[...parts.values()].map((part) => part.element));
  });

  // An arc of liquid from one vessel's mouth down into another, drawn and then drained along itself.
  function pour(move) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const origin = element.getBoundingClientRect();
    const [from, to] = ends(move).map((name) => parts.get(name).mouth.getBoundingClientRect());
    const x1 = (to.left > from.left ? from.right - 4 : from.left + 4) - origin.left;
    const x2 = to.left + to.width / 2 - origin.left;
    const [y1, y2] = [from.top - origin.top, to.top - origin.top];
    const crest = Math.min(y1, y2) - 34;
    stream.setAttribute(
      "d",
      `M${x1} ${y1}C${(x1 + x2) / 2} ${crest} ${x2} ${crest} ${x2} ${y2}v${to.height - 8}`,
    );
    const length = stream.getTotalLength();
    const dashes = { strokeDasharray: `${length} ${2 * length}`, opacity: 1 };
    const stops = [length, 0, 0, -length].map((offset) => ({
      ...dashes,
      strokeDashoffset: offset,
    }));
    stream.animate(stops, 700);
  }

  const arrive = whenChanged((path, facts) => {
    const isOneOn = last?.facts === facts && String(path.slice(0, -1)) === String(last.path);
    if (isOneOn && path.length > last.path.length) pour(last.moves[path.at(-1)]);
    held = null;
  });

  explorer.paintWith((state) => {
    const { facts, board, moves, best } = state;
    build(facts);
    arrive(state.path, facts);
    last = state;
    const hinted = explorer.isHinting && best != null ? ends(moves[best]) : [];
    for (const [name, part] of parts) {
      part.fill?.(board[name]);
      part.element.ariaPressed = String(name === held);
      part.element.classList.toggle("open", held !== null && choiceOf(held, name) >= 0);
      part.element.classList.toggle("hinted", hinted.includes(name));
    }
    const idle =
      held === null
        ? "Press a jug, then the one to pour it into."
        : "Now press where it should go.";
    setText(advice, hinted.length ? `Hint: ${moves[best].words}.` : idle);
  });
  return element;
}

function jug([size, sizeText], goal, largest) {
  const liquid = h("span.liquid");
  const amount = h("strong");
  const tickCount = Number.isInteger(size) && largest <= MOST_TICKS ? size - 1 : 0;
  const at = (level) => ({ style: { bottom: `${(level / size) * 100}%` } });
  const ticks = Array.from({ length: tickCount }, (_, level) => h("span.tick", at(level + 1)));
  const mark = goal && goal[0] <= size && h("span.mark", at(goal[0]));
  const height = `${Math.max(size / largest, 0.08) * 100}%`;
  const mouth = h("span.glass", { style: { height } }, liquid, ticks, mark);
  const wanted = h("small", {}, goal ? `goal ${goal[1]}` : "any");
  const caption = h("span", {}, amount, ` / ${sizeText}`);
  const element = h(
    "button.vessel",
    { type: "button" },
    h("span.stand", {}, mouth),
    caption,
    wanted,
  );
  const fill = ([level, text]) => {
    liquid.style.height = `${(level / size) * 100}%`;
    setText(amount, text);
    element.ariaLabel = `${sizeText}-jug, holding ${text}`;
    element.classList.toggle("met", goal?.[1] === text);
  };
  return { element, mouth, fill };
}

function fixture(name) {
  const d =
    name === "Tap"
      ? "M4 20h20a12 12 0 0 1 12 12v6M18 20V10M10 10h16"
      : "M4 22h36M8 22l10 14h8l10-14M22 36v6";
  const mouth = svg(
    "svg.fixture",
    { viewBox: "0 0 44 44", "aria-hidden": "true" },
    svg("path", { d }),
  );
  const stand = h(name === "Tap" ? "span.stand.high" : "span.stand", {}, mouth);
  const element = h(
    "button.vessel.narrow",
    { type: "button", "aria-label": name },
    stand,
    h("span", {}, h("strong", {}, "\u200b"), name),
    h("small", {}, "\u200b"),
  );
  return { element, mouth };
}
