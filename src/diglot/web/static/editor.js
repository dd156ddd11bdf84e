// A text field that suggests. A mirror behind the real textarea draws the grey text, so selection,
// undo, spell checking and input methods stay the browser's own.

import { latestOnly } from "./api.js";
import { direction, element, isComposing, percent } from "./dom.js";

const JOINS_NEXT = /[\p{Ps}„¿¡/_-]$|\p{L}['’]$/u;
const JOINS_LAST = /^[ .,)\]،]$/;

export class Editor {
  #offers = []; // each has `result`: the text before the caret, once it is accepted
  #chosen = 0;
  #phrase;
  #head = ""; // the text before the caret
  #composing = false;
  #addedSpaceAt = -1;
  #accepting = false;
  #pending;
  #latest = latestOnly();

  /**
   * suggest(head): a promise of `{ suggestions, continuation }`.
   * onChange(): after each edit. onChoice(offer): when another offer, or none, is the chosen one.
   */
  constructor(field, { spaced, savings, suggest, onChange, onChoice }) {
    Object.assign(this, { field, spaced, savings, suggest, onChange, onChoice });
    this.mirror = field.previousElementSibling;
    this.list = field.closest(".pane").querySelector("[role=listbox]");
    this.list.id = `${field.id}-offers`;
    field.setAttribute("aria-controls", this.list.id);
    field.ariaAutoComplete = "both";
    this.list.onmousedown = (event) => event.preventDefault(); // keeps the caret and the keyboard
    field.onkeydown = (event) => this.#press(event);
    field.onbeforeinput = (event) => this.#takeBackSpace(event);
    field.oninput = (event) => this.#edited(event);
    field.onfocus = () => this.#caretAtEnd && this.refresh();
    field.addEventListener("compositionstart", () => (this.#composing = true));
    field.addEventListener("compositionend", () => {
      this.#composing = false;
      this.#draw();
    });
    document.addEventListener("selectionchange", () => {
      if (document.activeElement !== field || this.#composing) return;
      if (field.selectionStart === this.#head.length && field.selectionEnd === this.#head.length) return;
      if (this.#caretAtEnd) this.refresh();
      else this.#dismiss();
    });
  }

  get #caretAtEnd() {
    return this.field.selectionStart === this.field.value.length;
  }

  /** Start on another text, which earns no savings. */
  reset(text = "") {
    this.field.value = text;
    this.savings.restart(text);
    this.#dismiss();
    this.onChange?.();
  }

  /** Replace the whole text with one keystroke. */
  fill(text) {
    this.#replace(0, this.field.value.length, text);
  }

  async refresh() {
    const { value, selectionStart, selectionEnd } = this.field;
    const inWord = this.spaced && /^[\p{L}\p{N}]/u.test(value.slice(selectionEnd));
    if (selectionStart !== selectionEnd || inWord) return this.#dismiss();
    const head = (this.#head = value.slice(0, selectionStart));
    // What still fits stays while the answer is on its way: no flicker, and Tab takes what was seen.
    const fits = (offer) => offer?.result.startsWith(head) && offer.result !== head;
    this.#show(this.#offers.filter(fits), fits(this.#phrase) ? this.#phrase : undefined);

    const pending = (this.#pending = this.#ask(head));
    await pending.finally(() => {
      if (this.#pending === pending) this.#pending = undefined;
    });
  }

  async #ask(head) {
    const answer = await this.#latest(this.suggest(head));
    if (!answer) return;
    const points = [...head];
    const offer = (found) => ({ ...found, result: points.slice(0, found.start).join("") + found.text });
    const phrase = answer.continuation ? offer(answer.continuation) : undefined;
    this.#show([...answer.suggestions.map(offer), ...(phrase ? [phrase] : [])], phrase);
  }

  #show(offers, phrase) {
    [this.#offers, this.#phrase, this.#chosen] = [offers, phrase, 0];
    this.#draw();
  }

  #dismiss() {
    this.#latest((this.#pending = undefined));
    this.#head = this.field.value.slice(0, this.field.selectionStart);
    this.#show([]);
  }

  /** The chosen offer, or the phrase if that goes on from it. */
  get #longest() {
    const chosen = this.#offers[this.#chosen];
    const goesOn = chosen && this.#phrase?.result.startsWith(chosen.result);
    return goesOn && (!this.#chosen || chosen === this.#phrase) ? this.#phrase : chosen;
  }

  #draw() {
    const { field, mirror, list } = this;
    const { value } = field;
    const chosen = this.#offers[this.#chosen];
    const ghost = element("span.ghost");
    // A closing mark takes the place of the space before it.
    const kept = [value, value.trimEnd()].find((text) => chosen?.result.startsWith(text));
    if (kept !== undefined && this.#caretAtEnd && !this.#composing) {
      const rest = this.#longest.result.slice(chosen.result.length);
      ghost.append(element("b", chosen.result.slice(kept.length)), rest);
    }
    mirror.replaceChildren(value, element("wbr"), ghost);
    const shown = value + this.#offers.map((offer) => offer.word).join("");
    if (shown) field.dir = mirror.dir = list.dir = direction(shown);

    const option = (offer, index) =>
      element(
        "li",
        {
          id: `${list.id}-${index}`,
          role: "option",
          "aria-selected": offer === chosen,
          onclick: () => this.#accept(offer),
        },
        element("bdi", offer.word),
        element("small", { dir: "ltr" }, percent(offer.score)),
      );
    list.replaceChildren(...this.#offers.map(option));
    field.setAttribute("aria-activedescendant", chosen ? `${list.id}-${this.#chosen}` : "");
    this.onChoice?.(chosen);
  }

  async #press(event) {
    if (isComposing(event) || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const count = this.#offers.length;
    const onward = this.field.dir === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (event.key === "Escape") {
      this.#dismiss();
    } else if (event.key === "Tab" && (count || this.#pending)) {
      event.preventDefault();
      const { value } = this.field;
      if (!count) await this.#pending;
      if (this.#offers.length && value === this.field.value) this.#accept(this.#offers[this.#chosen]);
    } else if (event.key === onward && count && this.#caretAtEnd && !event.repeat) {
      event.preventDefault();
      this.#accept(this.#longest);
    } else if ((event.key === "ArrowDown" && count) || (event.key === "ArrowUp" && this.#chosen)) {
      event.preventDefault();
      this.#chosen = (this.#chosen + (event.key === "ArrowDown" ? 1 : -1)) % count;
      this.savings.spend(1, this.field.value);
      this.#draw();
    }
  }

  #accept({ result }) {
    const head = this.#head;
    const after = this.field.value.slice(head.length);
    const space = this.spaced && !JOINS_NEXT.test(result) && !/^[\s\p{P}]/u.test(after) ? " " : "";
    this.#replace(0, head.length, result + space);
    if (space) this.#addedSpaceAt = this.field.selectionStart;
  }

  /** The space after an accepted word gives way to a typed space or closing mark. */
  #takeBackSpace({ inputType, data }) {
    const { selectionStart, selectionEnd } = this.field;
    const atSpace = selectionStart === this.#addedSpaceAt && selectionEnd === selectionStart;
    if (atSpace && inputType === "insertText" && JOINS_LAST.test(data)) this.field.selectionStart -= 1;
  }

  #replace(start, end, text) {
    const { field } = this;
    if (this.#composing) field.blur(); // ends the composition, as when a phone's user taps an offer
    field.focus();
    const old = [...field.value.slice(start, end)];
    const points = [...text];
    let same = 0;
    while (same < points.length - 1 && old[same] === points[same]) same += 1;
    field.setSelectionRange(start + old.slice(0, same).join("").length, end);
    this.#accepting = true;
    document.execCommand("insertText", false, points.slice(same).join("")); // alone can be undone
    this.#accepting = false;
    this.savings.spend(1, field.value);
    this.#offers = [];
    this.#changed();
  }

  #edited({ data, inputType }) {
    if (this.#accepting) return;
    const { value } = this.field;
    const growth = [...value].length - this.savings.length;
    // An input method sends its whole text anew at each key, so only what it adds is counted.
    const cost = inputType?.includes("Composition") ? growth : Math.max(growth, [...(data ?? " ")].length);
    if (value) this.savings.spend(cost, value);
    else this.savings.restart();
    this.#changed();
  }

  #changed() {
    this.#addedSpaceAt = -1;
    this.onChange?.();
    this.refresh();
  }
}
