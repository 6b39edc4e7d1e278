// A model's card in plain words.

import * as api from "../api.js";
import { folded, h, heading, named, panel, table, tag } from "../dom.js";
import { warningNotes } from "../feedback.js";
import * as format from "../format.js";
import { scoreTiles, sliceValue } from "../parts/scores.js";
import { METHODS } from "../parts/train-options.js";

const { TYPES, cell, count, counted, figure, moment, percent, range, reference, share } = format;
const LABELS_SHOWN = 6;

export async function cardView(chosen) {
  const card = await api.card(chosen);
  const next = h(
    "div.actions",
    h("a.primary", { href: `#predict/${reference(card)}` }, "Make a forecast"),
    h("a.plain", { href: `#evaluate/${reference(card)}` }, "Check it on new rows"),
  );
  return h(
    "div.view",
    h("div.top", heading(`${card.model}, version ${card.version}`, summary(card)), next),
    warningNotes(card.warnings),
    validation(card),
    promises(card),
    card.features.length > 0 && features(card),
  );
}

function summary({ target, rows, method, created_at, recalibrated_from, aliases }) {
  const part = rows.used < rows.received ? `${count(rows.used)} of ` : "";
  return [
    "Predicts ",
    h("strong", named(target.name)),
    `, which ran from ${range(target.min, target.max)} in ${part}${counted(rows.received, "row")}. `,
    `Method: ${(METHODS[method] ?? method).toLowerCase()}. Made ${moment(created_at)}`,
    recalibrated_from ? ` by recalibrating version ${recalibrated_from}.` : ".",
    aliases.map((alias) => tag(alias)),
  ];
}

function validation({ validation: found, level }) {
  const worst = found.worst_slice;
  return panel(
    "How well it did",
    scoreTiles(found, `The aim is ${percent(level)}.`),
    worst &&
      h(
        "p",
        ["It did worst where the ", named(worst.column), " is ", named(sliceValue(worst))],
        `: ${share(worst.coverage)} of ${counted(worst.rows, "outcome")} fell inside.`,
      ),
    h("p.hint", `Measured on ${counted(found.rows, "row")}. ${found.note}`),
  );
}

function promises({ guarantee, max_level, outcomes }) {
  const entry = (title, text) => h("div", h("dt", title), h("dd", text));
  const learned = [
    outcomes?.whole && "Every outcome was a whole number, so bounds are whole too.",
    outcomes?.non_negative && "No outcome was negative, so within the range seen no bound is.",
  ].filter(Boolean);
  const highest = percent(Math.floor(1000 * max_level) / 1000);
  return panel(
    "What it promises",
    h(
      "dl.promises",
      entry("Prediction interval, for one outcome", guarantee.pi),
      entry("Confidence interval, for the mean", guarantee.ci),
      max_level !== null && entry("Highest level", `It supports levels up to ${highest}.`),
      learned.length > 0 && entry("Possible outcomes", learned.join(" ")),
    ),
  );
}

function features({ features: used, ignored, coefficients, level }) {
  const leftOut = ignored.map(({ name, reason }, place) => [
    place > 0 && ", ",
    [named(name), ` (${reason})`],
  ]);
  return panel(
    "What it learned from",
    table("Features", used, [
      ["Column", ({ name }) => name],
      ["Type", ({ type }) => TYPES[type]],
      ["Values seen", valuesSeen],
      ["Missing", ({ missing }) => count(missing), "number"],
    ]),
    ignored.length > 0 && h("p.hint", "Left out: ", leftOut, "."),
    coefficients && folded("Coefficients", coefficientTable(coefficients, level)),
  );
}

function valuesSeen({ categories, min, max }) {
  if (!categories) return `${cell(min)} to ${cell(max)}`;
  const more = categories.length - LABELS_SHOWN;
  const labels = categories.slice(0, LABELS_SHOWN).map((label) => h("span.value", label));
  return h("div.values", labels, more > 0 && `and ${count(more)} more`);
}

function coefficientTable(coefficients, level) {
  const bounds = ({ lower, upper }) => (lower === null ? cell(null) : range(lower, upper));
  return table("Coefficients", coefficients, [
    ["Term", ({ name, quantile }) => [name, quantile && tag(`quantile ${quantile}`)]],
    ["Estimate", ({ estimate }) => figure(estimate), "number"],
    [`${percent(level)} bounds`, bounds, "number"],
  ]);
}
