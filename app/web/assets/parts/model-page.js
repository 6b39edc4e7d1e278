// The frame of a view that works on one version of one model.

import * as api from "../api.js";
import { h, heading } from "../dom.js";
import { field, select } from "../fields.js";
import { reference } from "../format.js";

export const noModels = () =>
  h(
    "section.panel.empty",
    h("p", "There are no models yet."),
    h("a.primary", { href: "#train" }, "Train one"),
  );

/** `build({card, models, versions})` gives the content. Without `chosen`, the latest model. */
export async function modelPage({ view, title, lead, chosen, build }) {
  const models = await api.models();
  if (!models.length) return h("div.view", heading(title, lead), noModels());
  const latest = models.reduce((a, b) => (b.created_at > a.created_at ? b : a));
  const card = await api.card(chosen ?? reference(latest));
  const versions = await api.versions(card.model);

  const onchange = ({ target }) => (location.hash = `${view}/${target.value}`);
  const names = models.map(({ model }) => model);
  const numbers = versions.map((each) => [
    reference(each),
    [each.version, each.method, ...each.aliases].join(" · "),
  ]);
  const picker = h(
    "div.picker",
    field("Model", select(names, card.model, { id: "pick-model", onchange })),
    field("Version", select(numbers, reference(card), { id: "pick-version", onchange })),
  );
  const top = h("div.top", heading(title, lead), picker);
  return h("div.view", top, build({ card, models, versions }));
}
