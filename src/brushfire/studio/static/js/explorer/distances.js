// How far the goal is after each move on offer, and the card that says when that is not known.

import { plural, setText } from "../dom.js";
import { card, note, shownIf } from "../widgets.js";
import { searchControl } from "./cards.js";

export function distancesCard(explorer) {
  const summary = note();
  summary.tabIndex = -1;
  const isUnknown = ({ measured, jobs }) =>
    !measured && ["limited", "failed"].includes(jobs.nearby?.status);
  const control = searchControl(explorer, "distances", "Measure every state", summary, {
    isWanted: isUnknown,
  });
  explorer.paintWith((state) => setText(summary, describe(state)));
  const element = card("Distances", summary, ...control);
  return shownIf(explorer.channel, (state) => state.facts?.hasGoal, element);
}

function describe({ measured, jobs: { nearby } }) {
  if (measured)
    return `Each move shows the best that then remains, found from all ${plural(measured, "state")}.`;
  if (!nearby) return "The goal cannot be reached, so every move is a dead end.";
  if (nearby.status === "failed") return `The moves show no distances. ${nearby.words}`;
  if (nearby.status === "limited")
    return "The moves show no distances: this puzzle is too large to be measured unasked.";
  return "Measuring how far the goal is after each move…";
}
