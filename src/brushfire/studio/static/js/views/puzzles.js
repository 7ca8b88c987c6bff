// The Puzzles view.

import { h, setText, whenChanged } from "../dom.js";
import { board, preview } from "../explorer/board.js";
import { layersCard, nextMoves, pathCard, solutionsCard } from "../explorer/cards.js";
import { checkCard } from "../explorer/check.js";
import { distancesCard } from "../explorer/distances.js";
import { Explorer } from "../explorer/explorer.js";
import { fileNews } from "../explorer/following.js";
import { graphCard } from "../explorer/graph.js";
import { compilerCard, methodCard } from "../explorer/searches.js";
import { toolbar } from "../explorer/toolbar.js";
import { selectField, textField } from "../fields.js";
import { button, card, note } from "../widgets.js";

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
  const scramble = button("Scramble", async () => {
    await explorer.form.accepted();
    const { text } = await screen.channel.tell("scramble");
    if (text) explorer.form.submit({ puzzle: "sliding", text });
  });
  scramble.hidden = true;
  const [search, check, layers] = [methodCard(explorer), checkCard(explorer), layersCard(explorer)];
  // A model's trace is stepped through above the cards that grow with each step.
  const arrange = whenChanged((isOwn) => (isOwn ? search : layers).before(check));
  explorer.paintWith(({ facts }) => {
    text.element.hidden = !facts.usage;
    scramble.hidden = !facts.canScramble;
    setText(statement, facts.statement ?? "");
    setText(usage, facts.usage ? `Written as ${facts.usage}` : "");
    arrange(facts.name === "own");
  });

  const above = [toolbar(explorer), fileNews(explorer), statement];
  const play = [...above, board(explorer), nextMoves(explorer, preview)];
  return {
    scene: [h("section.card.fill.play", {}, play), graphCard(explorer)],
    panel: [
      card("Puzzle", puzzle.element, text.element, usage, scramble),
      search,
      pathCard(explorer),
      distancesCard(explorer),
      compilerCard(explorer),
      check,
      layers,
      solutionsCard(explorer),
    ],
  };
}
