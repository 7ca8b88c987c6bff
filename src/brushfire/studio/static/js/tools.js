// The tool that the pointer holds. Number keys choose one, and the last always pans.

import { selectField, setting } from "./fields.js";
import { tabStore } from "./storage.js";
import { choices } from "./widgets.js";

const BRUSHES = [1, 2, 3, 5, 8, 12, 20, 32, 64];

export const sizeField = (label, sizes) =>
  selectField(
    label,
    sizes.map((size) => [size, size]),
    { layout: "inline" },
  );

export class Tools {
  #channel;

  // Each tool is [name, label, icon, test]. One with a test is offered only in states that pass it.
  constructor(screen, tools) {
    const { channel } = screen;
    const all = [...tools, ["pan", "Pan", "pan"]];
    const pick = (name) => {
      this.name = screen.element.dataset.tool = name;
      picker.show(name);
      tabStore.set(`tool ${channel.view}`, name);
      channel.repaint();
    };
    const options = all.map(([name, label, symbol], at) => [name, label, symbol, `Key ${at + 1}`]);
    const picker = choices("Tool", options, pick);
    const buttons = [...picker.element.children];
    buttons.forEach((button, at) =>
      screen.shortcuts.set(String(at + 1), () => button.hidden || button.click()),
    );
    channel.paintWith((state) =>
      all.forEach(([, , , test], at) => (buttons[at].hidden = test?.(state) === false)),
    );
    const kept = tabStore.get(`tool ${channel.view}`);
    pick(all.some(([name]) => name === kept) ? kept : all[0][0]);
    const brush = setting(channel, "brush", sizeField("Brush", BRUSHES));
    this.elements = [picker.element, brush];
    this.#channel = channel;
  }

  // Begin a stroke of the tool, as a stage's `grab` does.
  stroke({ cell }) {
    if (this.name === "pan") return null;
    const tool = this.name;
    let start = cell;
    const paint = (end, joins) => {
      this.#channel.tell("paint", { tool, start, end, joins });
      start = end;
    };
    paint(cell, false);
    return { drag: (spot) => paint(spot.cell, true) };
  }
}
