// The mean, its confidence interval and the prediction interval, drawn on one line.

import { fill, h } from "../dom.js";
import { figure } from "../format.js";

const MARGIN = 0.35; // of the interval's width, on each side of a new axis
const LEAST_FILLED = 0.15;

export class IntervalLine {
  #pi = h("div.mark.pi");
  #ci = h("div.mark.ci");
  #mean = h("div.mark.mean");
  #ticks = h("div.ticks");
  #axis = { start: 0, length: 0 };
  // The sentences below the line say all that it shows.
  element = h("div.line", { "aria-hidden": "true" }, this.#pi, this.#ci, this.#mean, this.#ticks);

  draw({ mean, ci_lower, ci_upper, pi_lower, pi_upper }) {
    this.#fit(Math.min(pi_lower, ci_lower), Math.max(pi_upper, ci_upper));
    this.#span(this.#pi, pi_lower, pi_upper);
    this.#span(this.#ci, ci_lower, ci_upper);
    this.#put(this.#mean, mean);
  }

  /** The axis stays put while it can, so that a change of level or input is seen to move things. */
  #fit(low, high) {
    const { start, length } = this.#axis;
    if (low > start && high < start + length && high - low >= LEAST_FILLED * length) return;
    const margin = MARGIN * (high - low || Math.abs(low) || 1);
    this.#axis = { start: low - margin, length: high - low + 2 * margin };
    const tick = ({ value, label }) => this.#put(h("span", label), value);
    fill(this.#ticks, roundValues(this.#axis).map(tick));
  }

  #put(element, value) {
    element.style.left = `${(100 * (value - this.#axis.start)) / this.#axis.length}%`;
    return element;
  }

  #span(element, low, high) {
    this.#put(element, low).style.width = `${(100 * (high - low)) / this.#axis.length}%`;
  }
}

/** Two to five round values, clear of the axis's ends. */
function roundValues({ start, length }) {
  const power = 10 ** Math.floor(Math.log10(length / 5));
  const step = [1, 2, 5, 10].map((times) => times * power).find((each) => each >= length / 6);
  const first = Math.ceil((start + 0.05 * length) / step);
  return [0, 1, 2, 3, 4]
    .map((offset) => (first + offset) * step)
    .filter((value) => value <= start + 0.95 * length)
    .map((value) => ({ value, label: figure(value, 100 * step) }));
}
