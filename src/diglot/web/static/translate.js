// Translate: a source, its translation with suggestions, and the memory's closest pairs.

import { ask, latestOnly, request } from "./api.js";
import { counted, direction, element, isComposing, isSubmit, marked, notify, place, segment } from "./dom.js";
import { Editor } from "./editor.js";
import { Savings } from "./savings.js";

const PAUSE_MS = 150; // after a key in the source, before anything is looked up

export function startTranslate(view, { name, spaced }) {
  const [source, target, confirmButton, matchList] = ["source", "target", "confirm", "matches"].map(
    (id) => document.getElementById(id),
  );
  const draft = `draft of ${name}`;
  const savings = new Savings(view.querySelector(".savings"), `savings with ${name}`);
  const latestMatches = latestOnly();
  let matches = [];
  let confirming = false;
  let pause;

  const editor = new Editor(target, {
    spaced,
    savings,
    suggest: async (typed) =>
      source.value.trim()
        ? ask("complete", { source: source.value, typed, continuation: true })
        : { suggestions: [] },
    onChange: keepDraft,
    onChoice(offer) {
      light(offer?.source_spans);
      view.querySelector(".onward").textContent = target.dir === "rtl" ? "←" : "→";
    },
  });

  function light(spans = []) {
    const mirror = source.previousElementSibling;
    source.dir = mirror.dir = direction(source.value);
    mirror.replaceChildren(...marked(source.value, spans));
  }

  function keepDraft() {
    sessionStorage[draft] = JSON.stringify([source.value, target.value]);
    confirmButton.disabled = !source.value.trim() || !target.value.trim();
  }

  async function lookUp() {
    clearTimeout(pause);
    editor.refresh();
    const text = source.value;
    const answer = await latestMatches(text.trim() ? ask("matches", { source: text }) : { matches: [] });
    if (!answer) return;
    ({ matches } = answer);
    const nothing = text.trim()
      ? "No pair in the memory is close to this source."
      : "Pairs with a similar source appear here, with the differences marked.";
    const rows = matches.map((match, index) => matchRow(match, index, text));
    matchList.replaceChildren(...(rows.length ? rows : [element("p.empty", nothing)]));
  }

  function matchRow(match, index, text) {
    const { pair, similarity, copies, confirmed } = match;
    const lacking = marked(text, match.query_spans).filter((part) => part instanceof Node);
    const use = { onclick: () => editor.fill(pair.target), "aria-label": `Use match ${index + 1}` };
    return element(
      "article.match",
      element(similarity === 1 ? "span.badge.good" : "span.badge", `${Math.floor(similarity * 100)}%`),
      element(
        "div",
        element("div.pair", segment(pair.source, match.source_spans), segment(pair.target, match.target_spans)),
        element(
          "p.facts",
          lacking.length > 0 && element("span.yours", "Yours has ", lacking),
          confirmed ? element("span", "Confirmed") : place(pair),
          copies > 1 && element("span", counted(copies, "copy", "copies")),
        ),
      ),
      element("button", use, "Use"),
    );
  }

  async function confirm() {
    if (confirmButton.disabled || confirming) return;
    confirming = true;
    const pair = { source: source.value.trim(), target: target.value.trim() };
    await request("POST", "api/confirm", pair).finally(() => (confirming = false));
    notify("Confirmed. The memory has it now.");
    savings.bank();
    source.value = "";
    editor.reset();
    source.focus();
    lookUp();
  }

  source.oninput = () => {
    light();
    keepDraft();
    clearTimeout(pause);
    pause = setTimeout(lookUp, PAUSE_MS);
  };
  source.onchange = lookUp;
  confirmButton.onclick = confirm;
  view.onkeydown = (event) => {
    // AltGr is Ctrl with Alt, and types characters.
    const digit = event.ctrlKey && !event.altKey && event.code.match(/^Digit(\d)$/);
    const isEnter = event.key === "Enter" && !event.shiftKey && !isComposing(event);
    if (isSubmit(event)) confirm();
    else if (digit && matches[digit[1] - 1]) editor.fill(matches[digit[1] - 1].pair.target);
    else if (isEnter && event.target === source) target.focus();
    else return;
    event.preventDefault();
  };

  const [draftSource, draftTarget] = JSON.parse(sessionStorage[draft] ?? '["", ""]');
  source.value = draftSource;
  editor.reset(draftTarget);
  lookUp();
  return () => (source.value ? target : source).focus();
}
