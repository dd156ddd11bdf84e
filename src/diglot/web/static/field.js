// A text field with codes in it. A mirror behind the real textarea draws the marks and the grey text,
// so selection, undo, spell checking and input methods stay the browser's own.

import { direction, element, languageDirection } from "./dom.js";
import { painted } from "./segments.js";
import { cells, decode, encode, hasTokens } from "./tokens.js";

const STEPS = { Word: "word", SoftLine: "lineboundary", HardLine: "paragraphboundary" };

const fields = new WeakMap();
document.addEventListener("selectionchange", () => fields.get(document.activeElement)?.caretMoved());

/** Its events: "edit", with the `keys` that it cost in `detail`, and "caret". */
export class Field extends EventTarget {
  items = []; // the codes, placeholders and tags that it may hold
  composing = false;
  #marks = { text: "", layers: {} };
  #ghost = [];
  #lastCaret = 0;
  #length = 0;
  #keys;

  constructor(language, properties) {
    super();
    const own = { autocapitalize: "off", autocomplete: "off", lang: language ?? "" };
    this.language = language;
    this.input = element("textarea", { ...own, ...properties });
    this.mirror = element("div.mirror", { "aria-hidden": true, lang: own.lang });
    this.root = element("div.field", this.mirror, this.input);
    fields.set(this.input, this);
    this.input.addEventListener("beforeinput", (event) => this.#keepTokensWhole(event));
    this.input.addEventListener("input", (event) => this.#edited(event));
    this.input.addEventListener("compositionstart", () => (this.composing = true));
    this.input.addEventListener("compositionend", () => (this.composing = false));
  }

  get #codes() {
    return this.items.flatMap((item) => item.code ?? []);
  }

  get target() {
    return this.read(this.input.value);
  }

  get caretAtEnd() {
    return this.input.selectionStart === this.input.value.length;
  }

  read(value) {
    return decode(value, this.#codes);
  }

  /** In right-to-left text a placeholder is a token, or its signs would be shown out of order. */
  write(target) {
    const isMirrored = (languageDirection(this.language) ?? this.input.dir) === "rtl";
    const wholes = this.items.filter((item) => isMirrored && item.fixed && !item.code);
    return encode(target, wholes.map((item) => item.label));
  }

  /** Start on another text, with no event and nothing to undo. */
  reset(target) {
    this.input.dir = this.#direction(target.text);
    this.input.value = this.write(target);
    this.#length = [...target.text].length;
    this.#marks = { text: target.text, layers: { part: target.parts ?? [] } };
    this.#ghost = [];
    this.draw();
  }

  /** An edit that can be undone. What stays the same at its start is left alone. */
  replace(start, end, value, keys = 1) {
    const { input } = this;
    if (this.composing) input.blur(); // ends the composition, as when a phone's user taps an offer
    input.focus();
    const old = input.value.slice(start, end);
    const differing = [...cells(value)].find((cell) => !old.startsWith(cell.shown, cell.start) || cell.end === value.length);
    const same = differing?.start ?? 0;
    input.setSelectionRange(start + same, end);
    if (!old && !value) return;
    this.#keys = keys;
    document.execCommand(value ? "insertText" : "delete", false, value.slice(same));
    this.#keys = undefined;
  }

  /** `layers` hold for this `text`, and later for as much of its start as is unchanged. */
  mark(text, layers) {
    this.#marks = { text, layers };
    this.draw();
  }

  /** `offered` is text that may come, and shows the direction of an empty field. */
  setGhost(nodes, offered) {
    this.#ghost = nodes;
    this.draw(offered);
  }

  draw(offered = "") {
    const { input, mirror } = this;
    const { text } = this.target;
    const [now, then] = [[...text], [...this.#marks.text]];
    const changed = then.findIndex((point, index) => point !== now[index]);
    const intact = (spans) => spans.filter(([, end]) => changed < 0 || end <= changed);
    const layers = Object.fromEntries(Object.entries(this.#marks.layers).map(([name, spans]) => [name, intact(spans)]));
    const ghost = element("span.ghost", this.#ghost);
    mirror.replaceChildren(...painted(input.value, this.#codes, layers), element("wbr"), ghost);
    if (text || offered) input.dir = this.#direction(text + offered, layers.part);
    mirror.dir = input.dir;
  }

  /** The caret steps over a token, and a selection takes it whole. */
  caretMoved() {
    const { input } = this;
    if (this.composing) return;
    const { selectionStart: start, selectionEnd: end, selectionDirection } = input;
    const caret = selectionDirection === "backward" ? start : end;
    const isOnward = caret > this.#lastCaret;
    const snapped = (at, onward) => {
      const token = this.#tokenWhere((one) => one.start < at && at < one.end);
      return token ? (onward ? token.end : token.start) : at;
    };
    const from = snapped(start, start === caret && isOnward);
    const to = snapped(end, end !== caret || isOnward);
    if (from !== start || to !== end) input.setSelectionRange(from, Math.max(from, to), selectionDirection);
    this.#lastCaret = selectionDirection === "backward" ? input.selectionStart : input.selectionEnd;
    this.dispatchEvent(new Event("caret"));
  }

  #direction(text, parts) {
    return languageDirection(this.language) === "rtl" ? "rtl" : direction(text, parts);
  }

  #tokenWhere(fits) {
    const { value } = this.input;
    return hasTokens(value) ? [...cells(value)].find((cell) => cell.isToken && fits(cell)) : undefined;
  }

  #keepTokensWhole(event) {
    const { input } = this;
    if (!hasTokens(input.value) || event.isComposing) return;
    this.caretMoved(); // the browser tells of a move only after a while
    const [, step, way] = event.inputType.match(/^delete(\w+?)(Backward|Forward)$/) ?? [];
    const caret = input.selectionStart;
    if (!way || caret !== input.selectionEnd) return;
    const beside = this.#tokenWhere((token) => token[way === "Backward" ? "end" : "start"] === caret);
    if (beside) {
      input.setSelectionRange(beside.start, beside.end);
    } else if (step in STEPS) {
      getSelection().modify("extend", way.toLowerCase(), STEPS[step]);
      this.caretMoved();
    } else return;
    event.preventDefault();
    this.replace(input.selectionStart, input.selectionEnd, "");
  }

  #edited({ data, inputType }) {
    const length = [...this.target.text].length;
    const growth = length - this.#length;
    // An input method sends its whole text anew at each key, so only what it adds is counted.
    const typed = inputType?.includes("Composition") ? growth : Math.max(growth, [...(data ?? " ")].length);
    this.#length = length;
    this.#lastCaret = this.input.selectionStart;
    this.#ghost = [];
    this.draw();
    this.dispatchEvent(new CustomEvent("edit", { detail: { keys: this.#keys ?? typed } }));
  }
}
