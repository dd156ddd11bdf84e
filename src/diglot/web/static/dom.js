// Building the page. Text only ever becomes text nodes, so it is never read as markup.

/** `element("p.soft", { title: "..." }, "text", node)`. Names with a dash are attributes. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat().filter(Boolean));
  return node;
}

const LETTER = /\p{L}/gu;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

/** `dir="auto"` goes by the first letter, but Arabic and Hebrew often start with a Latin name. */
export function direction(text, parts = []) {
  const isProse = (_, at) => !parts.some(([start, end]) => start <= at && at < end);
  const prose = parts.length ? [...text].filter(isProse).join("") : text;
  const count = (pattern) => prose.match(pattern)?.length ?? 0;
  return count(RIGHT_TO_LEFT) * 5 > count(LETTER) ? "rtl" : "ltr";
}

const directions = new Map();

/** Undefined for a tag that the browser knows nothing of. */
export function languageDirection(tag) {
  if (tag && !directions.has(tag)) {
    try {
      const locale = new Intl.Locale(tag);
      directions.set(tag, (locale.getTextInfo?.() ?? locale.textInfo)?.direction);
    } catch {
      directions.set(tag, undefined);
    }
  }
  return directions.get(tag);
}

/** A value that outlives a reload. */
export function kept(name, otherwise, storage = sessionStorage) {
  return {
    value: name in storage ? JSON.parse(storage[name]) : otherwise,
    set(value) {
      this.value = value;
      storage[name] = JSON.stringify(value);
    },
  };
}

/** A handler for a button's slow job. A second click, during it or as part of a double one, does nothing. */
export const whileBusy = (job) => async ({ currentTarget: button, detail }) => {
  if (button.ariaBusy === "true" || detail > 1) return;
  button.ariaBusy = true;
  try {
    await job(button);
  } finally {
    button.ariaBusy = null;
  }
};

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

let sharedFolder = "";

/** What all paths begin with tells nothing, and a base name such as django.po too little. */
export const setSharedFolder = (folder) => (sharedFolder = folder);

export function place({ file, line, unit, context }) {
  const path = file?.startsWith(sharedFolder) ? file.slice(sharedFolder.length) : file;
  const parts = [path, line && `line ${line}`, unit && `unit ${unit}`, context];
  return element("bdi.place", { title: file ?? "" }, parts.filter(Boolean).join(", "));
}

/** An input method owns the keys while it composes. Safari ends a composition before its last key. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;
export const isSubmit = (event) =>
  event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event);

let noticeTimer;

export function notify(message, kind = "news") {
  const notice = document.getElementById("notice");
  notice.textContent = message;
  notice.className = kind;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), 2000 + 70 * message.length);
}

addEventListener("unhandledrejection", (event) => {
  notify(event.reason.message, "fault");
  if (event.reason.constructor === Error) event.preventDefault(); // a refusal, not a bug
});
