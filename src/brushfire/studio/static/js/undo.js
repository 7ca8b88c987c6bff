// The Undo and Redo buttons, which Ctrl-Z and its kin press too.

import { h } from "./dom.js";
import { iconButton } from "./widgets.js";

// `can(state)` returns whether there is something to undo, and whether there is to redo.
export function undoButtons(screen, { undo, redo, can }) {
  const buttons = [iconButton("undo", "Undo", undo), iconButton("redo", "Redo", redo)];
  screen.shortcuts.set("ctrl+z", undo).set("ctrl+shift+z", redo).set("ctrl+y", redo);
  for (const each of buttons) each.disabled = true;
  screen.channel.paintWith((state) =>
    can(state).forEach((isPossible, at) => (buttons[at].disabled = !isPossible)),
  );
  return h("div.row.undo", {}, buttons);
}
