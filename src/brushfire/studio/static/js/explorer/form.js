// The fields that name a puzzle. They show the puzzle in force, or else a refusal of what they hold.

import { whenChanged } from "../dom.js";

export class PuzzleForm {
  isRefused = false;
  #explorer;
  #fields;
  #typing = null;
  #pending = null;
  #resets = 0;

  // `read(name)` returns the puzzle, given the field that changed. `values(state)` returns the
  // reverse: what each field shows.
  constructor(explorer, { fields, read, values }) {
    this.#explorer = explorer;
    this.#fields = fields;
    const { channel } = explorer;
    for (const [name, { input }] of Object.entries(fields)) {
      const note = (typing) => {
        this.#typing = typing;
        channel.repaint();
      };
      input.addEventListener("input", () => note(name));
      input.addEventListener("blur", () => note(null));
      input.addEventListener("change", () => {
        note(null);
        this.submit(read(name));
      });
    }
    const show = whenChanged(() => {
      for (const [name, value] of Object.entries(values(channel.state)))
        if (name !== this.#typing) fields[name].write(value);
    });
    explorer.paintWith(({ puzzle, facts }) => {
      if (!this.isRefused && !this.#pending) show(puzzle, facts, this.#resets);
    });
  }

  // Whether the fields may hold another puzzle than the board, and no verdict on it is in yet.
  get isChanging() {
    return this.#typing !== null || this.#pending !== null;
  }

  // Resolves to whether the board is now the puzzle that the fields hold.
  async accepted() {
    this.#fields[this.#typing]?.input.blur(); // a tap on a button does not always enter the text
    while (this.#pending) await this.#pending;
    return !this.isRefused;
  }

  // Show the server's reply to a puzzle. One from a faulty link is put in the fields to be mended.
  judge({ field, error }, linked = {}) {
    this.isRefused = Boolean(field);
    this.#resets += 1;
    for (const [name, each] of Object.entries(this.#fields)) {
      if (field && name in linked) each.write(linked[name]);
      each.complain(field === name ? error : null);
    }
    this.#explorer.channel.repaint();
  }

  // Open a puzzle as if the fields had been set to it.
  submit(puzzle) {
    const { channel } = this.#explorer;
    const opening = this.#explorer
      .open(puzzle)
      .then(() => channel.idle())
      .then(() => {
        if (this.#pending === opening) this.#pending = null;
        channel.repaint();
      });
    this.#pending = opening;
  }
}
