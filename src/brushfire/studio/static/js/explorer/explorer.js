// What the Jugs and Puzzles views share: going to a place, undoing that, hints, and playing a path.
//
// The address is the one record of the puzzle and the path. Every move changes it, and the server
// is told what it then says, so Back, reload and a shared link all work alike.

import { Addresses, parseAddress } from "./addresses.js";
import { PuzzleForm } from "./form.js";

const isPrefix = (path, whole) => path.every((choice, index) => choice === whole[index]);

export class Explorer {
  isHinting = false;
  #pace;
  #script = null;
  #timer = null;
  #solvedFrom = []; // the path from which Solve last set out
  #wish = null; // what to do once the way to the goal is known

  constructor(screen, { standard, pace, form }) {
    this.screen = screen;
    this.channel = screen.channel;
    this.addresses = new Addresses(this.channel.view);
    this.form = new PuzzleForm(this, form);
    this.#pace = pace;
    screen.onEnter = (query) => this.#enter(parseAddress(query, standard));
    screen.onLeave = () => this.#halt();
    this.paintWith((state) => {
      screen.element.classList.toggle("refused", this.form.isRefused);
      if (!this.channel.isBusy) this.#grant(state);
    });
  }

  get state() {
    return this.channel.state;
  }

  get isPlaying() {
    return this.#script !== null;
  }

  // Paint only once there is a puzzle.
  paintWith(painter) {
    this.channel.paintWith((state) => state.puzzle && painter(state));
  }

  // The address changes only if the server accepts the puzzle.
  async open(puzzle) {
    this.#halt();
    const address = { puzzle, path: [] };
    const reply = await this.#visit(address);
    this.form.judge(reply);
    if (!reply.field && this.channel.isOnline) this.addresses.arrive(address, "pushState");
  }

  go(path) {
    this.#halt();
    return this.#walk(path, "pushState");
  }

  move(choice) {
    this.go([...this.state.path, choice]);
  }

  // Walk a path at a pace that can be followed: from here if it goes on from here.
  async play(script) {
    const { path } = this.state;
    const goesOn = path.length < script.length && isPrefix(path, script);
    const begun = this.go(script.slice(0, goesOn ? path.length + 1 : 0));
    this.#script = script;
    this.reveal();
    const next = (isSound) => {
      if (this.#script !== script) return;
      const done = this.addresses.here.path.length;
      if (!isSound || done >= script.length) return this.#halt();
      const onward = async () => next(await this.#walk(script.slice(0, done + 1), "replaceState"));
      this.#timer = setTimeout(onward, this.#pace);
    };
    next(await begun);
  }

  // On a phone the lists lie far below the board.
  reveal() {
    this.screen.element.querySelector(".play").scrollIntoView({ block: "nearest" });
  }

  async search(job, options) {
    if (await this.form.accepted()) this.channel.tell("search", { job, ...options });
  }

  // At the goal the board goes back to where it was solved from, for this method to find its way.
  async choose(method) {
    this.#halt();
    [this.isHinting, this.#wish] = [false, null];
    await this.form.accepted();
    const { isGoal, path } = this.state;
    this.channel.tell("method", { name: method });
    if (isGoal) this.go(isPrefix(this.#solvedFrom, path) ? this.#solvedFrom : []);
  }

  // Take up the latest version of the user's file.
  async reread() {
    this.#halt();
    [this.isHinting, this.#wish, this.#solvedFrom] = [false, null, []];
    const reply = await this.channel.ask("reread");
    if (reply.path) this.addresses.renumber(reply.path);
    if (this.channel.isOnline) this.channel.onFault(reply.error ? reply : null);
    return reply;
  }

  // `wish` is "hint" or "solve". At the goal, to solve is to play the way there again.
  async want(wish) {
    if (!(await this.form.accepted())) return;
    const { isGoal, path, left, facts } = this.state;
    if (isGoal) return wish === "solve" && path.length && this.play(path);
    if (!facts.hasGoal) return;
    this.#wish = wish;
    if (left == null) this.search("solve");
    this.channel.repaint();
  }

  stop() {
    this.#halt();
    this.#wish = null;
    if (this.state.jobs.solve) this.channel.tell("stop", { job: "solve" });
  }

  // Undo first takes back a puzzle that was refused.
  async undo() {
    if (!(await this.form.accepted()) && this.state.puzzle) this.#retrace(() => {});
    else if (this.addresses.canUndo) this.#retrace(() => this.addresses.undo());
  }

  async redo() {
    await this.form.accepted();
    if (this.addresses.canRedo) this.#retrace(() => this.addresses.redo());
  }

  async #retrace(step) {
    if (!this.channel.isOnline) return;
    this.#halt();
    step();
    this.form.judge(await this.#visit(this.addresses.here), this.addresses.here.puzzle);
  }

  async #enter(address) {
    this.#halt();
    if (!this.channel.isOnline) return;
    const reply = await this.#visit(address);
    this.form.judge(reply, address.puzzle);
    if (!reply.field) this.addresses.arrive(address);
  }

  // A press on the board means nothing while the form holds another puzzle.
  async #walk(path, how) {
    const isOutdated = this.form.isRefused || (this.form.isChanging && how === "pushState");
    if (isOutdated || !this.channel.isOnline) return false;
    this.addresses.arrive({ puzzle: this.state.puzzle, path }, how);
    return !(await this.#visit(this.addresses.here)).error;
  }

  async #visit(address) {
    this.isHinting = false;
    this.#wish = null;
    const reply = await this.channel.ask("visit", address);
    if (!reply.field && this.channel.isOnline) this.channel.onFault(reply.error ? reply : null);
    return reply;
  }

  #halt() {
    clearTimeout(this.#timer);
    this.#script = null;
    this.channel.repaint();
  }

  async #grant({ left }) {
    if (!this.#wish || left == null) return;
    const wish = this.#wish;
    this.#wish = null;
    if (wish === "hint") {
      this.isHinting = true;
    } else {
      this.#solvedFrom = this.state.path;
      const { path } = await this.channel.tell("plan");
      if (path) this.play(path);
    }
  }
}
