// The Scene card: ready-made scenes, opening files (also by dropping them), and saving.

import { h, numeral, setText, whenChanged } from "./dom.js";
import { numberField, textField } from "./fields.js";
import { button, card, row, shownIf } from "./widgets.js";

let handedOver = null; // files on their way to the view that they belong in

function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes]));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// `name` is one of the view's files. With no server, the tab's own copy is saved.
export function saveButton(channel, label, name, filename) {
  const save = async () => {
    const { file } = channel.isOnline ? await channel.tell("save", { name }) : {};
    const bytes = file ?? (channel.isOnline ? null : await channel.backup.unpack(name));
    if (bytes) download(bytes, filename);
  };
  return button(label, save, { symbol: "save" });
}

async function upload(channel, files, options) {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const most = channel.hello.mostUploadBytes;
  if (total > most)
    return { error: `${files[0].name}: the studio opens up to ${numeral(most / 1e6)} MB` };
  const bytes = await new Blob(files).arrayBuffer().catch(() => null);
  if (!bytes) return { error: `${files[0].name} cannot be read` };
  const [names, sizes] = [files.map((file) => file.name), files.map((file) => file.size)];
  return channel.ask("open", { names, sizes, data: new Uint8Array(bytes), options });
}

// A field for an answer that no button offers.
function typedAnswer(option, onAnswer) {
  const field = numberField(`Or type the ${option}`, { inputmode: "text" });
  field.input.addEventListener("keydown", ({ key }) => key === "Enter" && onAnswer(field.read()));
  const send = button("Open with these", () => onAnswer(field.read()));
  return h("div.row", {}, field.element, send);
}

export function sceneCard(screen, ...moreButtons) {
  const { channel } = screen;
  const size = textField("Size of a new one");
  const presets = row();
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  const status = h("p.note.report", { role: "status" });
  let opened = null;

  async function open(files, options = {}) {
    if (!files.length) return;
    screen.showFault(null);
    const { error, answers = [], typed, elsewhere, notes } = await upload(channel, files, options);
    if (error) {
      const actions = answers.map((answer) => [answer.label, () => open(files, answer.options)]);
      const form =
        typed && typedAnswer(typed, (value) => open(files, { ...options, [typed]: value }));
      screen.showFault({ error, actions, form });
    } else if (elsewhere) {
      handedOver = files;
      location.hash = elsewhere;
    } else {
      await channel.idle();
      const names = files.map((file) => file.name).join(" and ");
      opened = { epoch: channel.state.epoch, words: [`Opened ${names}`, ...notes].join("\n") };
      channel.repaint();
    }
  }

  const make = async (preset) =>
    size.complain((await channel.ask("new", { preset, size: size.read() })).error);
  const list = whenChanged((names) =>
    presets.replaceChildren(...names.map((name) => button(name, () => make(name)))),
  );
  channel.paintWith((state) => {
    if (state.isLearner) return;
    list(state.presets);
    size.input.placeholder = state.size;
    setText(status, opened?.epoch === state.epoch ? opened.words : "");
    if (handedOver && !screen.element.hidden) open(handedOver.splice(0));
  });

  picker.addEventListener("change", () => {
    open([...picker.files]);
    picker.value = "";
  });
  screen.element.addEventListener("dragover", (event) => event.preventDefault());
  screen.element.addEventListener("drop", (event) => {
    event.preventDefault();
    if (!channel.state.isLearner) open([...event.dataTransfer.files]);
  });

  const browse = button("Open", () => picker.click(), { symbol: "open" });
  const save = saveButton(channel, "Save", "scene", `${channel.view}-scene.json`);
  const files = row(browse, save, ...moreButtons);
  const element = card("Scene", presets, size.element, files, picker, status);
  return shownIf(channel, (state) => !state.isLearner, element);
}
