// Labelled inputs, each with a bubble below it for what is wrong with its value. A bubble floats, so
// that nothing moves when it appears.
//
// A maker returns { element, read, write, complain }. `setting` binds one to a value on the server.

import { h, numeral, setText, whenChanged } from "./dom.js";

let made = 0;

function field(label, input, { layout, help, control = input, read, write }) {
  input.id = `field-${++made}`;
  const problem = h("p.problem", { id: `${input.id}-problem`, role: "alert" });
  input.setAttribute("aria-describedby", problem.id);
  const element = h(
    layout ? `div.field.${layout}` : "div.field",
    {},
    h("label", { for: input.id }, label),
    control,
    problem,
    help && h("p.note", {}, help),
  );
  // A complaint is about one value, and shows whenever the field holds that.
  let complaint = {};
  const show = () => {
    const words = complaint.value === input.value.trim() ? complaint.words : null;
    setText(problem, words ?? "");
    input.ariaInvalid = String(Boolean(words));
  };
  const complain = (words) => {
    complaint = { words, value: input.value.trim() };
    show();
  };
  input.addEventListener("input", show);
  return { element, label, input, read, write, complain, event: "change" };
}

export function textField(label, { placeholder, inputmode, ...rest } = {}) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const input = h("input", { type: "text", placeholder, inputmode, ...plain });
  const write = (value) => (input.value = value ?? "");
  for (const event of ["input", "change", "blur"])
    input.addEventListener(event, () => input.toggleAttribute("data-typed", event === "input"));
  return field(label, input, { read: () => input.value.trim(), write, ...rest });
}

// Blank is null. What is not a number goes to the server as text, which says what it wants.
export function numberField(label, options) {
  const text = textField(label, { inputmode: "decimal", ...options });
  const read = () => {
    const typed = text.read();
    if (typed === "") return null;
    return Number.isFinite(Number(typed)) ? Number(typed) : typed;
  };
  return { ...text, read };
}

export function checkField(label, options) {
  const input = h("input", { type: "checkbox" });
  // A file may give a list, which holds both answers.
  const write = (value) =>
    Object.assign(input, { checked: Boolean(value), indeterminate: Array.isArray(value) });
  return field(label, input, { read: () => input.checked, write, ...options });
}

// Each option is [value, label]. A value from a file that is none of them is shown as it is.
export function selectField(label, options, rest) {
  const option = (value, text) => h("option", { value: JSON.stringify(value) }, text);
  const input = h(
    "select",
    {},
    options.map(([value, text]) => option(value, text)),
  );
  const write = (value = null) => {
    const code = JSON.stringify(value);
    if (![...input.options].some((each) => each.value === code)) input.append(option(value, code));
    input.value = code;
  };
  return field(label, input, { read: () => JSON.parse(input.value), write, ...rest });
}

// A slider over a list of values.
export function sliderField(label, values, { unit = "", ...rest } = {}) {
  const input = h("input", { type: "range", min: 0, max: values.length - 1 });
  const output = h("output");
  const read = () => values[input.value];
  const tell = (value) => setText(output, (input.ariaValueText = numeral(value) + unit));
  const write = (value) => {
    input.value = Math.max(
      values.findLastIndex((each) => each <= value),
      0,
    );
    tell(value);
  };
  input.addEventListener("input", () => tell(read()));
  const control = h("div.slider", {}, input, output);
  return { ...field(label, input, { control, read, write, ...rest }), event: "input" };
}

// The library names a value by its keyword, and a blank as None.
const inPageWords = (error, name, label) =>
  error.replace(new RegExp(`^${name}(?= must)`), label.split(",")[0]).replace(/not None$/, "not blank");

// Bind a field to one of the view's `settings`. A value that is refused gives way to the one in
// force, and the reason stays until the next thing is done.
export function setting(channel, name, { element, label, input, read, write, complain, event }) {
  let [pending, replies] = [0, 0];
  input.addEventListener(event, async () => {
    pending += 1;
    const { error } = await channel.ask("set", { name, value: read() });
    await channel.idle();
    [pending, replies] = [pending - 1, replies + 1];
    complain(error && inPageWords(error, name, label));
    channel.repaint();
  });
  for (const next of ["pointerdown", "keydown"]) addEventListener(next, () => complain(null));
  const update = whenChanged((code) => write(JSON.parse(code)));
  channel.paintWith(({ settings }) => {
    element.hidden = !(name in settings);
    const isHeld = pending > 0 || "typed" in input.dataset;
    if (!isHeld) update(JSON.stringify(settings[name] ?? null), replies);
  });
  return element;
}
