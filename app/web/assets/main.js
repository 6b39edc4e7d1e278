// Shows the view that the address names: `#train`, `#predict/houses@3`, and so on.

import { askForKey, currentKey } from "./access.js";
import { needsKey } from "./api.js";
import { fill, h } from "./dom.js";
import { Feedback } from "./feedback.js";
import { cardView } from "./views/card.js";
import { evaluateView } from "./views/evaluate.js";
import { modelsView } from "./views/models.js";
import { predictView } from "./views/predict.js";
import { trainView } from "./views/train.js";

const VIEWS = {
  train: trainView,
  card: (reference) => (reference ? cardView(reference) : modelsView()),
  predict: predictView,
  evaluate: evaluateView,
  models: modelsView,
};
const ADDRESS = new RegExp(`^#(${Object.keys(VIEWS).join("|")})(?:/([a-z0-9@_-]+))?$`);

const main = document.querySelector("main");
const feedback = new Feedback();

async function show(signal) {
  const [, name = "train", reference] = location.hash.match(ADDRESS) ?? [];
  // The list of models can delete the chosen version, so only the name outlasts a visit to it.
  markTab(
    name === "card" ? "models" : name,
    name === "models" ? reference?.split("@")[0] : reference,
  );
  const view = await VIEWS[name](reference);
  signal.throwIfAborted();
  const focused = document.activeElement.id;
  const first = !main.querySelector("h1");
  fill(main, view);
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · giveortake`;
  scrollTo(0, 0);
  // Someone who is stepping through the models by keyboard stays on that control.
  if (!first) (document.getElementById(focused) ?? title).focus();
}

/** The tabs keep the chosen model. */
function markTab(name, reference) {
  for (const tab of document.querySelectorAll("nav a")) {
    const { view } = tab.dataset;
    tab.ariaCurrent = view === name ? "page" : null;
    tab.hash = reference && view !== "train" ? `${view}/${reference}` : view;
  }
}

function showFailure(facts) {
  feedback.error(facts);
  fill(main, h("div.stack", feedback.element, h("a", { href: "#models" }, "See all models")));
}

await feedback.run(async (signal) => {
  addEventListener("hashchange", () => feedback.run(show, showFailure));
  if (!currentKey() && (await needsKey())) await askForKey();
  await show(signal);
}, showFailure);
