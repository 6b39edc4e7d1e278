// Errors and warnings, shown beside their cause.

import { Problem } from "./api.js";
import { h } from "./dom.js";

export const note = (kind, ...content) =>
  h(`div.note.${kind}`, { role: kind === "error" ? "alert" : "status" }, content);

export const warningNotes = (warnings) => warnings.map(({ message }) => note("warning", message));

export class Feedback {
  /** Holds the notes whose cause is not on the page. */
  element = h("div.stack");
  #scope;
  #notes = [];
  #running = null;

  /** Causes are the elements within `scope` that have `data-option` or `data-column`. */
  constructor(scope = this.element) {
    this.#scope = scope;
  }

  /**
   * Runs `task(signal)` and shows why it failed, if it does. A newer task aborts the one before,
   * so a late answer never replaces a later one. `failed` hears of any other failure.
   */
  async run(task, failed = (facts) => this.error(facts)) {
    this.#running?.abort();
    const { signal } = (this.#running = new AbortController());
    this.clear();
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      failed(error instanceof Problem ? error.facts : { detail: `The page failed: ${error}` });
      if (!(error instanceof Problem)) throw error;
    }
  }

  error(facts, ...remedies) {
    const counting = "row" in facts && " (Rows count from 0, below the header.)";
    const actions = remedies.length > 0 && h("div.actions", remedies);
    this.#place(note("error", h("p", facts.detail, counting), actions), facts);
  }

  warn(warnings) {
    for (const warning of warnings) this.#place(note("warning", warning.message), warning);
  }

  clear() {
    for (const shown of this.#notes.splice(0)) shown.remove();
  }

  #place(shown, { option, column }) {
    const cause = this.#find("option", option) ?? this.#find("column", column);
    cause?.closest("details")?.setAttribute("open", "");
    (cause ?? this.element).append(shown);
    this.#notes.push(shown);
  }

  #find(kind, name) {
    const causes = [...this.#scope.querySelectorAll(`[data-${kind}]:not([hidden])`)];
    return causes.find((cause) => cause.dataset[kind] === name);
  }
}
