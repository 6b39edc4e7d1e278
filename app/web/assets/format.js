// Values as people read them.

const LANGUAGE = "en";
const UNDEFINED = "–";

export const TYPES = { number: "Number", category: "Label", datetime: "Date" };

export const count = (value) => value.toLocaleString(LANGUAGE);

export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** A level as it was asked for: 0.975 is 97.5%. */
export const percent = (level) => `${Number((100 * level).toPrecision(12))}%`;

/** A measured share. Rounding never turns a near thing into a certain one. */
export function share(value) {
  if (value === null) return UNDEFINED;
  if (value > 0 && value < 0.001) return "under 0.1%";
  if (value < 1 && value > 0.999) return "over 99.9%";
  return `${(100 * value).toFixed(1)}%`;
}

/** A number with enough digits to show three of `scale`, such as the width of its interval. */
export function figure(value, scale = value) {
  if (value === null || value === undefined) return UNDEFINED;
  const magnitude = (number) => Math.floor(Math.log10(Math.abs(number) || 1));
  const size = magnitude(value || scale);
  const decimals = Math.min(2 - magnitude(scale || value), 14 - size);
  if (size >= 15 || (size < -5 && decimals > 8)) {
    return value.toExponential(Math.max(size + decimals, 2));
  }
  const places = Math.max(decimals, 0);
  return value.toLocaleString(LANGUAGE, {
    minimumFractionDigits: Number.isInteger(value) ? 0 : places,
    maximumFractionDigits: places,
    signDisplay: "negative",
  });
}

/** With the digits of `scale`, and more if the ends could not be told apart. */
export function range(low, high, scale = high - low) {
  const finest = Math.min(scale, 10 * (high - low) || scale);
  return `${figure(low, finest)} to ${figure(high, finest)}`;
}

/** The narrowest prediction interval's width: a scale that suits all these rows. */
export const scaleOf = (...rows) =>
  Math.min(...rows.map((row) => row.pi_upper - row.pi_lower || Math.abs(row.pi_upper) || 1));

/** Six digits or two decimals, whichever keeps more. */
export const shortened = (value) =>
  Number(Math.abs(value) < 1e4 ? value.toPrecision(6) : value.toFixed(2));

/** A value from a user's table, without thousands marks, so that a year stays a year. */
export const cell = (value) =>
  String(typeof value === "number" ? shortened(value) : (value ?? UNDEFINED));

export const moment = (iso) =>
  new Date(iso).toLocaleString(LANGUAGE, { dateStyle: "medium", timeStyle: "short" });

export const reference = ({ model, version }) => `${model}@${version}`;

export const stem = (file) => file.name.replace(/\.[^.]*$/, "");
