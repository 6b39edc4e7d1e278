// Intervals for a whole file, to look at and to download.

import * as api from "../api.js";
import { button, fill, h, panel, save, table } from "../dom.js";
import { EXAMPLES, fitsExample } from "../example.js";
import { Feedback, warningNotes } from "../feedback.js";
import { counted, figure, percent, range, reference, scaleOf, stem } from "../format.js";
import { TableSource } from "./table-source.js";

const ROWS_SHOWN = 8;
// The JSON reply for a larger file could take more memory than a tab has.
const MOST_BYTES_PREVIEWED = 5e6;
const DOWNLOADS = [
  ["CSV", "csv", "text/csv"],
  ["Excel", "xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"],
];

/** `level()` gives the level that is set for the single row. */
export function manyRows(card, level) {
  const result = h("div.stack");
  const source = new TableSource({
    prompt: "Drop a file with one row for each forecast.",
    example: fitsExample(card) && EXAMPLES.predict,
    reset: () => fill(result),
    async use(signal) {
      const request = source.request({ model: reference(card), level: level() });
      const small = source.file.size <= MOST_BYTES_PREVIEWED;
      const reply = small && (await api.json("POST", "predict", { ...request, signal }));
      const tooLarge = h(
        "p",
        "The file is too large to preview. Its warnings are in the download.",
      );
      fill(result, reply ? preview(reply, card) : tooLarge, downloads(request));
    },
  });
  return { element: panel("Many rows", source.element, result), refresh: () => source.refresh() };
}

function preview({ level, predictions, warnings }, card) {
  const shown = predictions.slice(0, ROWS_SHOWN).map((row, number) => ({ number, row }));
  const scale = scaleOf(...shown.map(({ row }) => row));
  const { id } = card.options;
  const identified = id && shown.length > 0 && Object.hasOwn(shown[0].row, id);
  const first = shown.length < predictions.length ? ` The first ${shown.length}:` : "";
  return [
    h(
      "p",
      `${counted(predictions.length, "row")} at ${percent(level)}, in the file's order.`,
      first,
    ),
    warningNotes(warnings),
    table("First predictions", shown, [
      identified ? [id, ({ row }) => row[id]] : ["Row (from 0)", ({ number }) => number],
      ["Mean", ({ row }) => figure(row.mean, scale), "number"],
      ["Prediction interval", ({ row }) => range(row.pi_lower, row.pi_upper, scale), "number"],
      ["Confidence interval", ({ row }) => range(row.ci_lower, row.ci_upper, scale), "number"],
    ]),
    h("p.hint", "Means add up, but bounds do not. For the interval of a total, train on totals."),
  ];
}

function downloads(request) {
  const feedback = new Feedback();
  const download = ([label, extension, accept], place) => {
    const task = async (signal) => {
      const file = await api.blob("POST", "predict", { ...request, accept, signal });
      save(file, `${stem(request.file)}-intervals.${extension}`);
    };
    return button(`Download ${label}`, () => feedback.run(task), place ? "plain" : "primary");
  };
  return [h("div.actions", DOWNLOADS.map(download)), feedback.element];
}
