// Labelled inputs, each with a place beside it for what is wrong with its value.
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
  const complain = (words) => {
    setText(problem, words ?? "");
    input.ariaInvalid = String(Boolean(words));
  };
  return { element, input, read, write, complain, event: "change" };
}

export function textField(label, { placeholder, inputmode, ...rest } = {}) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  const input = h("input", { type: "text", placeholder, inputmode, ...plain });
  const write = (value) => (input.value = value ?? "");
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
  const write = (value) => (input.checked = Boolean(value));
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

// Bind a field to one of the view's `settings`.
export function setting(channel, name, { element, input, read, write, complain, event }) {
  let pending = 0;
  input.addEventListener(event, async () => {
    pending += 1;
    complain((await channel.ask("set", { name, value: read() })).error);
    pending -= 1;
  });
  const update = whenChanged((code) => {
    write(JSON.parse(code));
    complain(null);
  });
  channel.paintWith(({ settings }) => {
    element.hidden = !(name in settings);
    if (!pending) update(JSON.stringify(settings[name] ?? null));
  });
  return element;
}
