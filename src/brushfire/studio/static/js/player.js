// The controls of a model that runs.

import { h } from "./dom.js";
import { setting, sliderField } from "./fields.js";
import { button, iconButton, playButton, shownIf } from "./widgets.js";

const SPEEDS = [1, 2, 5, 10, 20, 30, 60, 120, 300, 1000];

export function player(screen, { clearLabel = "Clear", extras = [] } = {}) {
  const { channel } = screen;
  const toggle = () => channel.tell(channel.state.isPlaying ? "pause" : "play");
  const step = (ticks) => () => channel.tell("step", { ticks });
  const play = playButton("Play", toggle);
  const restart = iconButton("restart", "Restart", () => channel.tell("restart"));
  let reported = null;
  channel.paintWith(({ isPlaying, canRestart, trouble, news }) => {
    screen.showNews(news ?? "");
    play.show(isPlaying);
    restart.disabled = !canRestart;
    if ((trouble ?? null) !== reported) screen.showLastingFault((reported = trouble ?? null));
  });
  screen.shortcuts
    .set(" ", toggle)
    .set(".", step(1))
    .set("r", () => restart.click());
  screen.onLeave = () => channel.state.isPlaying && channel.tell("pause");

  const onward = [
    play.element,
    button("Step", step(1), { symbol: "step", title: "Full stop" }),
    button("10 steps", step(10)),
    ...extras,
  ];
  channel.paintWith(({ ending }) => onward.forEach((each) => (each.disabled = Boolean(ending))));
  const buttons = [...onward, button(clearLabel, () => channel.tell("clear"))];
  const rewind = shownIf(channel, isLibrary, restart);
  const speed = sliderField("Speed", SPEEDS, { layout: "inline", unit: "/s" });
  return h(
    "div.bar.player",
    {},
    h("div.row.transport", {}, buttons),
    rewind,
    setting(channel, "speed", speed),
  );
}

// A learner's own object has no rules to set, and no scene to save or go back to.
export const isLibrary = (state) => !state.isLearner;

// The tick is column 0 of the record, and the model's figures follow.
export const latest = (column) => (state) => state.history.at(-1)[column];
