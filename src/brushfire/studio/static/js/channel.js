// One view's conversation with the server: actions go out, replies and frames come back.
//
// A frame holds only what has changed, and is merged into `state`. However many arrive, the view is
// drawn once for each refresh of the screen, and only then are they acknowledged.

import { Backup } from "./backup.js";

export class Channel {
  state = {};
  isReady = false;
  onFault = () => {};
  onBusy = () => {};
  onFrame = () => {};
  #link;
  #painters = [];
  #waiting = new Map();
  #idlers = [];
  #asked = 0;
  #unacknowledged = 0;
  #isScheduled = false;
  #isWatching = false;
  #isFresh = true;

  constructor(link, view) {
    this.#link = link;
    this.view = view;
    this.backup = new Backup(view);
  }

  get hello() {
    return this.#link.hello;
  }

  get isOnline() {
    return this.#link.isOpen;
  }

  get isBusy() {
    return !this.isReady || this.state.done !== this.#asked;
  }

  // Begin to receive frames.
  watch() {
    if (this.#isWatching || !this.isOnline) return;
    this.#isWatching = this.#isFresh = true;
    if (!this.hello.alive.includes(this.view) && !this.hello.isLearner) this.#restore();
    this.tell("watch");
  }

  // Resolves once the outcome of every action so far has been drawn, or the connection is lost.
  async idle() {
    if (this.isOnline && this.isBusy) await new Promise((resolve) => this.#idlers.push(resolve));
  }

  // Resolves to the reply, which has an `error` if the action failed.
  ask(action, args = {}) {
    if (!this.isOnline) return Promise.resolve({ error: "The studio is not connected." });
    this.watch();
    const id = ++this.#asked;
    this.#link.send({ ...args, view: this.view, do: action, id });
    this.onBusy(true);
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  // The same, for an action with no field of its own to show an error beside.
  async tell(action, args) {
    const reply = await this.ask(action, args);
    if (reply.error && this.isOnline) this.onFault(reply);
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

  receive(type, { id, isBackedUp, ...message }) {
    if (type === "frame") {
      this.state = this.#isFresh ? message : { ...this.state, ...message };
      this.#isFresh = false;
      this.isReady ||= Object.keys(message).length > 1; // a frame that failed has only `done`
      this.backup.isCurrent = isBackedUp || !this.backup.copy;
      this.#unacknowledged += 1;
      this.repaint();
    } else if (type === "backup") {
      this.backup.keep({ ...message, fingerprint: this.#fingerprint });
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
    for (const resolve of this.#idlers.splice(0)) resolve();
    this.onBusy(false);
  }

  get #fingerprint() {
    return this.hello.first === this.view ? this.hello.fingerprint : "";
  }

  // The tab's copy gives way to another file than the one that it came from, but Undo finds it.
  async #restore() {
    const { copy } = this.backup;
    if (!copy) return;
    const givesWay = Boolean(this.#fingerprint) && this.#fingerprint !== copy.fingerprint;
    if (!givesWay) this.tell("restore", { files: copy.files });
    const files = givesWay && copy.isEdited ? copy.files : copy.aside;
    if (!files) return;
    const { error } = await this.tell("restore", { files, aside: true });
    if (error || (copy.isEdited && !givesWay)) return;
    const shown = this.#fingerprint ? `This is ${this.hello.title} as it is on disk. ` : "";
    this.onFault({
      error: `${shown}The tab held another scene.`,
      actions: [["Bring that back", () => this.tell("undo")]],
    });
  }

  #paint() {
    this.#isScheduled = false;
    const hasNews = this.#unacknowledged > 0;
    for (; this.#unacknowledged > 0; this.#unacknowledged -= 1) {
      this.#link.send({ view: this.view, do: "ack" });
    }
    if (this.isReady) for (const painter of this.#painters) painter(this.state);
    if (hasNews) this.onFrame();
    this.onBusy(this.isOnline && this.isBusy);
    if (!this.isBusy) for (const resolve of this.#idlers.splice(0)) resolve();
  }
}
