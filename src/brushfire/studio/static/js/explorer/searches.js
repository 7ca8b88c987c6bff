// The Puzzles view's cards on searching: the method, and the compiler.

import { h, plural, setText, whenChanged } from "../dom.js";
import { selectField } from "../fields.js";
import { card, figures, note, shownIf } from "../widgets.js";
import { searchControl } from "./cards.js";

export function methodCard(explorer) {
  const { channel } = explorer;
  const method = selectField("Method", []);
  const [advice, account] = [note(), h("p.account")];
  method.input.addEventListener("change", () => explorer.choose(method.read()));
  const list = whenChanged((methods) => {
    const option = ({ name, label, isOffered }) =>
      h("option", { value: JSON.stringify(name), disabled: !isOffered }, label);
    method.input.replaceChildren(...methods.map(option));
  });
  explorer.paintWith((state) => {
    list(state.methods);
    if (!channel.isBusy || !channel.isOnline) method.write(state.method);
    account.hidden = !state.found;
    if (state.found) setText(account, describeSearch(state));
    setText(
      advice,
      state.facts.hasHeuristic ? "" : "It has no heuristic, which some methods need.",
    );
  });
  const shown = figures(channel, {
    Estimate: ({ facts, estimate }) => (facts?.hasHeuristic ? estimate : undefined),
    "To go": ({ left, costLeft }) => costLeft ?? left ?? null,
    Expanded: ({ found }) => found?.expanded ?? null,
  });
  const element = card("Search", method.element, shown, account, advice);
  return shownIf(channel, (state) => state.facts?.hasGoal, element);
}

function describeSearch({ method: chosen, found: { method, length, isBest } }) {
  const isStandIn = chosen === "astar" && method !== "A*";
  const why = isStandIn ? " IDA* stands in for A*, to save memory." : "";
  const proof = isBest ? "proved best" : "not proved best";
  return `A way of ${plural(length, "move")}, found by ${method}: ${proof}.${why}`;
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
