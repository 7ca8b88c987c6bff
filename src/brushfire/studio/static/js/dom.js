// Elements from code. A string only ever becomes a text node, so users' text cannot be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

// `tag` may carry classes, as in "div.row.even".
function maker(namespace) {
  return (tag, attributes = {}, ...children) => {
    const [name, ...classes] = tag.split(".");
    const element = document.createElementNS(namespace, name);
    if (classes.length) element.classList.add(...classes);
    return fill(element, attributes, children);
  };
}

export const h = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

// Writing the same text again would lay the page out, and have a screen reader repeat it.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Of controls that take each other's place, show one or none. The keyboard's focus goes with it.
export function showOnly(wanted, controls, heir = wanted) {
  const hadFocus = controls.includes(document.activeElement);
  for (const control of controls) control.hidden = control !== wanted;
  if (hadFocus) heir?.focus({ preventScroll: true });
}

// Returns a function that calls `work` only when an argument differs from the last call's.
export function whenChanged(work) {
  let last = null;
  return (...args) => {
    if (last && args.every((arg, index) => Object.is(arg, last[index]))) return;
    last = args;
    work(...args);
  };
}

const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });

export const numeral = (value) =>
  typeof value === "number" ? NUMBERS.format(value) : (value ?? "–");
export const plural = (count, noun) => `${numeral(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);
