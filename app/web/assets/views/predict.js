// Forecasts: for a row that is typed in, and for a file.

import * as api from "../api.js";
import { h, panel, pause } from "../dom.js";
import { Feedback } from "../feedback.js";
import { field, levelsOf, textInput, typedNumber } from "../fields.js";
import { percent, reference } from "../format.js";
import { curlBox } from "../parts/curl.js";
import { Forecast } from "../parts/forecast.js";
import { manyRows } from "../parts/many-rows.js";
import { modelPage } from "../parts/model-page.js";
import { rowFields } from "../parts/row-fields.js";

const TYPING_PAUSE_MS = 250;
const LEAD = "Change a value and the forecast follows.";

export const predictView = (chosen) =>
  modelPage({ view: "predict", title: "Predict", lead: LEAD, chosen, build });

function build({ card }) {
  const row = rowFields(card);
  const question = questionFields(card);
  const forecast = new Forecast(card.target.name);
  const curl = curlBox("predict");
  const many = manyRows(card, () => question.read().level);
  const oneRow = h("div.split", { oninput: askSoon });
  const feedback = new Feedback(oneRow);

  async function ask(signal) {
    const body = { model: reference(card), ...question.read(), rows: [row.read()] };
    curl.show(body);
    const reply = await api.json("POST", "predict", { body, signal });
    forecast.show(reply);
    forecast.element.ariaBusy = "false";
    feedback.warn(reply.warnings);
  }

  function fail({ detail, option, column, value }) {
    forecast.withdraw();
    // The service's advice about a stray cell is meant for a file.
    const stray = `“${value}” cannot be read. Correct it, or leave it blank.`;
    feedback.error({ option, column, detail: value === undefined ? detail : stray });
  }

  function askSoon() {
    forecast.element.ariaBusy = "true";
    feedback.run((signal) => pause(TYPING_PAUSE_MS).then(() => ask(signal)), fail);
  }

  question.slider.addEventListener("change", many.refresh);
  oneRow.append(
    panel("One row", h("p.hint", "Leave blank what you do not know."), row.element),
    panel("Forecast", question.element, feedback.element, forecast.element, curl.element),
  );
  feedback.run(ask, fail);
  return [oneRow, many.element];
}

function questionFields(card) {
  const levels = levelsOf(card);
  const start = levels.indexOf(card.level);
  const slider = h("input", { type: "range", max: levels.length - 1, value: start });
  const threshold = textInput({ placeholder: "Any value" });
  const shown = h("span");
  const showLevel = () => {
    shown.textContent = slider.ariaValueText = percent(levels[slider.value]);
  };
  slider.addEventListener("input", showLevel);
  showLevel();
  return {
    slider,
    element: h(
      "div.fields.narrow",
      field(["Level: ", shown], slider, { option: "level" }),
      field("Chance above", threshold, { option: "thresholds" }),
    ),
    read() {
      const value = typedNumber(threshold);
      return { level: levels[slider.value], ...(value !== null && { thresholds: [value] }) };
    },
  };
}
