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
export function direction(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  return count(RIGHT_TO_LEFT) * 5 > count(LETTER) ? "rtl" : "ltr";
}

/** Text with its spans in `<mark>`. The server counts code points, and JavaScript UTF-16 units. */
export function marked(text, spans) {
  const points = [...text];
  const nodes = [];
  let done = 0;
  for (const [start, end] of spans.filter(Boolean).sort((a, b) => a[0] - b[0])) {
    if (end <= done) continue;
    nodes.push(points.slice(done, start).join(""));
    nodes.push(element("mark", points.slice(Math.max(start, done), end).join("")));
    done = end;
  }
  return [...nodes, points.slice(done).join("")];
}

export const segment = (text, spans = []) =>
  element("p.segment", { dir: direction(text) }, marked(text, spans));

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

export function place({ file, line, unit, context }) {
  const parts = [file?.split(/[/\\]/).pop(), line && `line ${line}`, unit && `unit ${unit}`, context];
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
