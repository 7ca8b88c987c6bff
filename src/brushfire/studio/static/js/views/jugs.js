// The Jugs view.

import { h, setText } from "../dom.js";
import { nextMoves, pathCard, solutionsCard } from "../explorer/cards.js";
import { distancesCard } from "../explorer/distances.js";
import { Explorer } from "../explorer/explorer.js";
import { graphCard } from "../explorer/graph.js";
import { shelf } from "../explorer/shelf.js";
import { toolbar } from "../explorer/toolbar.js";
import { checkField, textField } from "../fields.js";
import { card, note } from "../widgets.js";

export function jugs(screen) {
  const fields = {
    jugs: textField("Jugs", { layout: "wide", placeholder: "8,5,3" }),
    start: textField("Start", { layout: "wide" }),
    goal: textField("Goal", { layout: "wide" }),
    tap: checkField("Tap and drain"),
  };
  const names = Object.keys(fields);
  const read = () => {
    const given = names.map((name) => [name, fields[name].read()]);
    const parts = given.filter(([name, value]) => value || name === "jugs");
    return Object.fromEntries(parts.map(([name, value]) => [name, value === true ? "1" : value]));
  };
  const values = ({ puzzle }) => Object.fromEntries(names.map((name) => [name, puzzle[name]]));
  const form = { fields, read, values };
  const explorer = new Explorer(screen, { standard: { jugs: "8,5,3" }, pace: 900, form });

  const statement = h("p.statement");
  explorer.paintWith(({ facts }) => {
    setText(statement, facts.statement);
    for (const [name, text] of Object.entries(facts.defaults))
      fields[name].input.placeholder = text;
  });

  const play = [toolbar(explorer), statement, shelf(explorer), nextMoves(explorer)];
  const puzzle = card(
    "Puzzle",
    fields.tap.element,
    h("div.abreast", {}, fields.jugs.element, fields.start.element, fields.goal.element),
    note("Give an amount for each jug, with commas between. In the goal, _ stands for any amount."),
  );
  return {
    scene: [h("section.card.fill.play", {}, play), graphCard(explorer)],
    panel: [puzzle, pathCard(explorer), solutionsCard(explorer), distancesCard(explorer)],
  };
}
