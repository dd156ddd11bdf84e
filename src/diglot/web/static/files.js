// Files: opening one, and the list of those that are open.

import { call, get, latestOnly, routeOf } from "./api.js";
import { element, kept, notify, number, whileBusy } from "./dom.js";
import { FileView } from "./file.js";

const address = (id) => `#files?id=${id}`;

function contentOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

function askToClose(name, warning) {
  const button = (value, label, kind) => element(`button${kind}`, { onclick: () => dialog.close(value) }, label);
  const dialog = element(
    "dialog.card.padded.question",
    element("h3", "Close ", element("bdi", name), "?"),
    element("p", warning),
    element("div.toolbar", button("", "Keep it open", ""), button("close", "Close and delete", ".danger")),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(Boolean(dialog.returnValue));
    };
  });
}

export function startFiles(view, model) {
  const [start, holder, form, list] = ["files-start", "file", "open-file", "open-files"].map((id) => document.getElementById(id));
  const tab = document.querySelector('nav a[href^="#files"]');
  const limit = model.limits.file_bytes;
  const mebibytes = `${number(limit / 2 ** 20)} MiB`;
  const remembers = kept("saves go to the memory", true, localStorage);
  const views = new Map(); // they stay, since each may have work on its way
  const latest = latestOnly();

  async function close({ id, name }) {
    if (!(await askToClose(name, "The server’s copy and all work on it are deleted. Download it first to keep the work."))) return;
    await call("DELETE", routeOf(`files/${id}`));
    views.get(id)?.work.forget();
    views.delete(id);
    await showList();
  }

  function row(file) {
    const opened = new Date(file.opened).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
    return element(
      "li",
      element("a", { href: address(file.id) }, element("bdi", file.name)),
      element("span.soft", opened),
      element("button.quiet", { "aria-label": `Close ${file.name}`, onclick: () => close(file) }, "Close"),
    );
  }

  async function showList() {
    const answer = await latest(get(routeOf("files")));
    if (answer) list.replaceChildren(...(answer.files.length ? answer.files.map(row) : [element("li.empty", "No file is open.")]));
  }

  async function showFile(id, query) {
    if (!views.has(id)) {
      holder.replaceChildren(element("p.card.empty.busy", "Opening the file…"));
      const file = await latest(get(routeOf(`files/${encodeURIComponent(id)}`)));
      if (!file) return;
      const root = document.getElementById("file-template").content.firstElementChild.cloneNode(true);
      root.querySelector(".remember input").onchange = ({ target }) => remembers.set(target.checked);
      views.set(id, new FileView(root, model, file));
    }
    const { root } = views.get(id);
    root.querySelector(".remember input").checked = remembers.value;
    holder.replaceChildren(root);
    await views.get(id).show(query);
  }

  const open = whileBusy(async () => {
    const [[file], [target]] = [form.file.files, form.target.files];
    const fault = form.querySelector(".fault");
    fault.textContent = "";
    try {
      const size = file.size + (target?.size ?? 0);
      if (size > limit) throw new Error(`${file.name} is too large: the limit is ${mebibytes}.`);
      const query = { ...(await contentOf(file)), target: target && (await contentOf(target)) };
      for (const { name, value } of [form.target_lang, form.encoding]) if (value.trim()) query[name] = value.trim();
      const { id } = await call("POST", routeOf("files"), query);
      form.reset();
      location.hash = address(id);
    } catch ({ message }) {
      fault.textContent = message;
    }
  });

  form.querySelector(".limit").textContent = mebibytes;
  form.target_lang.placeholder = model.target_lang ?? "de";
  form.onsubmit = (event) => {
    event.preventDefault();
    open({ currentTarget: event.submitter ?? form.querySelector(".primary") });
  };
  start.ondragover = (event) => event.preventDefault();
  start.ondrop = (event) => {
    if (event.target.type === "file" || !event.dataTransfer.files.length) return;
    event.preventDefault();
    if (event.dataTransfer.files.length > 1) return notify("Drop one file at a time.", "fault");
    form.file.files = event.dataTransfer.files;
    form.requestSubmit();
  };
  addEventListener("beforeunload", (event) => {
    if ([...views.values()].some(({ work }) => work.hasUnsent && (work.isOffline || work.conflicts.size))) event.preventDefault();
  });
  addEventListener("visibilitychange", () => views.forEach(({ work }) => work.flush()));
  // From another view, the tab leads back to the unit that was in hand.
  addEventListener("hashchange", ({ oldURL }) => {
    const { hash } = new URL(oldURL);
    if (!view.hidden) tab.hash = "#files";
    else if (hash.startsWith("#files")) tab.hash = hash;
  });

  return async (query) => {
    const id = query.get("id");
    [start.hidden, holder.hidden] = [Boolean(id), !id];
    if (!id) return showList();
    try {
      await showFile(id, query);
    } catch (error) {
      if (error.constructor !== Error) throw error;
      holder.replaceChildren(element("p.card.empty.fault", error.message, " ", element("a", { href: "#files" }, "See the open files")));
    }
  };
}
