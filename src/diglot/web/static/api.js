// Talking to the server. A failure is thrown with its cause, and dom.js shows what nobody catches.

import { element } from "./dom.js";

let tokenPrompt;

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
  throw new Error(detail ?? `The server failed (${response.status}). Its log has the cause.`);
}

export const get = async (route) => (await request("GET", `api/${route}`)).json();
export const ask = async (route, query) => (await request("POST", `api/${route}`, query)).json();

/** Makes a function whose calls give `undefined` once a later call has overtaken them. */
export function latestOnly() {
  let latest;
  return async (promise) => {
    latest = promise;
    const answer = await promise;
    return latest === promise ? answer : undefined;
  };
}

export function saveAs(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
