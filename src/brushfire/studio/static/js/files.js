// The Scene card: ready-made scenes, opening files (also by dropping them), and saving.

import { h, numeral, setText, whenChanged } from "./dom.js";
import { textField } from "./fields.js";
import { button, card, row, shownIf } from "./widgets.js";

let handedOver = null; // files on their way to the view that they belong in

function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveButton(channel, label, name, args) {
  const save = async () => {
    const { file } = await channel.tell("save", args);
    if (file) download(file, name);
  };
  return button(label, save, { symbol: "save" });
}

export function sceneCard(screen, ...moreButtons) {
  const { channel } = screen;
  const size = textField("Size of a new one");
  const walls = textField("Walls in the file", { placeholder: "X* or 1 or light" });
  const presets = row();
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const problem = h("p.problem", { role: "alert" });
  const opened = h("p.note", { role: "status" });
  let chosen = [];

  async function send(files) {
    const total = files.reduce((sum, file) => sum + file.size, 0);
    const most = channel.hello?.mostUploadBytes ?? Infinity;
    if (total > most)
      return { error: `${files[0].name}: the studio opens up to ${numeral(most / 1e6)} MB` };
    const bytes = await new Blob(files).arrayBuffer().catch(() => null);
    if (!bytes) return { error: `${files[0].name} cannot be read` };
    const [names, sizes] = [files.map((file) => file.name), files.map((file) => file.size)];
    return channel.ask("open", {
      names,
      sizes,
      data: new Uint8Array(bytes),
      walls: walls.read() || null,
    });
  }

  async function open(files) {
    if (!files.length) return;
    if (files !== chosen) walls.write("");
    chosen = files;
    const { error, elsewhere } = await send(files);
    setText(problem, error ?? "");
    setText(
      opened,
      error || elsewhere ? "" : `Opened ${files.map((file) => file.name).join(" and ")}`,
    );
    walls.element.hidden = !(walls.read() || error?.includes("--walls"));
    if (error) problem.scrollIntoView({ block: "nearest" });
    if (elsewhere) {
      handedOver = files;
      location.hash = elsewhere;
    }
  }

  const make = async (preset) => {
    size.complain((await channel.ask("new", { preset, size: size.read() })).error);
    for (const words of [problem, opened]) setText(words, "");
    walls.element.hidden = true;
  };
  const list = whenChanged((names) =>
    presets.replaceChildren(...names.map((name) => button(name, () => make(name)))),
  );
  channel.paintWith((state) => {
    if (state.isLearner) return;
    list(state.presets);
    size.input.placeholder = state.size;
    if (handedOver && !screen.element.hidden) open(handedOver.splice(0));
  });

  picker.addEventListener("change", () => {
    open([...picker.files]);
    picker.value = "";
  });
  walls.input.addEventListener("change", () => open(chosen));
  walls.element.hidden = true;
  screen.element.addEventListener("dragover", (event) => event.preventDefault());
  screen.element.addEventListener("drop", (event) => {
    event.preventDefault();
    if (!channel.state.isLearner) open([...event.dataTransfer.files]);
  });

  const browse = button("Open", () => picker.click(), { symbol: "open" });
  const files = row(
    browse,
    saveButton(channel, "Save", `${channel.view}-scene.json`),
    ...moreButtons,
  );
  const element = card(
    "Scene",
    presets,
    size.element,
    files,
    picker,
    problem,
    walls.element,
    opened,
  );
  return shownIf(channel, (state) => !state.isLearner, element);
}
