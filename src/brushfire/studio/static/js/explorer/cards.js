// The explorer's lists: the next moves, the path so far, all solutions, and the layer sizes.

import { h, numeral, plural, setText, showOnly, whenChanged } from "../dom.js";
import { button, card, note, shownIf } from "../widgets.js";
import { costWords } from "./toolbar.js";

const MOST_LAYERS_SHOWN = 500;

// A card that shows only once there is a puzzle.
const puzzleCard = ({ channel }, ...parts) =>
  shownIf(channel, (state) => state.puzzle, card(...parts));

function distanceWords({ facts, cost }, distance) {
  if (typeof distance !== "number") return distance ?? "";
  if (cost != null) return `then ${costWords(facts, distance)}`;
  return distance ? `then ${numeral(distance)} to go` : "the goal";
}

// `preview(move, state)` may return a small picture of where the move leads.
export function nextMoves(explorer, preview = () => null) {
  const list = h("div.moves", { role: "group", "aria-label": "Next moves" });
  const fill = whenChanged((moves) => {
    const hadFocus = list.contains(document.activeElement);
    const choose = (move, choice) =>
      h(
        "button",
        { type: "button", onclick: () => explorer.move(choice) },
        preview(move, explorer.state),
        move.words,
        explorer.state.facts.hasGoal && h("span.distance", { "aria-hidden": "true" }),
      );
    list.replaceChildren(...(moves.length ? moves.map(choose) : [note("No move is possible.")]));
    if (hadFocus) list.firstChild.focus({ preventScroll: true });
  });
  const hint = whenChanged((hinted) => {
    for (const item of list.children) item.classList.toggle("hinted", item === hinted);
    if (!hinted) return;
    const [move, strip] = [hinted, list].map((each) => each.getBoundingClientRect());
    list.scrollLeft += move.left + move.width / 2 - (strip.left + strip.width / 2);
  });
  const measure = whenChanged((_moves, distances) =>
    list.querySelectorAll(".distance").forEach((label, choice) => {
      const words = distanceWords(explorer.state, distances[choice]);
      setText(label, words);
      label.classList.toggle("dead", distances[choice] === "dead end");
      label.parentNode.ariaDescription = words;
    }),
  );
  explorer.paintWith(({ moves, best, distances }) => {
    fill(moves);
    measure(moves, distances);
    hint(explorer.isHinting ? list.children[best] : null);
  });
  return list;
}

export function pathCard(explorer) {
  const list = h("ol.lines.path", { "aria-label": "Path" });
  const empty = note("No moves yet.");
  const fill = whenChanged((steps, path) => {
    const line = (words, index) =>
      h(
        "li",
        {},
        button(words, () => explorer.go(path.slice(0, index + 1))),
      );
    list.replaceChildren(...steps.map(line));
    list.scrollTop = list.scrollHeight;
    list.hidden = !(empty.hidden = steps.length > 0);
  });
  explorer.paintWith(({ steps, path }) => fill(steps, path));
  return puzzleCard(explorer, "Path", empty, list);
}

// A button that starts a search, and becomes the button that stops it. `list` has the results.
// It is offered while `isWanted(state)`, and searches with the `options()` of the moment.
export function searchControl(explorer, job, label, list, { isWanted, options }) {
  const start = button(label, () => explorer.search(job, options?.()), { once: true });
  const stop = button("Stop", () => explorer.channel.tell("stop", { job }), { once: true });
  const words = h("p.note.report", { role: "status" });
  explorer.paintWith((state) => {
    const report = state.jobs[job];
    const canStart = isWanted(state);
    const wanted = report?.status === "running" ? stop : canStart ? start : null;
    showOnly(wanted, [start, stop], wanted ?? list.querySelector("button") ?? list);
    setText(words, report ? [report.words, ...report.trace].join("\n") : "");
  });
  return [start, stop, words];
}

export function solutionsCard(explorer) {
  const summary = h("p");
  const list = h("ol.lines", { "aria-label": "Solutions" });
  const fill = whenChanged((solutions) => {
    const { listed = [], count = null } = solutions ?? {};
    const line = ({ path, length, cost }) => {
      const words =
        plural(length, "move") + (cost == null ? "" : `, ${costWords(explorer.state.facts, cost)}`);
      return h(
        "li",
        {},
        button(words, () => explorer.play(path), { symbol: "play", once: true }),
      );
    };
    list.replaceChildren(...listed.map(line));
    const total = `${count ?? `At least ${listed.length}`} solution${count === "1" ? "" : "s"}`;
    const isCut = count !== null && count !== numeral(listed.length);
    setText(
      summary,
      `${total} with no state repeated${isCut ? `. The first ${listed.length}:` : ""}`,
    );
    summary.hidden = !solutions;
    list.hidden = listed.length === 0;
  });
  explorer.paintWith(({ solutions }) => fill(solutions));
  const control = searchControl(explorer, "solutions", "List all solutions", list, {
    isWanted: ({ jobs }) => jobs.solutions?.status !== "done",
  });
  const element = card("Solutions", summary, list, ...control);
  return shownIf(explorer.channel, (state) => state.facts?.hasGoal, element);
}

export function layersCard(explorer) {
  const summary = h("p");
  const list = h("ol.layers", { "aria-label": "Layer sizes", tabindex: 0 });
  const fill = whenChanged((layers, isPartial) => {
    summary.hidden = list.hidden = !layers;
    if (!layers) return;
    const most = layers.reduce((a, b) => Math.max(a, b));
    const total = plural(
      layers.reduce((a, b) => a + b),
      "state",
    );
    const depth = plural(layers.length - 1, "move");
    setText(
      summary,
      isPartial
        ? `${total} within ${depth}, and more beyond`
        : `${total}, the farthest ${depth} away`,
    );
    const line = (size, depth) => {
      const bar = h("span.length", { style: { width: `${(size / most) * 100}%` } });
      return h("li", {}, h("span", {}, depth), h("span", {}, bar), h("span", {}, numeral(size)));
    };
    list.replaceChildren(...layers.slice(0, MOST_LAYERS_SHOWN).map(line));
  });
  explorer.paintWith(({ layers, hasMore }) => fill(layers, hasMore));
  const control = searchControl(explorer, "layers", "Count all the layers", list, {
    isWanted: (state) => state.hasMore,
  });
  return puzzleCard(explorer, "Layers", summary, list, ...control);
}
