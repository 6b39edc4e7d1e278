// What to predict, and how.

import { fill, folded, h } from "../dom.js";
import { field, levelsOf, select, textInput } from "../fields.js";
import { percent, stem } from "../format.js";

export const METHODS = {
  auto: "Automatic",
  ols: "Least squares",
  bootstrap: "Bootstrap",
  quantile: "Quantile regression",
  gbm: "Gradient boosting",
  external: "Your own predictions",
};
const DEFAULT_LEVEL = 0.95;
const OWNERS = { transform: "ols", learner: "bootstrap", prediction: "external" };
const NEVER_FEATURES = ["id", "weight", "group", "prediction", "target"];
const IDENTIFYING = ["identifier", "row number"];
const NONE = ["", "None"];

export class TrainOptions {
  #controls = {};
  #fields = {};
  #nameHint = h("span");
  #taken;

  /** `taken` holds the names of existing models. */
  constructor(columns, file, taken) {
    this.#taken = taken;
    const numbers = columns.filter(({ type }) => type === "number");
    this.element = h(
      "div.stack",
      h("div.fields", this.#mainFields(numbers, file)),
      folded("More options", h("div.fields", this.#moreFields(columns, numbers))),
    );
  }

  /** Shows the fields of the chosen method, and what training under this name would do. */
  update() {
    const { method, model } = this.#controls;
    for (const [option, owner] of Object.entries(OWNERS)) {
      this.#fields[option].hidden = method.value !== owner;
    }
    const replacing = "This model exists. Whoever calls it by name will get the new version.";
    const exists = this.#taken.has(model.value);
    fill(this.#nameHint, exists ? h("strong", replacing) : "Small letters, digits, - and _.");
  }

  values() {
    const shown = Object.entries(this.#controls).filter(([name]) => !this.#fields[name].hidden);
    return Object.fromEntries(shown.map(([name, { value }]) => [name, value]));
  }

  /** From a column's name to its part, for the columns that cannot be features. */
  roles() {
    const values = this.values();
    return new Map(NEVER_FEATURES.map((role) => [values[role], role]));
  }

  #add(option, label, control, hint) {
    this.#controls[option] = control;
    return (this.#fields[option] = field(label, control, { option, hint }));
  }

  #mainFields(numbers, file) {
    const likely = numbers.findLast(({ ignored }) => !ignored);
    const target = select(names(numbers), likely?.name);
    const levels = levelsOf({ level: DEFAULT_LEVEL }).map((level) => [level, percent(level)]);
    const name = textInput({ value: freeName(file, this.#taken) });
    return [
      this.#add("target", "Column to predict", target, "It must hold numbers."),
      this.#add("level", "Level", select(levels, DEFAULT_LEVEL), "The share of outcomes to hold."),
      this.#add("model", "Model name", name, this.#nameHint),
    ];
  }

  #moreFields(columns, numbers) {
    const anyOf = (some, chosen) => select([NONE, ...names(some)], chosen);
    const id = anyOf(columns, columns.find(({ ignored }) => IDENTIFYING.includes(ignored))?.name);
    const time = select([NONE, ["row_order", "The order of the rows"], ...names(columns)]);
    const scale = select([NONE, ["log", "Logarithm"]]);
    const learner = select(["linear", "forest", "boosting"]);
    return [
      this.#add(
        "method",
        "Method",
        select(Object.entries(METHODS)),
        "Automatic suits most tables.",
      ),
      this.#add("transform", "Transform", scale, "For a target that varies by a percentage."),
      this.#add("learner", "Learner", learner, "What is refitted on each resample."),
      this.#add("prediction", "Your predictions", anyOf(numbers), "The column that holds them."),
      this.#add("time", "Time", time, "Set it when you will predict later rows."),
      this.#add("group", "Group", anyOf(columns), "Marks rows of one patient, shop or the like."),
      this.#add("by", "Segments", anyOf(columns), "Each segment gets the level by itself."),
      this.#add("id", "Row identifier", id, "Repeated beside each prediction."),
      this.#add("weight", "Weight", anyOf(numbers), "Larger for rows that are less noisy."),
      this.#add("floor", "Lowest possible outcome", textInput()),
      this.#add("ceiling", "Highest possible outcome", textInput()),
    ];
  }
}

const names = (columns) => columns.map(({ name }) => name);

/** Never a name in use: a new version would change what that model's callers get. */
function freeName(file, taken) {
  const words = stem(file).toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
  const base = (words.match(/[a-z0-9]+/g)?.join("-") ?? "model").slice(0, 56);
  let name = base;
  for (let number = 2; taken.has(name); number++) name = `${base}-${number}`;
  return name;
}
