// The Puzzles view.

import { h, setText, whenChanged } from "../dom.js";
import { board, preview } from "../explorer/board.js";
import { layersCard, nextMoves, pathCard, solutionsCard } from "../explorer/cards.js";
import { Explorer } from "../explorer/explorer.js";
import { graphCard } from "../explorer/graph.js";
import { selectField, textField } from "../fields.js";
import { card, note } from "../widgets.js";

export function puzzles(screen) {
  const explorer = new Explorer(screen, { standard: {}, pace: 500 });
  const puzzle = selectField("Puzzle", []);
  const text = textField("Position", { layout: "wide" });
  const [summary, usage] = [h("p"), note()];
  explorer.fields = { puzzle, text };
  text.input.classList.add("code");
  puzzle.input.addEventListener("change", () => explorer.open({ puzzle: puzzle.read() }));
  text.input.addEventListener("change", () =>
    explorer.open({ puzzle: puzzle.read(), text: text.read() }),
  );

  const list = whenChanged((catalogue) => {
    const option = ({ name, label }) => h("option", { value: JSON.stringify(name) }, label);
    const { value } = puzzle.input;
    puzzle.input.replaceChildren(...catalogue.map(option));
    puzzle.input.value = value;
  });
  const show = whenChanged((facts, catalogue) => {
    const entry = catalogue.find(({ name }) => name === facts.name);
    puzzle.write(facts.name);
    text.write(facts.text);
    text.element.hidden = !entry?.usage;
    setText(summary, entry?.summary ?? "");
    setText(usage, entry?.usage ? `Written as ${entry.usage}` : "");
  });
  screen.channel.paintWith(({ catalogue }) => list(catalogue));
  explorer.paintWith(({ facts, catalogue }) => show(facts, catalogue));

  const moves = nextMoves(explorer, preview);
  const table = h("section.card.fill.play", {}, explorer.toolbar(), board(explorer), moves);
  const form = card("Puzzle", puzzle.element, summary, text.element, usage);
  return {
    scene: [table, graphCard(explorer)],
    panel: [form, layersCard(explorer), solutionsCard(explorer), pathCard(explorer)],
  };
}
