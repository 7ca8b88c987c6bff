// The Jugs view.

import { h, whenChanged } from "../dom.js";
import { nextMoves, pathCard, solutionsCard } from "../explorer/cards.js";
import { Explorer } from "../explorer/explorer.js";
import { graphCard } from "../explorer/graph.js";
import { shelf } from "../explorer/shelf.js";
import { checkField, textField } from "../fields.js";
import { card } from "../widgets.js";

export function jugs(screen) {
  const explorer = new Explorer(screen, { standard: { jugs: "8,5,3" }, pace: 900 });
  const fields = (explorer.fields = {
    jugs: textField("Jugs", { placeholder: "8,5,3" }),
    start: textField("Start"),
    goal: textField("Goal", { help: "An amount for each jug, or _ for any." }),
    tap: checkField("Tap and drain"),
  });

  function submit() {
    const given = Object.entries(fields).map(([name, field]) => [name, field.read()]);
    const parts = given.filter(([name, value]) => value || name === "jugs");
    explorer.open(
      Object.fromEntries(parts.map(([name, value]) => [name, value === true ? "1" : value])),
    );
  }

  const show = whenChanged((puzzle, { defaults }) => {
    for (const [name, field] of Object.entries(fields)) {
      const isBeingTyped = field.input === document.activeElement && field.input.dataset.typed;
      if (!isBeingTyped) field.write(puzzle[name]);
    }
    for (const [name, text] of Object.entries(defaults)) fields[name].input.placeholder = text;
  });
  explorer.paintWith(({ puzzle, facts }) => show(puzzle, facts));
  for (const { input } of Object.values(fields)) {
    input.addEventListener("input", () => (input.dataset.typed = "yes"));
    input.addEventListener("change", () => {
      delete input.dataset.typed;
      submit();
    });
  }

  const table = h(
    "section.card.fill.play",
    {},
    explorer.toolbar(),
    shelf(explorer),
    nextMoves(explorer),
  );
  const form = card(
    "Puzzle",
    Object.values(fields).map((field) => field.element),
  );
  return {
    scene: [table, graphCard(explorer)],
    panel: [form, solutionsCard(explorer), pathCard(explorer)],
  };
}
