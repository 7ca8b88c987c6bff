// What every view has around it: its two columns, its notices, and its keyboard shortcuts.

import { h, whenChanged } from "./dom.js";
import { theme } from "./theme.js";
import { button, iconButton } from "./widgets.js";

const PATIENCE_MS = 600;

export class Screen {
  shortcuts = new Map();
  onEnter = () => {};
  onLeave = () => {};
  #fault = h("div.notice", { role: "alert", hidden: true });
  #news = h("p.card.note", { role: "status" });
  #notices;
  #panel;
  #shown = null;
  #passing = null;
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
    this.#notices = h("div.notices", {}, this.#fault, this.#working);
    this.#panel = h("div.panel", {}, this.#news, panel);
    this.element.append(h("div.scene", {}, scene, this.#notices), this.#panel);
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
    const isCommand = event.ctrlKey || event.metaKey;
    // Text that is not yet entered has the browser's own undo.
    const isTyping = event.target.matches(isCommand ? "[data-typed]" : "input[type=text], select");
    const isClick = event.key === " " && event.target.matches("button, input");
    if (isTyping || isClick || event.altKey) return;
    const held = isCommand ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "";
    const act = this.shortcuts.get(held + event.key.toLowerCase());
    if (act && this.channel.isReady) {
      event.preventDefault();
      this.showFault(null);
      act();
    }
  }

  // A notice that left the panel now would move the control that is being pressed.
  #moveOn({ target }) {
    const kept = this.#panel.contains(this.#fault) ? this.#panel : this.#fault;
    if (!kept.contains(target)) this.showFault(null);
  }

  // Say what became of a file that was saved. An error from before then is out of date.
  showNews = whenChanged((words) => {
    this.#news.textContent = words;
    if (words) this.showFault(null);
  });

  // A fault that is part of the view's state stays until it is replaced, or ended by null.
  showLastingFault(fault) {
    this.#lasting = fault;
    this.showFault(this.#passing);
  }

  // Null takes the notice away, unless a fault lasts. Each of a fault's `actions` is the label of a
  // button and what it does, and its `form` is an element to go below them.
  showFault(passing) {
    const fault = (this.#passing = passing) ?? this.#lasting;
    if (fault === this.#shown) return;
    this.#shown = fault;
    this.#fault.hidden = !fault;
    // What must be read together with the scene goes beside it, and not over it.
    const isBeside = fault && (!passing || this.channel.hello.isLearner);
    (isBeside ? this.#panel : this.#notices).prepend(this.#fault);
    if (!fault) return;
    const { error, trace, actions = [], form } = fault;
    const lines = trace?.length ? h("pre", {}, trace.join("\n")) : null;
    const dismiss = () => this.showFault(null);
    const offers = actions.map(([label, act]) =>
      button(label, () => {
        dismiss();
        act();
      }),
    );
    this.#fault.replaceChildren(
      h("div", {}, error, lines, h("div.row.answers", {}, offers), form),
      passing ? iconButton("close", "Dismiss", dismiss) : "",
    );
    if (isBeside) this.#fault.scrollIntoView({ block: "nearest" });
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
