// Talking to the server. A failure is thrown with its cause, and dom.js shows what nobody catches.

import { element, notify } from "./dom.js";

let tokenPrompt;
let model; // the chosen one's name, unless it is the server's first

export function useModel(name, isFirst) {
  model = isFirst ? undefined : encodeURIComponent(name);
}

/** For the routes that each model has for itself. */
export const routeOf = (route) => (model ? `models/${model}/${route}` : route);

function askForToken(wasWrong) {
  const field = element("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  const form = element(
    "form",
    element("h2", "This server needs its token"),
    wasWrong && element("p.fault", { role: "alert" }, "That token is wrong."),
    element("label", "Token", field),
    element("button.primary", "Continue"),
  );
  const dialog = element("dialog.card.padded", { onclose: () => dialog.showModal() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.token = field.value.trim();
      dialog.remove();
      tokenPrompt = undefined;
      resolve();
    };
  });
}

/** The server's response, whatever its status, once the token is right. */
export async function send(method, path, body) {
  const { token } = sessionStorage;
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Error("The server does not answer. Is diglot serve still running?");
  });
  if (response.status !== 401) return response;
  await (tokenPrompt ??= askForToken(Boolean(token)));
  return send(method, path, body);
}

export async function request(method, path, query) {
  const response = await send(method, path, query && JSON.stringify(query));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  const error = new Error(detail ?? `The server failed (${response.status}). Its log has the cause.`);
  throw Object.assign(error, { status: response.status });
}

export async function call(method, route, query) {
  const response = await request(method, `api/${route}`, query);
  return response.status === 204 ? undefined : response.json();
}

export const get = (route) => call("GET", route);

/** A question to the chosen model. */
export const ask = (route, query, method = "POST") => call(method, model ? `${route}?model=${model}` : route, query);

/** Makes a function that runs each job once those before it are over. */
export function inOrder() {
  let last = Promise.resolve();
  return (job) => (last = last.then(job, job));
}

/** Makes a function whose calls give `undefined` once a later call has overtaken them. */
export function latestOnly() {
  let latest;
  return async (promise) => {
    latest = promise;
    const answer = await promise;
    return latest === promise ? answer : undefined;
  };
}

/** Save the file that a route gives, and tell what it holds. */
export async function download(route) {
  const response = await request("GET", `api/${route}`);
  const [, encoded, plain] = response.headers.get("Content-Disposition").match(/''(.+)|"(.+)"/);
  saveAs(plain ?? decodeURIComponent(encoded), await response.blob());
  notify(response.headers.get("Diglot-Summary"));
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
