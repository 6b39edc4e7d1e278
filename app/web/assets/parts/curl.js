// The command that makes the same request from a terminal.

import { currentKey } from "../access.js";
import { button, folded, h } from "../dom.js";

// A quote would end the shell's quoting, and invisible characters could disguise the command.
const UNSAFE = /['\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escaped = (text) =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

function command(path, body) {
  const url = new URL(path, location.href);
  const lines = [
    `curl '${(url.origin + url.pathname).replaceAll("'", "%27")}'`,
    currentKey() && '--header "Authorization: Bearer $GIVEORTAKE_KEY"',
    `--json '${JSON.stringify(body).replace(UNSAFE, escaped)}'`,
  ];
  return lines.filter(Boolean).join(" \\\n  ");
}

export function curlBox(path) {
  const code = h("pre");
  const status = h("span.hint", { role: "status" });
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      status.textContent = "Copied.";
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP.
      getSelection().selectAllChildren(code);
      status.textContent = "Selected. Copy it with your keyboard.";
    }
  };
  const keyHint = currentKey() && h("p.hint", "Set GIVEORTAKE_KEY to your key first.");
  const actions = h("div.actions", button("Copy command", copy), status);
  return {
    element: folded("The same request with curl", h("div.stack", code, keyHint, actions)),
    show(body) {
      code.textContent = command(path, body);
      status.textContent = "";
    },
  };
}
