// A scrubber for the wavefront. Its `share` runs from 0 to 1, and it can play by itself.

import { h, setText, whenChanged } from "./dom.js";
import { playButton } from "./widgets.js";

const NOTCHES = 1000;
const SECONDS = 6;

export class Timeline {
  share = 1;
  #isPlaying = false;

  // `describe(state, share)` says where the front is.
  constructor(screen, describe) {
    const { channel } = screen;
    const slider = h("input.grow", {
      type: "range",
      min: 0,
      max: NOTCHES,
      step: 2,
      "aria-label": "Wavefront",
    });
    const words = h("output.front");
    let began = 0;
    const stop = () => {
      this.#isPlaying = false;
      channel.ask("set", { name: "time", value: this.share });
    };
    const toggle = () => {
      if (this.#isPlaying) return stop();
      this.#isPlaying = true;
      began = performance.now() - (this.share < 1 ? this.share : 0) * SECONDS * 1000;
      channel.repaint();
    };
    const play = playButton("Flood", toggle);

    slider.addEventListener("input", () => {
      this.#isPlaying = false;
      this.share = slider.value / NOTCHES;
      channel.repaint();
    });
    slider.addEventListener("change", stop);
    screen.shortcuts.set(" ", toggle);
    screen.onLeave = () => this.#isPlaying && stop();

    const adopt = whenChanged((time) => (this.share = time));
    const beginAfresh = whenChanged(() => (this.#isPlaying = false));
    channel.paintWith((state) => {
      beginAfresh(state.epoch);
      adopt(state.settings.time, state.epoch);
      if (this.#isPlaying) {
        this.share = Math.min((performance.now() - began) / 1000 / SECONDS, 1);
        if (this.share === 1) stop();
        channel.repaint();
      }
      play.show(this.#isPlaying);
      slider.value = this.share * NOTCHES;
      setText(words, (slider.ariaValueText = describe(state, this.share)));
    });
    this.element = h("div.bar", {}, play.element, slider, words);
  }
}
