// The Puzzles view.

import { h, setText, whenChanged } from "../dom.js";
import { board, preview } from "../explorer/board.js";
import { layersCard, nextMoves, pathCard, solutionsCard } from "../explorer/cards.js";
import { Explorer } from "../explorer/explorer.js";
import { graphCard } from "../explorer/graph.js";
import { checkCard, compilerCard, methodCard } from "../explorer/searches.js";
import { toolbar } from "../explorer/toolbar.js";
import { selectField, textField } from "../fields.js";
import { card, note } from "../widgets.js";

export function puzzles(screen) {
  const puzzle = selectField("Puzzle", []);
  const text = textField("Position", { layout: "wide" });
  const [statement, usage] = [h("p.statement"), note()];
  text.input.classList.add("code");

  const list = whenChanged((catalogue) => {
    const option = ({ name, label }) => h("option", { value: JSON.stringify(name) }, label);
    const { value } = puzzle.input;
    puzzle.input.replaceChildren(...catalogue.map(option));
    puzzle.input.value = value;
  });
  screen.channel.paintWith(({ catalogue }) => list(catalogue));

  const form = {
    fields: { puzzle, text },
    read: (changed) => ({
      puzzle: puzzle.read(),
      ...(changed === "text" && { text: text.read() }),
    }),
    values: ({ facts }) => ({ puzzle: facts.name, text: facts.text }),
  };
  const explorer = new Explorer(screen, { standard: {}, pace: 500, form });
  explorer.paintWith(({ facts }) => {
    text.element.hidden = !facts.usage;
    setText(statement, facts.statement ?? "");
    setText(usage, facts.usage ? `Written as ${facts.usage}` : "");
  });

  const play = [toolbar(explorer), statement, board(explorer), nextMoves(explorer, preview)];
  return {
    scene: [h("section.card.fill.play", {}, play), graphCard(explorer)],
    panel: [
      card("Puzzle", puzzle.element, text.element, usage),
      methodCard(explorer),
      pathCard(explorer),
      compilerCard(explorer),
      checkCard(explorer),
      layersCard(explorer),
      solutionsCard(explorer),
    ],
  };
}
