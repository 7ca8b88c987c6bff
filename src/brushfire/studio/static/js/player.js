// The controls of a model that runs.

import { h, whenChanged } from "./dom.js";
import { setting, sliderField } from "./fields.js";
import { button, iconButton, shownIf } from "./widgets.js";

const SPEEDS = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000];

export function player(screen, { clearLabel = "Clear", extras = [] } = {}) {
  const { channel } = screen;
  const toggle = () => channel.tell(channel.state.isPlaying ? "pause" : "play");
  const step = (ticks) => () => channel.tell("step", { ticks });
  const play = button("Play", toggle, { symbol: "play", primary: true, title: "Space" });
  const restart = iconButton("restart", "Restart", () => channel.tell("restart"));
  const relabel = whenChanged((isPlaying) => {
    const model = button(isPlaying ? "Pause" : "Play", toggle, { symbol: isPlaying ? "pause" : "play" });
    play.replaceChildren(...model.childNodes);
  });
  let reported = null;
  channel.paintWith(({ isPlaying, canRestart, trouble }) => {
    relabel(isPlaying);
    restart.disabled = !canRestart;
    if ((trouble ?? null) !== reported) screen.showFault((reported = trouble ?? null));
  });
  screen.shortcuts.set(" ", toggle).set(".", step(1)).set("r", () => restart.click());
  screen.onLeave = () => channel.state.isPlaying && channel.tell("pause");

  const buttons = [
    play,
    button("Step", step(1), { symbol: "step", title: "Full stop" }),
    button("10 steps", step(10)),
    ...extras,
    button(clearLabel, () => channel.tell("clear")),
    shownIf(channel, (state) => !state.isLearner, restart),
  ];
  const speed = sliderField("Speed", SPEEDS, { layout: "inline", unit: "/s" });
  return h("div.bar.spread", {}, h("div.row.transport", {}, buttons), setting(channel, "speed", speed));
}

// The tick is column 0 of the record, and the model's figures follow.
export const latest = (column) => (state) => state.history.at(-1)[column];
