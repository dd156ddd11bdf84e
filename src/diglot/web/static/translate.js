// Translate: a source, its translation with suggestions, and the memory's closest pairs.

import { ask } from "./api.js";
import { Confirmations } from "./confirmations.js";
import { isComposing, kept, notify } from "./dom.js";
import { Editor } from "./editor.js";
import { Field } from "./field.js";
import { Matches } from "./matches.js";
import { Savings } from "./savings.js";

const side = (text) => ({ text, codes: [], parts: [] });
const unitOf = (source, target) => ({ forms: [{ source: side(source), target: side(target), items: [], terms: [] }] });

export function startTranslate(view, model) {
  const draft = kept(`draft of ${model.name}`, ["", ""]);
  const savings = new Savings(view.querySelector(".savings"), `savings with ${model.name}`);
  const source = new Field(model.source_lang, {
    id: "source",
    spellcheck: false,
    placeholder: "Type or paste a sentence to translate",
  });
  const texts = () => [source.target.text, editor.targets[0].text];
  const editor = new Editor(model, {
    id: "target",
    label: "Translation",
    saveLabel: "Confirm",
    check: async ([{ text }]) =>
      source.target.text.trim()
        ? ask("check", { source: source.target.text, target: text })
        : { ...unitOf(...texts()), problems: [] },
    drawSource: (mark, layers) => source.mark(source.target.text, { ...layers, mark }),
    onDirection: (way) => (view.querySelector(".onward").textContent = way === "rtl" ? "←" : "→"),
    onChange(keys) {
      savings.spend(keys, texts()[1]);
      draft.set(texts());
    },
    onSave: confirm,
  });
  const matches = new Matches(document.getElementById("matches"), editor, model.limits.characters);
  const confirmations = new Confirmations(document.getElementById("confirmed"), model, (pair) => {
    if (texts()[1].trim()) return notify("Confirm or delete the translation in hand first.", "fault");
    start(pair.source, pair.target);
    editor.focus();
  });

  function lookUp(options) {
    const { text } = source.target;
    matches.show(text, () => ask("proposals", { source: text }), options);
  }

  function start(sourceText, targetText) {
    source.reset({ text: sourceText });
    editor.open(unitOf(sourceText, targetText));
    savings.restart(targetText);
    draft.set(texts());
    lookUp();
  }

  /** The next source has the keys at once. The pair comes back if it is refused before any. */
  async function confirm([{ text }]) {
    const pair = { source: source.target.text, target: text };
    source.input.focus();
    if (!pair.source.trim()) return;
    savings.bank();
    start("", "");
    const refusal = await confirmations.add(pair);
    if (!refusal) return notify("Confirmed. The memory has it now.");
    if (texts().some(Boolean)) return notify(`The last pair is not confirmed. ${refusal}`, "fault");
    confirmations.forget(pair);
    start(pair.source, pair.target);
    editor.showRefusal(refusal);
    editor.focus();
  }

  source.addEventListener("edit", () => {
    editor.setSource(source.target.text);
    draft.set(texts());
    lookUp({ isTyping: true });
  });
  source.input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    editor.focus();
    if (event.ctrlKey || event.metaKey) editor.save();
  });
  view.onkeydown = (event) => matches.press(event);
  editor.saveButton.id = "confirm";
  const [sourcePane, targetPane] = view.querySelectorAll(".pane");
  sourcePane.append(source.root);
  targetPane.append(editor.root);
  start(...draft.value);
  return () => (source.input.value ? editor : source.input).focus();
}
