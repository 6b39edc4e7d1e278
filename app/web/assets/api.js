// Calls to the service. Every path is relative, so the page works under any prefix.

import { askForKey, currentKey } from "./access.js";

const UNREACHABLE =
  "The request did not get through. Check that the service is running. " +
  "If you have changed the file since you chose it, choose it again.";

/** A refusal, with the service's `code`, `detail` and whatever locates the cause. */
export class Problem extends Error {
  constructor(facts) {
    super(facts.detail);
    this.facts = facts;
  }
}

export const json = async (...request) => (await send(...request)).json();

export const blob = async (...request) => (await send(...request)).blob();

/** Asks for a key when the service wants one, and tries again. */
export async function send(method, path, request = {}) {
  for (;;) {
    const key = currentKey();
    const response = await attempt(method, path, request, key);
    if (response.ok) return response;
    const problem = await problemOf(response);
    const refused = response.status === 401 || (response.status === 403 && key);
    if (!refused || !(await askForKey(key && problem.message))) throw problem;
  }
}

export async function needsKey() {
  const { security } = await json("GET", "openapi.json");
  return Boolean(security?.length);
}

export const card = (reference) => json("GET", `models/${reference}`);

export const models = () => everyPage("models", "models");

export async function versions(name) {
  const found = await everyPage(`models/${name}/versions`, "versions");
  return found.sort((a, b) => b.version - a.version);
}

async function everyPage(path, key) {
  const found = [];
  let after = null;
  do {
    const page = await json("GET", path, { options: { after } });
    found.push(...page[key]);
    after = page.next;
  } while (after !== null);
  return found;
}

async function attempt(method, path, { options = {}, file, body, accept, signal }, key) {
  const headers = { Accept: accept ?? "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  if (body) headers["Content-Type"] = "application/json";
  const content = file ? formOf(file) : JSON.stringify(body);
  try {
    return await fetch(path + queryOf(options), { method, headers, body: content, signal });
  } catch (error) {
    throw signal?.aborted ? error : new Problem({ detail: UNREACHABLE });
  }
}

function formOf(file) {
  const form = new FormData();
  form.append("file", file);
  return form;
}

// Options travel in the query, because a form would rewrite a line break in a column's name.
function queryOf(options) {
  const pairs = Object.entries(options)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => (value ?? "") !== "");
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

async function problemOf(response) {
  if (response.headers.get("Content-Type")?.includes("problem+json")) {
    return new Problem(await response.json());
  }
  const detail = `Something in front of the service answered with status ${response.status}.`;
  return new Problem({ detail });
}
