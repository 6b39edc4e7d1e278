// The answer for one row: a line, and a sentence for each thing on it.

import { fill, h, named } from "../dom.js";
import { figure, percent, range, scaleOf, share } from "../format.js";
import { IntervalLine } from "./interval-line.js";

export class Forecast {
  #target;
  #line = new IntervalLine();
  #headline = h("div.headline", { role: "status" });
  #sentences = h("dl.sentences");
  element = h("div.stack");

  constructor(target) {
    this.#target = target;
  }

  show({ level, predictions: [row], warnings }) {
    const mean = figure(row.mean, scaleOf(row));
    const outcomes = range(row.pi_lower, row.pi_upper);
    const doubted = new Set(warnings.map(({ column }) => column).filter(Boolean));
    const caution = `Mind the warning beside ${[...doubted].join(", ")}.`;
    fill(
      this.#headline,
      h("p.hint", "Expected ", named(this.#target)),
      h("p.figure", mean),
      h("p", `${percent(level)} of outcomes: `, h("strong", outcomes)),
      doubted.size > 0 && h("p.caution", caution),
    );
    this.#line.draw(row);
    fill(
      this.#sentences,
      sentence(
        "pi",
        `Prediction interval: ${outcomes}`,
        `Where one outcome is likely to land. About ${percent(level)} of outcomes fall inside ` +
          "intervals like this one. Plan with it.",
      ),
      sentence(
        "ci",
        `Confidence interval: ${range(row.ci_lower, row.ci_upper, scaleOf(row))}`,
        `How well the mean is known, at ${percent(level)} confidence. ` +
          "It is not a range for one outcome.",
      ),
      sentence("mean", `Mean: ${mean}`, "The average outcome of many rows like this one."),
      chances(row),
    );
    if (!this.#headline.isConnected) {
      fill(this.element, this.#headline, this.#line.element, this.#sentences);
    }
  }

  /** The last answer was for other values, so it must not stay in view. */
  withdraw() {
    fill(this.element, h("p.hint", "There is no forecast until the error is put right."));
    this.element.ariaBusy = null;
  }
}

const sentence = (mark, title, meaning) =>
  h("div", h("dt", h(`span.swatch.${mark}`), title), h("dd.hint", meaning));

function chances(row) {
  return Object.entries(row)
    .filter(([name]) => name.startsWith("p_above_"))
    .map(([name, chance]) => {
      const title = `Chance above ${name.slice("p_above_".length)}: ${share(chance)}`;
      return sentence("none", title, "How often a row like this one would pass that value.");
    });
}
