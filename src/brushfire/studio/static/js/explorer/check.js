// The Check card: the properties, the verdict on them, and the trace to a fault.

import { h, numeral, plural, setText, whenChanged } from "../dom.js";
import { checkField } from "../fields.js";
import { button, card, heldStill, note, row, shownIf } from "../widgets.js";
import { searchControl } from "./cards.js";

const LIST = new Intl.ListFormat("en-GB");
const KINDS = {
  always: "In every state",
  sometimes: "In some state",
  eventually: "At last, in every run",
  leads_to: "Each time, in every run",
};
const FAIRNESS = { fair: "fair", strongly_fair: "strongly fair" };

const hasProperties = ({ properties }) => Object.values(properties).some((names) => names.length);

export function checkCard(explorer) {
  const deadlock = checkField("Deadlock is a fault");
  const [scope, verdict] = [h("p.note.report"), h("p.report.verdict")];
  const found = (state) => (state.verdict?.deadlock === deadlock.read() ? state.verdict : null);
  const trace = traceOf(explorer, found);
  // The user's rules may have asserts. A built-in puzzle has none.
  const hasWork = ({ facts }) => facts.name === "own" || deadlock.read();
  const control = searchControl(explorer, "check", "Check every state", trace, {
    isWanted: (state) => hasWork(state) && !found(state),
    options: () => ({ deadlock: deadlock.read() }),
  });
  deadlock.input.addEventListener("change", () => explorer.channel.repaint());

  explorer.paintWith((state) => {
    setText(scope, describeScope(state.facts, deadlock.read()));
    verdict.hidden = !found(state);
    if (found(state)) setText(verdict, describeVerdict(found(state), state.facts));
  });
  const element = card("Check", scope, deadlock.element, verdict, trace, ...control);
  return shownIf(explorer.channel, (state) => state.puzzle, element);
}

function describeScope(facts, deadlock) {
  const isOwn = facts.name === "own";
  if (!hasProperties(facts)) {
    if (deadlock) return `Checks for deadlock${isOwn ? ", and the asserts in the rules" : ""}.`;
    return isOwn
      ? "There is nothing to check but asserts. Define always, sometimes, eventually or leads_to in your file."
      : "There is nothing to check, unless deadlock is a fault: this puzzle has no properties.";
  }
  const { properties, fairness } = facts;
  const lines = Object.entries(properties)
    .filter(([, names]) => names.length)
    .map(([kind, names]) => `${KINDS[kind]}: ${LIST.format(names.map((name) => `“${name}”`))}.`);
  if (fairness.length)
    lines.push(`Only ${LIST.format(fairness.map((kind) => FAIRNESS[kind]))} runs count.`);
  else if (properties.eventually.length || properties.leads_to.length)
    lines.push("Every run counts, even an unfair one.");
  return [...lines, "The asserts in the rules are checked too."].join("\n");
}

function describeVerdict({ broken, message, steps, loop, states, deadlock }, facts) {
  const all = plural(states, "state");
  if (!broken) {
    if (hasProperties(facts)) return `Everything holds in ${all}.`;
    if (deadlock) return `There is no deadlock in ${all}.`;
    return `There was nothing to check but asserts, and none fails in ${all}.`;
  }
  const faults = { deadlock: "No move is left", assert: "An assert fails" };
  const fault = Object.hasOwn(faults, broken) ? faults[broken] : `“${broken}” is broken`;
  let when = steps ? ` after ${plural(steps.length - 1, "move")}` : "";
  if (loop != null) {
    const begins = loop ? `after ${plural(loop, "move")}` : "at the start";
    when = ` by a loop of ${plural(steps.length - 1 - loop, "move")} that begins ${begins}`;
  }
  // A fault in one state may quote the user's assert. The other messages are clauses.
  const isClause = message && !["assert", ...facts.properties.always].includes(broken);
  const how = isClause ? `${message[0].toUpperCase()}${message.slice(1)}.` : message;
  return [`${fault}${when}.`, how].filter(Boolean).join("\n");
}

// The steps to a fault, each with what it changed, and the buttons that take the board along them.
function traceOf(explorer, found) {
  const [list, place] = [h("ol.lines.trace", { "aria-label": "Trace" }), h("output.place")];
  const verdict = () => found(explorer.state);
  const goTo = (depth) => explorer.go(verdict().trace.slice(0, depth));
  // How far along the trace the board is, or -1 if it is elsewhere.
  const along = () => {
    const { path } = explorer.addresses.here ?? explorer.state;
    return path.every((move, at) => move === verdict().trace[at]) ? path.length : -1;
  };
  // From the end of a loop the run goes round again.
  const onward = () => {
    const { trace, steps, loop } = verdict();
    return along() < trace.length ? along() + 1 : steps[loop + 1].depth;
  };
  const back = button("Back", () => goTo(along() - 1));
  const next = button("Next", () => goTo(onward()));
  const last = button("To the fault", () => goTo(verdict().trace.length));
  const stepper = heldStill(explorer.screen, row(back, next, last));
  const element = h("div.tracing", {}, stepper, place, list);

  const fill = whenChanged((steps, loop) => {
    const line = ({ words, changes, depth }, step) => {
      const parts = [words, ...changes.map((change) => h("mark", {}, change))];
      const visit = () => {
        goTo(depth);
        explorer.reveal();
      };
      const isLooped = loop != null && step > loop;
      return h(isLooped ? "li.looped" : "li", { "data-step": step }, button(parts, visit));
    };
    const lines = steps.map(line);
    if (loop != null) {
      const again = loop ? `the state after step ${loop}` : "the start";
      lines.splice(loop + 1, 0, h("li.looped.aside", {}, note("These moves repeat for ever:")));
      lines.push(h("li.looped.aside", {}, note(`and so back to ${again}.`)));
    }
    list.replaceChildren(...lines);
  });
  const mark = whenChanged((_steps, step) => {
    for (const line of list.children)
      line.ariaCurrent = line.dataset.step === String(step) ? "step" : null;
    const line = list.querySelector("[aria-current]");
    if (line) list.scrollTop = line.offsetTop - (list.clientHeight - line.offsetHeight) / 2;
  });
  explorer.paintWith((state) => {
    element.hidden = !found(state)?.trace;
    if (element.hidden) return;
    const { trace, steps, loop } = found(state);
    const [at, isEnd] = [along(), along() === trace.length];
    const step = steps.findLastIndex(({ depth }) => depth === at);
    fill(steps, loop);
    mark(steps, step);
    [back.disabled, next.disabled, last.disabled] = [at <= 0, isEnd && loop == null, isEnd];
    const where = `Step ${step} of ${numeral(steps.length - 1)}`;
    setText(place, step < 0 ? "The board is off the trace." : where);
  });
  return element;
}
