// The columns of a training table as they were read, and which of them to learn from.

import { fill, h, table, tag } from "../dom.js";
import { select } from "../fields.js";
import { TYPES, cell, count } from "../format.js";

const VALUES_SHOWN = 4;

export class Columns {
  #columns;
  #labels;

  /** `labels` names the columns that were read as labels on request. */
  constructor({ columns, preview }, labels) {
    this.#labels = labels;
    this.#columns = columns.map(withControls);
    const firstValues = ({ name }) =>
      preview.slice(0, VALUES_SHOWN).map((row) => h("span.value", cell(row[name])));
    this.element = table("Columns", this.#columns, [
      ["Use", ({ use }) => use],
      ["Column", ({ name, part }) => h("div", { "data-column": name }, name, part)],
      ["First values", (column) => h("div.values", firstValues(column))],
      ["Read as", ({ type, readAs }) => readAs ?? TYPES[type]],
      ["Missing", ({ missing }) => count(missing), "number"],
    ]);
  }

  /** `roles` maps a column's name to the part that it plays instead of being a feature. */
  assign(roles) {
    for (const column of this.#columns) {
      const role = roles.get(column.name);
      if (Boolean(role) !== column.use.disabled) column.use.checked = !role && !column.ignored;
      column.use.disabled = Boolean(role);
      if (column.readAs) column.readAs.disabled = Boolean(role);
      const remark = role ?? column.ignored;
      fill(column.part, remark && tag(remark));
    }
  }

  options() {
    const free = this.#columns.filter(({ use }) => !use.disabled);
    const used = free.filter(({ use }) => use.checked);
    const names = (columns) => columns.map(({ name }) => name);
    const relabelled = used.filter(({ readAs }) => readAs?.value === "category");
    const categorical = [...this.#labels, ...names(relabelled)];
    // Only `features` brings in a column that the service would leave out.
    if (used.some(({ ignored }) => ignored)) return { categorical, features: names(used) };
    const dropped = free.filter(({ use, ignored }) => !use.checked && !ignored);
    return { categorical, exclude: names(dropped) };
  }
}

function withControls(column) {
  const { name, type, ignored } = column;
  const types = [type, "category"].map((each) => [each, TYPES[each]]);
  return {
    ...column,
    use: h("input", { type: "checkbox", checked: !ignored, "aria-label": `Use ${name}` }),
    readAs: type === "category" ? null : select(types, type, { "aria-label": `Read ${name} as` }),
    part: h("span"),
  };
}
