// Checking models against outcomes that they have not seen.

import * as api from "../api.js";
import { button, confirmed, fill, h, panel, tag } from "../dom.js";
import { EXAMPLES, fitsExample } from "../example.js";
import { Feedback } from "../feedback.js";
import { field, levelsOf, select } from "../fields.js";
import { percent, reference } from "../format.js";
import { modelPage } from "../parts/model-page.js";
import { picturePanels } from "../parts/pictures.js";
import { comparisonPanel, missesPanel, slicesPanel, verdictPanel } from "../parts/scores.js";
import { TableSource } from "../parts/table-source.js";

const LEAD = "See whether the intervals hold on rows that the model has not seen.";

export const evaluateView = (chosen) =>
  modelPage({ view: "evaluate", title: "Evaluate", lead: LEAD, chosen, build });

function build({ card, models, versions }) {
  const settings = settingFields(card, rivalsOf(card, models, versions));
  const results = h("div.view");
  const source = new TableSource({
    prompt: `Drop a file of new rows that includes “${card.target.name}”.`,
    example: fitsExample(card) && EXAMPLES.evaluate,
    extra: settings.element,
    reset: () => fill(results),
    async use(signal) {
      const request = source.request({ model: reference(card), ...settings.read() });
      const result = await api.json("POST", "evaluate", { ...request, signal });
      fill(
        results,
        verdictPanel(result, result.verdict !== "consistent" && recalibration(card, source)),
        comparisonPanel(result),
        picturePanels(card, request),
        h("div.halves", missesPanel(result), slicesPanel(result)),
      );
    },
  });
  return [panel("Rows with known outcomes", source.element), results];
}

/** The model's other versions, and the newest of every other model with the same target. */
function rivalsOf(card, models, versions) {
  return [...versions, ...models.filter(({ model }) => model !== card.model)].filter(
    (each) => each.target === card.target.name && reference(each) !== reference(card),
  );
}

function settingFields(card, rivals) {
  const levels = levelsOf(card).map((each) => [each, percent(each)]);
  const level = select(levels, card.level);
  const by = select([["", "The predicted mean"], ...card.features.map(({ name }) => name)]);
  const boxes = rivals.map((rival) => h("input", { type: "checkbox", value: reference(rival) }));
  const choice = (box, place) => h("label", box, box.value, tag(rivals[place].method));
  const against = h(
    "fieldset.field",
    { "data-option": "against" },
    h("legend", "Compare with"),
    h("div.choices", boxes.map(choice)),
  );
  const fields = [
    field("Level", level, { option: "level" }),
    field("Slice by", by, { option: "by" }),
  ];
  return {
    element: [h("div.fields", fields), rivals.length > 0 && against],
    read: () => ({
      level: level.value,
      by: by.value,
      against: boxes.filter(({ checked }) => checked).map(({ value }) => value),
    }),
  };
}

function recalibration(card, source) {
  const feedback = new Feedback();
  const effect =
    "The new version keeps the fit, and takes its bias and widths from these rows. " +
    `Whoever calls ${card.model} by name will get it.`;
  async function recalibrate() {
    if (!(await confirmed("Save a recalibrated version?", h("p", effect), "Recalibrate"))) return;
    const made = await api.json("POST", "recalibrate", source.request({ model: reference(card) }));
    location.hash = `card/${reference(made)}`;
  }
  const start = button("Recalibrate on these rows", () => feedback.run(recalibrate));
  return [h("div.actions", start), feedback.element];
}
