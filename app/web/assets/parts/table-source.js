// Choosing a file, and saying how to read it.

import { button, fill, folded, h } from "../dom.js";
import { Feedback } from "../feedback.js";
import { field, select, textInput } from "../fields.js";

const EXTENSIONS = ".csv,.tsv,.txt,.xlsx,.parquet,.json,.ndjson,.jsonl";
const CHOICES = {
  decimal: [
    [".", "Decimal dot: 1,234.5"],
    [",", "Decimal comma: 1.234,5"],
  ],
  day_first: [
    ["true", "Day first: 03/04 is 3 April"],
    ["false", "Month first: 03/04 is 4 March"],
  ],
  header: [
    ["true", "The first row holds names"],
    ["false", "The first row holds data"],
  ],
};

// A file that is dropped beside the zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

export class TableSource {
  file = null;
  /** Columns that the person has chosen to read as labels, where `relabels` allows it. */
  labels = [];
  #relabels;
  #controls = readingControls();
  #name = h("span.file-name");
  #status = h("p.hint", { role: "status" });
  #feedback;
  #use;
  #reset;

  /**
   * `use(signal)` runs whenever the file or the way to read it changes, after `reset()` has
   * removed what came of the last one. `example` makes a file; `extra` are further fields.
   */
  constructor({ prompt, example, extra, relabels, use, reset }) {
    this.#relabels = relabels;
    this.#use = use;
    this.#reset = reset;
    this.element = h("div.stack", { onchange: () => this.refresh() });
    this.#feedback = new Feedback(this.element);
    const reading = folded("How to read the file", readingFields(this.#controls));
    const zone = this.#zone(prompt, example);
    fill(this.element, zone, this.#status, this.#feedback.element, extra, reading);
  }

  /** The file with its reading options and these, as the API module takes them. */
  request(options = {}) {
    const values = Object.entries(this.#controls).map(([name, { value }]) => [name, value]);
    const reading = Object.fromEntries(values);
    const missing = reading.missing.split("\n").map((marker) => marker.trim());
    return { file: this.file, options: { ...reading, missing, ...options } };
  }

  refresh() {
    if (!this.file) return;
    this.#reset();
    this.#status.textContent = "Reading…";
    const task = async (signal) => {
      await this.#use(signal);
      this.#status.textContent = "";
    };
    this.#feedback.run(task, (facts) => this.#fail(facts));
  }

  #fail(facts) {
    this.#status.textContent = "";
    const remedies = this.#remedies(facts).map(([label, apply]) =>
      button(label, () => {
        apply();
        this.refresh();
      }),
    );
    // With its remedies at hand, an error stays by the file and the reading options stay folded.
    this.#feedback.error(remedies.length ? { ...facts, option: null } : facts, ...remedies);
  }

  /** What would each settle a problem, as `[label, apply]`. */
  #remedies({ option, choices, column, value }) {
    const set = (name, to) => () => (this.#controls[name].value = to);
    const offered = CHOICES[option] ?? choices?.map((choice) => [choice, `Use “${choice}”`]);
    if (offered) return offered.map(([choice, label]) => [label, set(option, choice)]);
    if (value === undefined) return [];
    const markers = `${this.#controls.missing.value}\n${value}`.trim();
    return [
      [`Treat “${value}” as missing`, set("missing", markers)],
      this.#relabels && [`Read “${column}” as labels`, () => this.labels.push(column)],
    ].filter(Boolean);
  }

  #take(file) {
    if (!file || this.element.closest(":disabled")) return;
    // What settled one file could misread the next.
    if (this.file) for (const control of Object.values(this.#controls)) control.value = "";
    this.labels = [];
    this.file = file;
    this.#name.textContent = file.name;
    this.refresh();
  }

  #zone(prompt, example) {
    const picker = h("input", { type: "file", accept: EXTENSIONS, hidden: true });
    picker.addEventListener("change", (event) => {
      event.stopPropagation();
      this.#take(picker.files[0]);
      picker.value = ""; // so that the same file can be chosen again once it is corrected
    });
    const zone = h(
      "div.drop-zone",
      {
        ondragover: () => zone.classList.add("over"),
        ondragleave: () => zone.classList.remove("over"),
        ondrop: (event) => {
          zone.classList.remove("over");
          this.#take(event.dataTransfer.files[0]);
        },
      },
      h("div", this.#name, h("p", prompt), h("p.hint", "Excel, CSV, TSV, Parquet or JSON")),
      h(
        "div.actions",
        button("Choose a file", () => picker.click()),
        example && button("Use the example", () => this.#take(example())),
      ),
      picker,
    );
    return zone;
  }
}

function readingControls() {
  const choice = (option) => select([["", "Automatic"], ...CHOICES[option]]);
  return {
    decimal: choice("decimal"),
    day_first: choice("day_first"),
    header: choice("header"),
    sheet: textInput({ placeholder: "Automatic" }),
    encoding: textInput({ placeholder: "Automatic" }),
    missing: h("textarea", { rows: 2 }),
  };
}

function readingFields(controls) {
  const labelled = (option, label, hint) => field(label, controls[option], { option, hint });
  return h(
    "div.fields",
    labelled("decimal", "Decimal mark"),
    labelled("day_first", "Order in dates"),
    labelled("header", "First row"),
    labelled("sheet", "Sheet", "Its name, in a workbook."),
    labelled("encoding", "Text encoding", "Such as shift_jis."),
    labelled("missing", "Markers of a missing value", "One a line, such as -999."),
  );
}
