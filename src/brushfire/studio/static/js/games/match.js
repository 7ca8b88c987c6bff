// A game in play: who plays which side, the studio's answers, and taking a turn back.

import { Explorer } from "../explorer/explorer.js";
import { tabStore } from "../storage.js";

export const BOTH = 2; // the other sides are 0 and 1, in the order of play
const ANSWER_MS = 450; // long enough to see one's own move first

export class Match extends Explorer {
  side = tabStore.get("games side") ?? 0;
  #answering = null;

  constructor(screen, form) {
    super(screen, { standard: {}, form });
    this.paintWith(() => this.#keepUp());
  }

  // The side that is to move.
  get turn() {
    return this.state.path.length % 2;
  }

  // With no values, and none on their way, the user moves for both sides.
  get hasOpponent() {
    const { worth, jobs } = this.state;
    return this.side !== BOTH && (Boolean(worth) || jobs.solve.status === "running");
  }

  get isStudiosTurn() {
    return !this.#isUsers(this.state.path.length);
  }

  // The length of the path at the user's last turn, or -1.
  get lastTurn() {
    return this.state.path.findLastIndex((_, made) => this.#isUsers(made));
  }

  take(side) {
    tabStore.set("games side", (this.side = side));
    this.channel.repaint();
  }

  move(choice) {
    if (!this.isStudiosTurn && !this.channel.isBusy) super.move(choice);
  }

  // The studio's answer is taken back together with the move that it answered.
  async undo() {
    if (!(await this.form.accepted())) super.undo();
    else if (this.lastTurn >= 0) this.go(this.state.path.slice(0, this.lastTurn));
  }

  #isUsers(made) {
    return !this.hasOpponent || this.side === made % 2;
  }

  #keepUp() {
    clearTimeout(this.#answering);
    const { isBusy, isOnline } = this.channel;
    if (isBusy || !isOnline || this.form.isRefused || !this.addresses.here) return;
    const { path, moves } = this.state;
    // New rules may number the moves anew, or allow fewer of them.
    if (String(path) !== String(this.addresses.here.path)) this.addresses.renumber(path);
    const best = this.isStudiosTurn && moves.find((move) => move.best);
    if (best) this.#answering = setTimeout(() => this.#answer([...path, best.choice]), ANSWER_MS);
  }

  // An answer makes no entry in the history, so that Back leads to the user's own turns.
  #answer(path) {
    if (this.channel.isBusy) return;
    this.addresses.arrive({ puzzle: this.state.puzzle, path }, "replaceState");
    this.channel.tell("visit", this.addresses.here);
  }
}
