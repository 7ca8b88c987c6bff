// What a move is worth, and how a game stands, in words.

import { numeral, plural } from "../dom.js";

export const capital = (text) => text[0].toUpperCase() + text.slice(1);
export const verb = (value) => ["loses", "draws", "wins"][value + 1];

export const worthWords = ({ value, length }) =>
  value ? `${verb(value)} in ${numeral(length)}` : verb(value);

// For a cell too small for the words.
export const worthSign = ({ value, length }) => "LDW"[value + 1] + (length ?? "");

// Two lines: whose turn it is or how the game ended, and what is known beyond that.
export function standing(match) {
  const { facts, path, end, isStuck, hasPassed } = match.state;
  const [mover, other] = [match.turn, 1 - match.turn].map((side) => facts.players[side]);
  if (end) {
    const result = end.value ? `${end.value > 0 ? mover : other} has won` : "it is a draw";
    const why = isStuck ? `${capital(mover)} has no move, and so loses.` : "";
    return [`Game over: ${result}`, `${why} ${plural(path.length, "move")} made.`.trim()];
  }
  const who = !match.hasOpponent ? "" : match.isStudiosTurn ? " (the studio)" : " (you)";
  const pass = hasPassed ? `${capital(other)} passed. ` : "";
  return [`${pass}${capital(mover)}${who} to move`, outlook(match.state, mover, other)];
}

function outlook({ worth, isRepeated, jobs }, mover, other) {
  const winner = worth?.value > 0 ? mover : other;
  if (worth?.value) return `With best play ${winner} wins in ${plural(worth.length, "move")}.`;
  if (worth && isRepeated)
    return "This position has come before: play can go on for ever, which is a draw.";
  if (worth) return "With best play it is a draw.";
  if (jobs.solve.status === "running") return "Solving the game…";
  const reasons = { limited: "This game is too large to solve here", failed: "The rules failed" };
  const reason = reasons[jobs.solve.status] ?? "This position is not solved";
  return `${reason}, so no move has a value, and you play both sides.`;
}
