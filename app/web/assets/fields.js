// Form controls with their labels.

import { fill, h } from "./dom.js";

const LEVELS = [0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99];
const PLAIN_NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
let made = 0;

/** `option` or `column` says which errors and warnings belong beside the control. */
export function field(label, control, { hint, option, column } = {}) {
  control.id ||= `field-${++made}`;
  const help = h("div.hint", { id: `${control.id}-hint` }, hint);
  control.setAttribute("aria-describedby", help.id);
  const cause = { "data-option": option, "data-column": column };
  return h("div.field", cause, h("label", { for: control.id }, label), control, help);
}

export const textInput = (attributes = {}) =>
  h("input", { type: "text", autocomplete: "off", autocapitalize: "off", ...attributes });

/** Each choice is a value, or `[value, label]`. */
export function select(choices, chosen, attributes = {}) {
  return offer(h("select", attributes), choices, chosen);
}

export function offer(control, choices, chosen) {
  const option = (choice) => {
    const [value, label] = Array.isArray(choice) ? choice : [choice, choice];
    return h("option", { value, selected: value === chosen }, label);
  };
  return fill(control, choices.map(option));
}

/** The usual levels that a model supports, and its own. */
export function levelsOf({ level, max_level }) {
  const usual = LEVELS.filter((each) => each <= (max_level ?? 1));
  return [...new Set([...usual, level])].sort((a, b) => a - b);
}

/** Null when blank. What is not plainly a number stays text, for the service to read or refuse. */
export function typedNumber(control) {
  const text = control.value.trim();
  return PLAIN_NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text || null;
}
