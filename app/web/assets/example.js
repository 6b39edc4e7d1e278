// A made-up table of delivery rounds, the same every time.

const FEATURES = ["distance_km", "stops", "vehicle", "weather"];
const MINUTES_PER_KM = { bike: 3.4, scooter: 2.2, van: 2.6 };
const SLOWING = { dry: 1, rain: 1.15, snow: 1.4 };

export const EXAMPLES = {
  train: () => deliveries("deliveries.csv", { first: 1, rows: 500, outcomes: true }),
  evaluate: () => deliveries("later-deliveries.csv", { first: 501, rows: 250, outcomes: true }),
  predict: () => deliveries("planned-deliveries.csv", { first: 751, rows: 12, outcomes: false }),
};

export const fitsExample = (card) =>
  card.target.name === "minutes" && card.features.every(({ name }) => FEATURES.includes(name));

function deliveries(name, { first, rows, outcomes }) {
  const random = seeded(first);
  const lines = [["order", ...FEATURES, "minutes"]];
  for (let order = first; order < first + rows; order++) {
    lines.push([`D${String(order).padStart(4, "0")}`, ...delivery(random)]);
  }
  const text = lines.map((line) => `${outcomes ? line : line.slice(0, -1)}\n`);
  return new File(text, name, { type: "text/csv" });
}

// A long round scatters more than a short one, and runs late more than it runs early.
function delivery(random) {
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const distance = Math.round(10 + 140 * random()) / 10;
  const stops = pick([1, 2, 3, 4, 5, 6]);
  const vehicle = pick(Object.keys(MINUTES_PER_KM));
  const weather = pick(["dry", "dry", "dry", "rain", "rain", "snow"]);
  const usual = 5 + 3 * stops + distance * MINUTES_PER_KM[vehicle] * SLOWING[weather];
  const normal = Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  return [distance, stops, vehicle, weather, (usual * Math.exp(0.13 * normal)).toFixed(1)];
}

/** Park and Miller's generator: numbers strictly between 0 and 1. */
function seeded(seed) {
  const MODULUS = 2 ** 31 - 1;
  let state = seed * 104_729;
  return () => (state = (state * 48_271) % MODULUS) / MODULUS;
}
