// An evaluation in words and tables.

import { h, panel, table, tag, tiles } from "../dom.js";
import { note, warningNotes } from "../feedback.js";
import { count, counted, figure, percent, range, reference, scaleOf, share } from "../format.js";

const VERDICTS = {
  consistent: ["good", "Consistent", "These rows give no reason to doubt the level."],
  too_narrow: ["bad", "Too narrow", "More outcomes fall outside than the level allows."],
  too_wide: ["warning", "Too wide", "Narrower intervals would still hold the level."],
  lopsided: ["bad", "Lopsided", "Too many outcomes miss on one side."],
};

/** The figures that a card's validation and an evaluation share. */
export function scoreTiles({ coverage, mean_width, rmse }, coverageRemark) {
  return tiles(
    ["Outcomes inside", share(coverage), coverageRemark],
    ["Average width", figure(mean_width), "Narrower is more useful."],
    ["Typical error", figure(rmse), "Of the mean, as root mean square."],
  );
}

/** A slice's value. The service writes a range of means with more digits than a reader needs. */
export function sliceValue({ column, value }) {
  const [low, high] = value?.split(" to ").map(Number) ?? [];
  return column === "mean" && low < high ? range(low, high) : (value ?? "missing");
}

export function verdictPanel(result, remedy) {
  const { rows, below, above, level } = result;
  const [kind, title, meaning] = VERDICTS[result.verdict];
  const held =
    `The ${percent(level)} intervals hold ${count(rows - below - above)} of ` +
    `${counted(rows, "outcome")}; ${count(below)} fell below and ${count(above)} above.`;
  const [least, most] = [result.coverage_lower, result.coverage_upper].map(share);
  return panel(
    "Verdict",
    note(kind, h("p", h("strong", `${title}. `), `${meaning} ${held}`)),
    warningNotes(result.warnings),
    scoreTiles(result, `In the long run, likely ${least} to ${most}.`),
    remedy,
  );
}

export function comparisonPanel(result) {
  if (!result.against.length) return null;
  const ranked = [result, ...result.against].sort((a, b) => a.interval_score - b.interval_score);
  const warnings = result.against.flatMap((other) =>
    other.warnings.map(({ message }) => ({ message: `${reference(other)}: ${message}` })),
  );
  return panel(
    "Comparison",
    h(
      "p.hint",
      "Best first. The score is the width plus a penalty for misses, so lower is better.",
    ),
    table("Comparison", ranked, [
      ["Model", (each) => [reference(each), tag(each.method)]],
      ["Score", (each) => figure(each.interval_score), "number"],
      ["Inside", (each) => share(each.coverage), "number"],
      ["Average width", (each) => figure(each.mean_width), "number"],
      ["Typical error", (each) => figure(each.rmse), "number"],
      ["Verdict", (each) => VERDICTS[each.verdict][1]],
    ]),
    warningNotes(warnings),
  );
}

export function slicesPanel({ slices }) {
  return panel(
    "Slices",
    h("p.hint", "A small slice strays from the level by chance alone."),
    table("Slices", slices, [
      [slices[0].column, sliceValue],
      ["Rows", ({ rows }) => count(rows), "number"],
      ["Inside", ({ coverage }) => share(coverage), "number"],
      ["Width", ({ mean_width }) => figure(mean_width), "number"],
    ]),
  );
}

export function missesPanel({ worst }) {
  if (!worst.length) return panel("Worst misses", h("p", "Every outcome is inside its interval."));
  const scale = scaleOf(...worst);
  const by = ({ actual, pi_lower, pi_upper }) =>
    actual > pi_upper ? `+${figure(actual - pi_upper, scale)}` : figure(actual - pi_lower, scale);
  return panel(
    "Worst misses",
    h("p.hint", "Rows count from 0, below the header."),
    table("Worst misses", worst, [
      ["Row", ({ row }) => row],
      ["Outcome", (miss) => figure(miss.actual, scale), "number"],
      ["Interval", (miss) => range(miss.pi_lower, miss.pi_upper, scale), "number"],
      ["Miss", by, "number"],
    ]),
  );
}
