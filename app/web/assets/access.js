// The key, kept for this tab only.

import { confirmed, h } from "./dom.js";
import { field } from "./fields.js";

// Several services may share one origin, under different path prefixes.
const STORED_AS = `giveortake key for ${location.pathname}`;
const forget = document.querySelector("#forget-key");
let asking = null;

export const currentKey = () => sessionStorage.getItem(STORED_AS);

/** Resolves to whether a key was given. Requests that are refused together share one dialog. */
export function askForKey(refusal) {
  asking ??= showDialog(refusal).finally(() => (asking = null));
  return asking;
}

async function showDialog(refusal) {
  const input = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const hint = "An admin key, from whoever runs the service. It is kept until you close this tab.";
  const content = [refusal && h("p.note.error", refusal), field("Key", input, { hint })];
  const given = await confirmed("This service needs a key", content, "Use key");
  if (given) sessionStorage.setItem(STORED_AS, input.value.trim());
  forget.hidden = !currentKey();
  return given;
}

forget.hidden = !currentKey();
forget.addEventListener("click", () => {
  sessionStorage.removeItem(STORED_AS);
  location.reload();
});
