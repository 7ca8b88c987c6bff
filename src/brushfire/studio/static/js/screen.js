// What every view has around it: its two columns, its notices, and its keyboard shortcuts.

import { h } from "./dom.js";
import { theme } from "./theme.js";
import { button, iconButton } from "./widgets.js";

const PATIENCE_MS = 600;

export class Screen {
  shortcuts = new Map();
  onEnter = () => {};
  onLeave = () => {};
  #fault = h("div.notice", { role: "alert", hidden: true });
  #lasting = null;
  #working;
  #timer = null;

  // `build(screen)` returns the elements of the `scene` and of the `panel`.
  constructor(channel, label, build) {
    this.channel = channel;
    const stop = button("Stop", () => channel.tell("cancel"));
    this.#working = h("div.working", { role: "status", hidden: true }, "Working…", stop);
    this.element = h("section.view", { id: `${channel.view}-view`, "aria-label": label });
    const { scene, panel } = build(this);
    const notices = h("div.notices", {}, this.#fault, this.#working);
    this.element.append(h("div.scene", {}, scene, notices), h("div.panel", {}, panel));
    this.element.addEventListener("pointerdown", (event) => this.#moveOn(event));
    channel.onFault = (fault) => this.showFault(fault);
    channel.onBusy = (isBusy) => this.#wait(isBusy);
    channel.onFrame = () => {
      this.#wait(false);
      this.element.dispatchEvent(new Event("frame", { bubbles: true }));
    };
    theme.onChange(() => channel.repaint());
  }

  enter(query) {
    this.element.hidden = false;
    this.channel.watch();
    this.onEnter(query);
    this.channel.repaint();
  }

  leave() {
    this.element.hidden = true;
    this.onLeave();
  }

  press(event) {
    if (event.key === "Escape") this.showFault(null);
    const isTyping = event.target.matches("input[type=text], select");
    const isClick = event.key === " " && event.target.matches("button, input");
    if (isTyping || isClick || event.ctrlKey || event.metaKey || event.altKey) return;
    const act = this.shortcuts.get(event.key.toLowerCase());
    if (act && this.channel.isReady) {
      event.preventDefault();
      act();
    }
  }

  #moveOn({ target }) {
    if (!this.#fault.contains(target)) this.showFault(null);
  }

  // A fault that is part of the view's state stays until it is replaced, or ended by null.
  showLastingFault(fault) {
    const isShown = this.#fault.hidden || !this.#fault.querySelector("button");
    this.#lasting = fault;
    if (isShown) this.showFault(null);
  }

  // Null takes the notice away, unless a fault lasts.
  showFault(passing) {
    const fault = passing ?? this.#lasting;
    this.#fault.hidden = !fault;
    if (!fault) return;
    const { error, trace } = fault;
    const lines = trace?.length ? h("pre", {}, trace.join("\n")) : null;
    const dismiss = iconButton("close", "Dismiss", () => this.showFault(null));
    this.#fault.replaceChildren(h("div", {}, error, lines), passing ? dismiss : "");
  }

  #wait(isBusy) {
    this.element.ariaBusy = String(isBusy);
    if (isBusy) {
      this.#timer ??= setTimeout(() => (this.#working.hidden = false), PATIENCE_MS);
    } else {
      clearTimeout(this.#timer);
      this.#timer = null;
      this.#working.hidden = true;
    }
  }
}
