// One view's conversation with the server: actions go out, replies and frames come back.
//
// A frame holds only what has changed, and is merged into `state`. However many arrive, the view is
// drawn once for each refresh of the screen, and only then are they acknowledged.

import { tabStore } from "./storage.js";

export class Channel {
  state = {};
  isReady = false;
  onFault = () => {};
  onBusy = () => {};
  onFrame = () => {};
  #link;
  #painters = [];
  #waiting = new Map();
  #asked = 0;
  #unacknowledged = 0;
  #isScheduled = false;
  #isWatching = false;
  #isFresh = true;

  constructor(link, view) {
    this.#link = link;
    this.view = view;
  }

  get hello() {
    return this.#link.hello;
  }

  get isBusy() {
    return !this.isReady || this.state.done !== this.#asked;
  }

  // Begin to receive frames. A view that the server has lost is restored from the tab's own copy.
  watch() {
    if (this.#isWatching || !this.#link.isOpen) return;
    this.#isWatching = this.#isFresh = true;
    const { alive, studio, first, title } = this.hello;
    const kept = tabStore.get(`scene ${this.view}`);
    const isReplaced = kept?.studio !== studio && title && first === this.view;
    if (kept && !alive.includes(this.view) && !isReplaced)
      this.tell("restore", { copy: kept.copy });
    this.tell("watch");
  }

  // Resolves to the reply, which has an `error` if the action failed.
  ask(action, args = {}) {
    if (!this.#link.isOpen) return Promise.resolve({ error: "The studio is not connected." });
    const id = ++this.#asked;
    this.#link.send({ ...args, view: this.view, do: action, id });
    this.onBusy(true);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  // The same, for an action with no field of its own to show an error beside.
  async tell(action, args) {
    const reply = await this.ask(action, args);
    if (reply.error && this.#link.isOpen) this.onFault(reply);
    return reply;
  }

  paintWith(painter) {
    this.#painters.push(painter);
  }

  repaint() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => this.#paint());
  }

  receive(type, { id, ...message }) {
    if (type === "frame") {
      this.state = this.#isFresh ? message : { ...this.state, ...message };
      this.#isFresh = false;
      this.isReady ||= Object.keys(message).length > 1; // a frame that failed has only `done`
      this.#unacknowledged += 1;
      this.repaint();
    } else if (type === "keep") {
      tabStore.set(`scene ${this.view}`, { studio: this.hello.studio, copy: message.copy });
    } else if (this.#waiting.has(id)) {
      this.#waiting.get(id)(message);
      this.#waiting.delete(id);
    } else if (message.error && id === 0) {
      this.onFault(message);
    }
  }

  drop() {
    this.#isWatching = false;
    this.#unacknowledged = 0;
    for (const resolve of this.#waiting.values()) resolve({ error: "The connection was lost." });
    this.#waiting.clear();
    this.onBusy(false);
  }

  #paint() {
    this.#isScheduled = false;
    const hasNews = this.#unacknowledged > 0;
    for (; this.#unacknowledged > 0; this.#unacknowledged -= 1) {
      this.#link.send({ view: this.view, do: "ack" });
    }
    if (this.isReady) for (const painter of this.#painters) painter(this.state);
    if (hasNews) this.onFrame();
    if (this.#link.isOpen) this.onBusy(this.isBusy);
  }
}
