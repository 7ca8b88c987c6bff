// The Puzzles view's cards on searching: the method, the check of properties, and the compiler.

import { h, numeral, plural, setText, whenChanged } from "../dom.js";
import { checkField, selectField } from "../fields.js";
import { button, card, figures, note, row, shownIf } from "../widgets.js";
import { searchControl } from "./cards.js";

const LIST = new Intl.ListFormat("en-GB");

export function methodCard(explorer) {
  const { channel } = explorer;
  const method = selectField("Method", []);
  const advice = note();
  method.input.addEventListener("change", () => explorer.choose(method.read()));
  const list = whenChanged((methods) => {
    const option = ({ name, label, isOffered }) =>
      h("option", { value: JSON.stringify(name), disabled: !isOffered }, label);
    method.input.replaceChildren(...methods.map(option));
  });
  explorer.paintWith((state) => {
    list(state.methods);
    if (!channel.isBusy || !channel.isOnline) method.write(state.method);
    setText(
      advice,
      state.facts.hasHeuristic ? "" : "It has no heuristic, which some methods need.",
    );
  });
  const shown = figures(channel, {
    Estimate: ({ facts, estimate }) => (facts?.hasHeuristic ? estimate : undefined),
    "To go": ({ left, costLeft }) => costLeft ?? left ?? null,
    Expanded: ({ found, left }) => (left == null ? null : found?.expanded),
  });
  const element = card("Search", method.element, shown, advice);
  return shownIf(channel, (state) => state.facts?.hasGoal, element);
}

export function checkCard(explorer) {
  const deadlock = checkField("Deadlock is a fault");
  const [scope, verdict, place] = [note(), h("p.report"), h("output.place")];
  const trace = () => explorer.state.verdict.trace;
  const goTo = (moves) => {
    explorer.go(trace().slice(0, moves));
    explorer.reveal();
  };
  // How far along the trace the board is, or -1 if it is elsewhere.
  const along = ({ path }) => (path.every((move, at) => move === trace()[at]) ? path.length : -1);
  const back = button("Back", () => goTo(along(explorer.state) - 1));
  const next = button("Next", () => goTo(along(explorer.state) + 1));
  const last = button("To the fault", () => goTo(trace().length));
  const stepper = row(back, next, last);
  const control = searchControl(explorer, "check", "Check every state", stepper, {
    isWanted: (state) => state.verdict?.deadlock !== deadlock.read(),
    options: () => ({ deadlock: deadlock.read() }),
  });
  deadlock.input.addEventListener("change", () => explorer.channel.repaint());

  explorer.paintWith((state) => {
    const names = (state.facts.properties ?? []).map((name) => `“${name}”`);
    setText(scope, `Checks ${LIST.format([...names, "the asserts in the rules"])}.`);
    const found = state.verdict?.deadlock === deadlock.read() ? state.verdict : null;
    verdict.hidden = !found;
    stepper.hidden = place.hidden = !found?.trace;
    if (found) setText(verdict, describeVerdict(found));
    if (!found?.trace) return;
    const [at, end] = [along(state), found.trace.length];
    [back.disabled, next.disabled, last.disabled] = [at <= 0, at === end, at === end];
    setText(place, at < 0 ? "The board is off the trace." : `Step ${at} of ${numeral(end)}`);
  });
  const element = card("Check", scope, deadlock.element, verdict, place, stepper, ...control);
  return shownIf(explorer.channel, (state) => state.puzzle, element);
}

function describeVerdict({ broken, message, moves, states }) {
  if (!broken) return `Nothing is broken in any of ${plural(states, "state")}.`;
  const faults = { deadlock: "No move is left", assert: "An assert fails" };
  const fault = Object.hasOwn(faults, broken) ? faults[broken] : `“${broken}” is broken`;
  return [`${fault} after ${plural(moves, "move")}.`, message].filter(Boolean).join("\n");
}

export function compilerCard(explorer) {
  const report = h("div.explanation", { tabindex: -1 });
  const fill = whenChanged((explanation) => {
    report.hidden = !explanation;
    if (!explanation) return;
    const { compiles, stateType, obstacles } = explanation;
    const obstacle = ({ place, source, reason, remedy }) =>
      h("li", {}, note(place), source && h("pre", {}, source), h("p", {}, reason), note(remedy));
    report.replaceChildren(
      h("p", {}, compiles ? "The rules compile to machine code." : "The rules stay in Python."),
      stateType ? h("pre", {}, `state: ${stateType}`) : "",
      h("ol", {}, obstacles.map(obstacle)),
    );
  });
  explorer.paintWith(({ explanation }) => fill(explanation));
  const control = searchControl(explorer, "explain", "Explain", report, {
    isWanted: (state) => !state.explanation,
  });
  const element = card("Does it compile?", report, ...control);
  return shownIf(explorer.channel, (state) => state.facts?.name === "own", element);
}
