// Where a puzzle's view is and has been, for the address bar, its tab, and Undo. Reloads keep it.
//
// An address is { puzzle, path }.

import { tabStore } from "../storage.js";

const MOST_UNDOS = 200;

export function parseAddress(query, standard) {
  const { path = "", ...puzzle } = Object.fromEntries(query);
  return {
    puzzle: Object.keys(puzzle).length ? puzzle : standard,
    path: path ? path.split(".").map(Number) : [],
  };
}

export class Addresses {
  #view;
  #past;
  #future;

  constructor(view) {
    this.#view = view;
    const { here = null, past = [], future = [] } = tabStore.get(`addresses ${view}`) ?? {};
    [this.here, this.#past, this.#future] = [here, past, future];
  }

  get canUndo() {
    return this.#past.length > 0 || this.here?.path.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  // `how` is the method of `history` by which the address bar follows, if it must.
  arrive(address, how) {
    if (this.here && this.#hash(address) !== this.#hash(this.here))
      [this.#past, this.#future] = [[...this.#past, this.here].slice(-MOST_UNDOS), []];
    this.#set(address, how);
  }

  // Under new rules the numbers in a path mean other moves, so earlier paths are forgotten.
  renumber(path) {
    [this.#past, this.#future] = [[], []];
    this.#set({ ...this.here, path }, "replaceState");
  }

  // With nothing earlier, as after following a link, the last move is taken back.
  undo() {
    const { puzzle, path } = this.here;
    this.#future.push(this.here);
    this.#set(this.#past.pop() ?? { puzzle, path: path.slice(0, -1) }, "pushState");
  }

  redo() {
    this.#past.push(this.here);
    this.#set(this.#future.pop(), "pushState");
  }

  #set(address, how) {
    const hash = this.#hash((this.here = address));
    const isShown = location.hash.split("?")[0] === `#${this.#view}`;
    if (how && isShown && hash !== location.hash) history[how](null, "", hash);
    tabStore.set(`tab ${this.#view}`, hash);
    const kept = { here: address, past: this.#past, future: this.#future };
    tabStore.set(`addresses ${this.#view}`, kept);
  }

  #hash({ puzzle, path }) {
    const query = new URLSearchParams(path.length ? { ...puzzle, path: path.join(".") } : puzzle);
    const readable = String(query).replaceAll("%2C", ",").replaceAll("%2F", "/");
    return `#${this.#view}${readable && "?"}${readable}`;
  }
}
