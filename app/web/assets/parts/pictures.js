// The service's three pictures of an evaluation.

import * as api from "../api.js";
import { button, fill, h, panel, save } from "../dom.js";
import { Feedback } from "../feedback.js";
import { field, select } from "../fields.js";

export function picturePanels(card, request) {
  const features = [["", "Automatic"], ...card.features.map(({ name }) => name)];
  return [
    picture("bands", "Intervals along one column", request, select(features)),
    picture("sorted", "Every outcome and its interval", request),
    picture("calibration", "Asked and achieved levels", request),
  ];
}

function picture(plot, title, request, feature) {
  const frame = h("div.picture");
  const drawing = new Feedback();
  const saving = new Feedback();
  const fetchAs = (accept, signal) => {
    const options = { ...request.options, plot, feature: feature?.value };
    return api.blob("POST", "evaluate", { ...request, options, accept, signal });
  };

  async function draw(signal) {
    fill(frame, h("p.hint", "Drawing…"));
    // Inside an image element an SVG can run no script and load nothing.
    const src = URL.createObjectURL(await fetchAs("image/svg+xml", signal));
    const image = h("img", { src, alt: title, onload: () => URL.revokeObjectURL(src) });
    fill(frame, image);
  }
  const fail = (facts) => {
    fill(frame);
    drawing.error(facts);
  };
  feature?.addEventListener("change", () => drawing.run(draw, fail));
  drawing.run(draw, fail);

  const saveAs = (extension, accept) => {
    const task = async (signal) => save(await fetchAs(accept, signal), `${plot}.${extension}`);
    return button(`Save as ${extension.toUpperCase()}`, () => saving.run(task), "link");
  };
  return panel(
    title,
    feature && h("div.fields", field("Along", feature)),
    frame,
    drawing.element,
    h("div.actions", saveAs("png", "image/png"), saveAs("svg", "image/svg+xml")),
    saving.element,
  );
}
