// The registry: models, their versions and aliases.

import * as api from "../api.js";
import { button, confirmed, fill, h, heading, named, tag } from "../dom.js";
import { Feedback } from "../feedback.js";
import { field, textInput } from "../fields.js";
import { moment, percent, reference } from "../format.js";
import { noModels } from "../parts/model-page.js";

const LEAD = "Each training adds a version. An alias, such as production, points callers to one.";

export async function modelsView(chosen) {
  const models = await api.models();
  const opened = chosen?.split("@")[0] ?? models[0]?.model;
  const entries = models.map((newest) => modelEntry(newest, newest.model === opened));
  return h("div.view", heading("Models", LEAD), entries.length ? entries : noModels());
}

function modelEntry({ model, target }, open) {
  const feedback = new Feedback();
  const list = h("ul.versions");
  const summary = h("summary", h("strong", model), h("span.hint", " predicts ", named(target)));

  async function load() {
    const versions = await api.versions(model);
    const entries = versions.map((version) => versionEntry(version, versions.length === 1, change));
    fill(list, entries);
  }

  /** `action` resolves to a true value when it has changed something. */
  const change = (action) =>
    feedback.run(async () => {
      if (!(await action())) return;
      await load();
      summary.focus();
    });

  const deleteAll = () => deleteModel(model);
  const ontoggle = ({ newState }) => newState === "open" && feedback.run(load);
  const actions = h(
    "div.actions",
    button("Delete model", () => change(deleteAll), "link.danger"),
  );
  const content = h("div.stack", list, feedback.element, actions);
  return h("details.panel", { open, ontoggle }, summary, content);
}

function versionEntry(version, isOnly, change) {
  const remove = () => (isOnly ? deleteModel(version.model) : deleteVersion(version));
  const aliasTag = (alias) => {
    const onclick = () => change(() => removeAlias(version, alias));
    const label = { type: "button", "aria-label": `Remove alias ${alias}`, onclick };
    return tag(alias, h("button.link", label, "×"));
  };
  const facts = [version.method, percent(version.level), moment(version.created_at)];
  return h(
    "li",
    h(
      "div",
      h("a", { href: `#card/${reference(version)}` }, `Version ${version.version}`),
      version.aliases.map(aliasTag),
      h("p.hint", facts.join(" · ")),
    ),
    h(
      "div.actions",
      h("a.plain", { href: `#predict/${reference(version)}` }, "Predict"),
      button("Promote", () => change(() => promote(version))),
      button("Delete", () => change(remove), "plain.danger"),
    ),
  );
}

async function promote({ model, version }) {
  const alias = textInput({ value: "production", required: true, pattern: "[a-z][a-z0-9_\\-]*" });
  const hint = `Callers of ${model}@alias get this version at once. Small letters, digits, - and _.`;
  return (
    (await confirmed(`Promote version ${version}`, field("Alias", alias, { hint }), "Set alias")) &&
    api.send("PUT", `models/${model}/aliases/${alias.value}`, { body: { version } })
  );
}

function removeAlias({ model }, alias) {
  const effect = `Requests for ${model}@${alias} will fail. The version stays.`;
  return destroy(`alias ${alias}`, effect, `models/${model}/aliases/${alias}`);
}

function deleteVersion(version) {
  const name = reference(version);
  return destroy(name, "This cannot be undone.", `models/${name}`);
}

async function deleteModel(model) {
  const effect = "Every version goes. This cannot be undone.";
  if (!(await destroy(model, effect, `models/${model}`, { all: true }))) return;
  // Shows the list afresh, under an address that does not name what has gone.
  history.replaceState(null, "", "#models");
  dispatchEvent(new HashChangeEvent("hashchange"));
}

async function destroy(what, effect, path, options) {
  const agreed = await confirmed(`Delete ${what}?`, h("p", effect), "Delete", "primary.danger");
  return agreed && api.send("DELETE", path, { options });
}
