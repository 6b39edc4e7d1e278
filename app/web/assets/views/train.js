// From a file to a model.

import * as api from "../api.js";
import { fill, h, heading, panel } from "../dom.js";
import { EXAMPLES } from "../example.js";
import { Feedback, note } from "../feedback.js";
import { counted, reference } from "../format.js";
import { Columns } from "../parts/columns.js";
import { runJob } from "../parts/job.js";
import { TableSource } from "../parts/table-source.js";
import { TrainOptions } from "../parts/train-options.js";

const LEAD =
  "Give it a table of past cases. For each new case, get the expected value " +
  "and a range that holds the outcome as often as you ask.";
let view = null;

/** Built once, so that the table and a running job outlast a visit to another view. */
export function trainView() {
  view ??= build();
  return view;
}

function build() {
  const rest = h("div");
  const source = new TableSource({
    prompt: "Drop a table here: one row for each past case, with its outcome.",
    example: EXAMPLES.train,
    relabels: true,
    reset: () => fill(rest),
    async use(signal) {
      const request = source.request({ categorical: source.labels });
      const inspection = await api.json("POST", "inspect", { ...request, signal });
      const taken = new Set((await api.models()).map(({ model }) => model));
      signal.throwIfAborted();
      fill(rest, trainingForm(source, inspection, taken));
    },
  });
  const start = h("fieldset", panel("1. Choose a table", source.element));
  return h("div.view", heading("From a table to a forecast", LEAD), start, rest);
}

function trainingForm(source, inspection, taken) {
  const columns = new Columns(inspection, source.labels);
  const options = new TrainOptions(inspection.columns, source.file, taken);
  const form = h("form.view", { oninput: update, onsubmit: train });
  const feedback = new Feedback(form);
  const submit = h("button.primary", "Train");
  const job = h("div.job");
  const outcome = h("div");

  function update() {
    options.update();
    columns.assign(options.roles());
  }

  async function train(event) {
    event.preventDefault();
    const values = options.values();
    const features = values.method === "external" ? {} : columns.options();
    fill(outcome);
    setBusy(true);
    await feedback.run(async () => {
      finish(await runJob(source.request({ ...values, ...features, wait: false }), job));
    });
    setBusy(false);
    submit.focus({ preventScroll: true });
    form.querySelector(".note")?.scrollIntoView({ block: "nearest" });
  }

  function setBusy(busy) {
    submit.hidden = busy;
    for (const group of view.querySelectorAll("fieldset")) group.disabled = busy;
  }

  function finish(card) {
    if (!card) return fill(outcome, note("neutral", "Cancelled. Nothing was saved."));
    taken.add(card.model);
    update();
    const href = `#card/${reference(card)}`;
    fill(outcome, note("good", "Trained ", h("a", { href }, reference(card)), "."));
    if (view.isConnected) location.hash = href;
  }

  const size = `${counted(inspection.rows, "row")}, ${counted(inspection.columns.length, "column")}`;
  update();
  return fill(
    form,
    panel(
      "2. Check the columns",
      h("p.hint", `${size}. Untick any that you will not know when you make a forecast.`),
      h("fieldset", columns.element),
    ),
    panel(
      "3. Say what to predict",
      h("fieldset", options.element),
      h("div.actions", submit, job),
      feedback.element,
      outcome,
    ),
  );
}
