// Building elements. Text only ever becomes a text node, so a user's text is never markup.

const isShown = (child) => child !== null && child !== undefined && child !== false;

/** `h("p.hint", {id: "x"}, "text", [more])`. Children that are null or false are left out. */
export function h(selector, ...children) {
  const [kind, ...classes] = selector.split(".");
  const element = document.createElement(kind);
  if (classes.length) element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  return element;
}

export const button = (label, onclick, kind = "plain") =>
  h(`button.${kind}`, { type: "button", onclick }, label);

export const panel = (title, ...children) => h("section.panel", h("h2", title), children);

export const folded = (title, ...children) => h("details", h("summary", title), children);

export const heading = (title, lead) =>
  h("div.heading", h("h1", { tabindex: -1 }, title), h("p", lead));

export const tag = (...content) => [" ", h("span.tag", content)];

/** A column's name inside a sentence, kept from turning the sentence right to left. */
export const named = (name) => h("bdi", name);

/** Each column is `[title, row => cell]`, with "number" as a third item to align it right. */
export function table(label, rows, columns) {
  const titles = columns.map(([title, , kind]) => h("th", { scope: "col", class: kind }, title));
  const cells = (row) => columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row)));
  const lines = rows.map((row) => h("tr", cells(row)));
  // Focusable, so that a table too large for its place scrolls by keyboard too.
  const region = { role: "region", "aria-label": label, tabindex: 0 };
  return h("div.scrolling", region, h("table", h("thead", h("tr", titles)), h("tbody", lines)));
}

/** Headline figures, each `[title, value, remark]`. */
export function tiles(...figures) {
  const tile = ([title, value, remark]) =>
    h("div", h("dt", title), h("dd.figure", value), h("dd.hint", remark));
  return h("dl.tiles", figures.map(tile));
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  // The browser reads the blob some time after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Opens a dialog. Resolves to whether it was confirmed. */
export function confirmed(title, content, action, kind = "primary") {
  const dialog = h("dialog", { "aria-label": title });
  const cancel = button("Cancel", () => dialog.close());
  const actions = h("div.actions", cancel, h(`button.${kind}`, { value: "yes" }, action));
  dialog.append(h("form.stack", { method: "dialog" }, h("h2", title), content, actions));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}
