// One field for each value that a model needs, filled in with a typical row.

import { h } from "../dom.js";
import { field, select, textInput, typedNumber } from "../fields.js";
import { cell, shortened } from "../format.js";

const MOST_LABELS_LISTED = 500;
const UNKNOWN = "Unknown";

export function rowFields(card) {
  const inputs = neededColumns(card).map((column) => ({ ...column, control: controlFor(column) }));
  const labelled = ({ name, control, min, max, hint }) => {
    const seen = min === undefined || min === null ? hint : `Seen: ${cell(min)} to ${cell(max)}`;
    return field(name, control, { column: name, hint: seen });
  };
  const value = ({ type, control }) =>
    type === "number" ? typedNumber(control) : control.value || null;
  return {
    element: h("div.fields", inputs.map(labelled)),
    read: () => Object.fromEntries(inputs.map((input) => [input.name, value(input)])),
  };
}

function neededColumns({ features, target, options: { prediction, weight, by } }) {
  const plain = (name) => name.trim().toLowerCase();
  const isFeature = (name) => features.some((feature) => plain(feature.name) === plain(name));
  const others = [
    {
      name: prediction,
      type: "number",
      typical: shortened(target.mean),
      hint: "Your own model's prediction.",
    },
    { name: weight, type: "number", typical: 1, hint: "The row's weight." },
    { name: by, type: "category", hint: "The row's segment." },
  ];
  return [...features, ...others.filter(({ name }) => name && !isFeature(name))];
}

function controlFor({ type, categories, typical, min, max }) {
  if (categories?.length <= MOST_LABELS_LISTED) {
    return select([...categories, ["", `(${UNKNOWN})`]], typical);
  }
  if (type === "datetime" && /^\d{4}-\d\d-\d\d$/.test(typical)) {
    return h("input", { type: "date", value: typical });
  }
  // Rounding must not take the typical row outside the training range.
  const short = type === "number" ? shortened(typical) : typical;
  return textInput({ value: short < min || short > max ? typical : short, placeholder: UNKNOWN });
}
