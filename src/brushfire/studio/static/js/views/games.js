// The Games view.

import { h, setText, whenChanged } from "../dom.js";
import { pathCard, searchControl } from "../explorer/cards.js";
import { selectField, textField } from "../fields.js";
import { gameBoard, moveList } from "../games/board.js";
import { BOTH, Match } from "../games/match.js";
import { capital, standing } from "../games/words.js";
import { button, card, choices, figures, note, shownIf } from "../widgets.js";

const KEY =
  "A value is for the player who makes the move, and counts the moves of both sides. " +
  "★ marks the best. A small cell has W, L or D for wins, loses or draws, and • for a wait.";

export function games(screen) {
  const { channel } = screen;
  const game = selectField("Game", [], { layout: "wide" });
  const text = textField("Position", { layout: "wide" });
  const [statement, usage] = [h("p.statement"), note()];
  text.input.classList.add("code");

  const list = whenChanged((catalogue) => {
    const option = ({ name, label }) => h("option", { value: JSON.stringify(name) }, label);
    game.input.replaceChildren(...catalogue.map(option));
  });
  channel.paintWith(({ catalogue }) => list(catalogue));

  const match = new Match(screen, {
    fields: { game, text },
    read: (changed) => ({ game: game.read(), ...(changed === "text" && { text: text.read() }) }),
    values: ({ facts }) => ({ game: facts.name, text: facts.text }),
  });
  const showFault = whenChanged((fault) => screen.showLastingFault(fault ?? null));
  match.paintWith(({ facts, fault }) => {
    text.element.hidden = !facts.usage;
    setText(statement, facts.statement);
    setText(usage, facts.usage ? `Written as ${facts.usage}` : "");
    showFault(fault);
  });

  const moves = moveList(match);
  const above = [toolbar(match), fileNews(match), statusLines(match, moves)];
  const solved = figures(channel, { "Positions solved": (state) => state.positions ?? undefined });
  return {
    scene: [h("section.card.fill.game", {}, above, gameBoard(match), statement)],
    panel: [
      card("Rules", game.element, setups(match), text.element, usage, solved),
      shownIf(channel, (state) => state.puzzle, card("Moves", moves, note(KEY))),
      pathCard(match),
    ],
  };
}

function toolbar(match) {
  const undo = button("Undo", () => match.undo(), { symbol: "undo", title: "U" });
  const restart = button("Restart", () => match.go([]), { symbol: "restart", title: "R" });
  match.screen.shortcuts
    .set("u", () => undo.click())
    .set("ctrl+z", () => undo.click())
    .set("r", () => restart.click());
  undo.disabled = restart.disabled = true;
  match.paintWith(() => {
    undo.disabled = !match.form.isRefused && match.lastTurn < 0;
    restart.disabled = match.form.isRefused || match.lastTurn < 0;
  });
  const sides = choicesOfGame(match, "You play", {
    options: ({ players }) => [...players.map((name, at) => [at, capital(name)]), [BOTH, "Both"]],
    onPick: (side) => match.take(side),
    picked: () => match.side,
  });
  const label = h("span.note", { "aria-hidden": "true" }, "You play");
  return h("div.bar.spread", {}, h("div.row", {}, label, sides), h("div.row", {}, undo, restart));
}

const setups = (match) =>
  choicesOfGame(match, "Ready-made", {
    options: (facts) => facts.setups ?? [],
    onPick: (text) => match.form.submit({ game: match.state.facts.name, text }),
    picked: () => match.state.facts.text,
  });

// `choices` whose `options(facts)` differ from game to game.
function choicesOfGame(match, label, { options, onPick, picked }) {
  const holder = h("div", { hidden: true });
  let made = null;
  const fill = whenChanged((code) => {
    made = choices(label, JSON.parse(code), onPick);
    holder.replaceChildren(made.element);
    holder.hidden = code === "[]";
  });
  match.paintWith(({ facts }) => {
    fill(JSON.stringify(options(facts)));
    made.show(picked());
  });
  return holder;
}

function fileNews(match) {
  const element = h("p.file-news", { role: "status", hidden: true });
  match.paintWith(({ fileFault, news }) => {
    setText(element, fileFault ? `${fileFault.error}\nThe last good version stays.` : news);
    element.dataset.mood = fileFault ? "bad" : "";
    element.hidden = !fileFault && !news;
  });
  return element;
}

function statusLines(match, moves) {
  const [status, outlook] = [h("p.status"), h("p.outlook")];
  const control = searchControl(match, "solve", "Solve from here", moves, {
    isWanted: ({ worth, end }) => !worth && !end,
  });
  match.paintWith(({ moves, end }) => {
    const isBroken = moves.length === 0 && !end;
    const lines = isBroken ? ["The rules fail in this position", ""] : standing(match);
    const [first, second] = match.form.isRefused ? ["Mend the position, or Undo", ""] : lines;
    status.dataset.mood = match.form.isRefused || isBroken ? "bad" : "";
    setText(status, first);
    setText(outlook, second);
  });
  const lines = h("div", { role: "status" }, status, outlook);
  const element = h("div.standing", {}, lines, h("div.row", {}, control));
  return shownIf(match.channel, (state) => state.puzzle, element);
}
