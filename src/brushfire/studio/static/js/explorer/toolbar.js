// The buttons above a puzzle, and the line that says how it stands.

import { h, numeral, plural, setText, showOnly } from "../dom.js";
import { undoButtons } from "../undo.js";
import { button } from "../widgets.js";

export function toolbar(explorer) {
  const { screen, form, addresses } = explorer;
  const restart = button("Restart", () => explorer.go([]), { symbol: "restart", title: "R" });
  const hint = button("Hint", () => explorer.want("hint"), { symbol: "hint", title: "H" });
  const main = (label, act, symbol) =>
    button(label, act, { symbol, primary: true, title: "S", once: true });
  const solveLabel = h("span", {}, "Solve from here");
  const solve = main(solveLabel, () => explorer.want("solve"), "play");
  const stop = main("Stop", () => explorer.stop(), "pause");
  const undo = undoButtons(screen, {
    undo: () => explorer.undo(),
    redo: () => explorer.redo(),
    can: () => [form.isRefused || addresses.canUndo, addresses.canRedo],
  });
  const status = h("p.status", { role: "status" });
  screen.shortcuts
    .set("u", () => explorer.undo())
    .set("r", () => restart.click())
    .set("h", () => hint.click())
    .set("s", () => (stop.hidden ? solve : stop).click());

  explorer.paintWith((state) => {
    // While a puzzle is being typed, Solve and Hint are for that one, whatever the board shows.
    const { isChanging, isRefused } = form;
    const isSolvable = !isRefused && state.facts.hasGoal && !state.impossible;
    const canReplay = isSolvable && state.isGoal && state.path.length > 0 && !isChanging;
    restart.disabled = isRefused || state.path.length === 0;
    hint.disabled = !(isChanging || (isSolvable && !state.isGoal));
    solve.disabled = hint.disabled && !canReplay;
    setText(solveLabel, canReplay ? "Replay" : "Solve from here");
    const isRunning = explorer.isPlaying || state.jobs.solve?.status === "running";
    showOnly(isRunning ? stop : solve, [solve, stop]);
    const hasFailed = (state.jobs.solve ?? state.jobs.glance)?.status === "failed";
    const isBad = isRefused || state.impossible || (hasFailed && !state.isGoal);
    status.dataset.mood = isBad ? "bad" : state.isGoal ? "good" : "";
    setText(status, isRefused ? "Mend the puzzle, or Undo" : outlook(state));
  });
  stop.hidden = true;
  for (const each of [restart, hint, solve]) each.disabled = true;
  return h("div.bar.spread", {}, h("div.row", {}, solve, stop, hint, restart, undo), status);
}

export const costWords = ({ costUnit }, cost) =>
  costUnit ? plural(cost, costUnit) : `cost ${numeral(cost)}`;

function outlook({ made: count, isGoal, left, isBest, cost, costLeft, impossible, jobs, facts }) {
  const moves = plural(count, "move");
  const priced = (amount) => (amount == null ? "" : `, ${costWords(facts, amount)}`);
  if (isGoal) return `Solved in ${moves}${priced(cost)}`;
  if (impossible) return `No solution: ${impossible}`;
  const made = `${moves} made${count ? priced(cost) : ""}`;
  if (left != null) {
    const ahead = `${numeral(left)} to go${priced(costLeft)}`;
    return `${made} · ${ahead}${isBest ? "" : ", by this method"}`;
  }
  const failed = jobs.glance?.status === "failed" ? jobs.glance : null;
  const words = jobs.solve?.status === "running" ? jobs.solve.words || "Searching…" : null;
  const report = jobs.solve ?? failed;
  if (report) return words ?? [report.words, ...report.trace].join("\n");
  return facts.hasGoal ? made : `${made} · there is no goal`;
}
