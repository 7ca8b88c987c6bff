// What the Jugs and Puzzles views share: the address, the toolbar, hints, and playing a path.
//
// The address is the one record of the puzzle and the path. Every move changes it, and the server
// is told what it then says, so Back, reload and a shared link all work alike.

import { h, numeral, plural, setText, showOnly } from "../dom.js";
import { button } from "../widgets.js";

const isPrefix = (path, whole) => path.every((choice, index) => choice === whole[index]);

export class Explorer {
  isHinting = false;
  fields = {}; // by name, for the server's complaints
  #screen;
  #pace;
  #address = null;
  #script = null;
  #timer = null;
  #wish = null; // what to do once the way to the goal is known

  constructor(screen, { standard, pace }) {
    this.channel = screen.channel;
    this.#screen = screen;
    this.#pace = pace;
    screen.onEnter = (query) => {
      this.#halt();
      const { path = "", ...puzzle } = Object.fromEntries(query);
      const choices = path ? path.split(".").map(Number) : [];
      this.#visit(Object.keys(puzzle).length ? puzzle : standard, choices);
    };
    screen.onLeave = () => this.#halt();
    this.channel.paintWith((state) => this.#grant(state));
  }

  get state() {
    return this.channel.state;
  }

  // Paint only once there is a puzzle.
  paintWith(painter) {
    this.channel.paintWith((state) => state.puzzle && painter(state));
  }

  // The address changes only if the server accepts the puzzle.
  async open(puzzle) {
    this.#halt();
    if (await this.#visit(puzzle, [])) this.#record("pushState");
  }

  go(path, how = "pushState") {
    if (how === "pushState") this.#halt();
    const visit = this.#visit(this.state.puzzle, path);
    this.#record(how);
    return visit;
  }

  move(choice) {
    this.go([...this.state.path, choice]);
  }

  // Walk a path at a pace that can be followed, from here if it passes here.
  async play(script) {
    const { path } = this.state;
    const begun = this.go(script.slice(0, isPrefix(path, script) ? path.length + 1 : 0));
    this.#script = script;
    const next = (isSound) => {
      if (this.#script !== script) return;
      const done = this.#address.path.length;
      if (!isSound || done >= script.length) return this.#halt();
      const onward = async () => next(await this.go(script.slice(0, done + 1), "replaceState"));
      this.#timer = setTimeout(onward, this.#pace);
    };
    next(await begun);
  }

  toolbar() {
    const want = (wish) => {
      this.#wish = wish;
      if (this.state.left == null) this.channel.tell("search", { job: "solve" });
      this.channel.repaint();
    };
    const undo = button("Undo", () => this.go(this.#address.path.slice(0, -1)), {
      symbol: "undo",
      title: "U",
    });
    const restart = button("Restart", () => this.go([]), { symbol: "restart", title: "R" });
    const hint = button("Hint", () => want("hint"), { symbol: "hint", title: "H" });
    const solve = button("Solve from here", () => want("solve"), {
      symbol: "play",
      primary: true,
      title: "S",
    });
    const stop = button("Stop", () => this.#stop(), { symbol: "pause", primary: true, title: "S" });
    const status = h("p.status", { role: "status" });
    for (const [name, target] of Object.entries({ u: undo, r: restart, h: hint })) {
      this.#screen.shortcuts.set(name, () => target.click());
    }
    this.#screen.shortcuts.set("s", () => (stop.hidden ? solve : stop).click());
    this.paintWith((state) => {
      const isRunning = this.#script !== null || state.jobs.solve?.status === "running";
      undo.disabled = restart.disabled = state.path.length === 0;
      hint.disabled = solve.disabled =
        !state.facts.hasGoal || state.isGoal || Boolean(state.impossible);
      showOnly(isRunning ? stop : solve, [solve, stop]);
      const hasFailed = (state.jobs.solve ?? state.jobs.glance)?.status === "failed";
      status.dataset.mood = state.isGoal ? "good" : state.impossible || hasFailed ? "bad" : "";
      setText(status, outlook(state));
    });
    stop.hidden = true;
    for (const each of [undo, restart, hint, solve]) each.disabled = true;
    return h("div.bar.spread", {}, h("div.row", {}, solve, stop, hint, undo, restart), status);
  }

  async #visit(puzzle, path) {
    const before = this.#address;
    this.#address = { puzzle, path };
    this.isHinting = false;
    this.#wish = null;
    const reply = await this.channel.ask("visit", { puzzle, path });
    for (const [name, field] of Object.entries(this.fields)) {
      field.complain(reply.field === name ? reply.error : null);
      if (reply.field && !before && name in puzzle) field.write(puzzle[name]); // from a faulty link
    }
    if (reply.field) this.#address = before;
    else if (reply.error) this.channel.onFault(reply);
    return !reply.error;
  }

  #record(how) {
    const { puzzle, path } = this.#address;
    const query = new URLSearchParams(path.length ? { ...puzzle, path: path.join(".") } : puzzle);
    const readable = String(query).replaceAll("%2C", ",").replaceAll("%2F", "/");
    const hash = `#${this.channel.view}${readable && "?"}${readable}`;
    if (hash !== location.hash) history[how](null, "", hash);
  }

  #halt() {
    clearTimeout(this.#timer);
    this.#script = null;
    this.channel.repaint();
  }

  #stop() {
    this.#halt();
    if (this.state.jobs.solve) this.channel.tell("stop", { job: "solve" });
  }

  async #grant({ left }) {
    if (!this.#wish || left == null) return;
    const wish = this.#wish;
    this.#wish = null;
    if (wish === "hint") {
      this.isHinting = true;
    } else {
      const { path } = await this.channel.tell("plan");
      if (path) this.play(path);
    }
  }
}

function outlook({ path, isGoal, left, costLeft, impossible, jobs, facts }) {
  const made = plural(path.length, "move");
  if (isGoal) return `Solved in ${made}`;
  if (impossible) return `No solution: ${impossible}`;
  if (left != null) {
    const cost = costLeft == null ? "" : `, at a cost of ${numeral(costLeft)}`;
    return `${made} made · ${numeral(left)} to go${cost}`;
  }
  const failed = jobs.glance?.status === "failed" ? jobs.glance : null;
  const words = jobs.solve?.status === "running" ? jobs.solve.words || "Searching…" : null;
  const report = jobs.solve ?? failed;
  if (report) return words ?? [report.words, ...report.trace].join("\n");
  return facts.hasGoal ? `${made} made` : `${made} made · there is no goal`;
}
