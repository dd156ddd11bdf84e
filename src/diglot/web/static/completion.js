// Suggestions for a field: the grey text, the list, and the space after an accepted word, which
// is put in with the next key, as the server says.

import { latestOnly } from "./api.js";
import { element, isComposing, percent } from "./dom.js";
import { holdingKeys, playFirst, playInput } from "./keys.js";

let lists = 0;

export const offerList = () =>
  element("ul", {
    id: `offers-${(lists += 1)}`,
    role: "listbox",
    "aria-label": "Suggestions",
    onmousedown: (event) => event.preventDefault(), // keeps the caret and the keyboard
  });

export class Completion {
  #offers = []; // each has `result`: the text before the caret, once it is accepted
  #chosen = 0;
  #phrase;
  #isConfident = false;
  #head = ""; // the field's value before the caret
  #joint; // the end of a word that was just accepted: `{ head, rest, answer, gaps }`
  #isAccepting = false;
  #pending;
  #latest = latestOnly();

  /**
   * suggest(typed, accepted): a promise of `{ suggestions, continuation, confident, gaps }`.
   * onChoice(offer): when another offer, or none, is the chosen one. onKey(): a key chose it.
   */
  constructor(field, list, { spaced, suggest, onChoice, onKey }) {
    Object.assign(this, { field, list, spaced, suggest, onChoice, onKey });
    const { input } = field;
    input.setAttribute("aria-controls", list.id);
    input.ariaAutoComplete = "both";
    input.addEventListener("keydown", (event) => this.#press(event));
    input.addEventListener("beforeinput", (event) => this.#addGap(event));
    input.addEventListener("compositionend", () => this.#afterComposition());
    input.addEventListener("focus", () => !input.value && this.refresh());
    field.addEventListener("edit", () => {
      if (!field.composing) this.#joint = undefined;
      if (!this.#isAccepting) this.refresh();
    });
    field.addEventListener("caret", () => {
      const at = this.#head.length;
      if (field.composing || (input.selectionStart === at && input.selectionEnd === at)) return;
      this.#joint = undefined;
      this.dismiss();
    });
  }

  /** What goes before this text, if it is put in at the caret. */
  gapBefore(text) {
    const gaps = this.#isAtJoint && this.#joint.gaps;
    return gaps ? (gaps[[...text][0]] ?? gaps[""]) : "";
  }

  /** Runs `action` at once or, if the gap at the caret is still on its way, when it is known. */
  withGap(action) {
    if (!this.#isAtJoint || this.#joint.gaps) return action();
    const joint = this.#joint;
    holdingKeys(async () => {
      await joint.answer.catch(() => {});
      joint.gaps ??= { "": "" };
      playFirst(action);
    });
  }

  async refresh() {
    const { value, selectionStart, selectionEnd } = this.field.input;
    const inWord = this.spaced && /^[\p{L}\p{N}]/u.test(value.slice(selectionEnd));
    if (selectionStart !== selectionEnd || inWord) return this.dismiss();
    this.#head = value.slice(0, selectionStart);
    const typed = this.field.read(this.#spaced(this.#head)).text;
    // What still fits stays while the answer is on its way: no flicker, and Tab takes what was seen.
    const fits = (offer) => offer?.result.startsWith(typed) && offer.result !== typed;
    const phrase = fits(this.#phrase) ? this.#phrase : undefined;
    this.#show(this.#offers.filter(fits), phrase, this.#isConfident && fits(this.#offers[0]));

    const pending = (this.#pending = this.#ask(typed));
    await pending.finally(() => {
      if (this.#pending === pending) this.#pending = undefined;
    });
  }

  dismiss() {
    const { value, selectionStart } = this.field.input;
    this.#latest((this.#pending = undefined));
    this.#head = value.slice(0, selectionStart);
    this.#show([]);
  }

  get #isAtJoint() {
    const { value, selectionStart, selectionEnd } = this.field.input;
    const { head, rest } = this.#joint ?? {};
    return value === head + rest && selectionStart === head.length && selectionEnd === selectionStart;
  }

  /** With the gap that a composition after an accepted word will get, once it is over. */
  #spaced(value) {
    const { head, gaps } = this.#joint ?? {};
    if (!gaps || !value.startsWith(head) || value === head) return value;
    const added = value.slice(head.length);
    return head + (gaps[[...added][0]] ?? gaps[""]) + added;
  }

  async #ask(typed) {
    const joint = this.#isAtJoint && this.#joint;
    const asked = this.suggest(typed, Boolean(joint));
    if (joint) joint.answer = asked.then(({ gaps }) => (joint.gaps = gaps ?? { "": "" }));
    joint?.answer?.catch(() => {}); // the same failure is shown below
    const answer = await this.#latest(asked);
    if (!answer) return;
    const points = [...typed];
    const offer = (found) => ({ ...found, result: points.slice(0, found.start).join("") + found.text });
    const phrase = answer.continuation ? offer(answer.continuation) : undefined;
    this.#show([...answer.suggestions.map(offer), ...(phrase ? [phrase] : [])], phrase, answer.confident);
  }

  #show(offers, phrase, isConfident = false) {
    [this.#offers, this.#phrase, this.#chosen, this.#isConfident] = [offers, phrase, 0, isConfident];
    this.#draw();
  }

  /** The chosen offer, or the phrase if that goes on from it. */
  get #longest() {
    const chosen = this.#offers[this.#chosen];
    const goesOn = chosen && this.#phrase?.result.startsWith(chosen.result);
    return goesOn && (!this.#chosen || chosen === this.#phrase) ? this.#phrase : chosen;
  }

  get #ghost() {
    const { field } = this;
    const chosen = this.#offers[this.#chosen];
    if (!(this.#isConfident || this.#chosen) || !field.caretAtEnd || field.composing) return [];
    const { text } = field.target;
    // A closing mark takes the place of the space before it.
    const kept = [text, text.trimEnd()].find((start) => chosen?.result.startsWith(start));
    if (kept === undefined) return [];
    return [element("b", chosen.result.slice(kept.length)), this.#longest.result.slice(chosen.result.length)];
  }

  #draw() {
    const { field, list } = this;
    const chosen = this.#offers[this.#chosen];
    field.setGhost(this.#ghost, this.#offers.map((offer) => offer.word).join(""));
    list.dir = field.input.dir;
    const option = (offer, index) =>
      element(
        "li",
        {
          id: `${list.id}-${index}`,
          role: "option",
          "aria-selected": offer === chosen,
          onclick: (event) => event.detail < 2 && this.#accept(offer),
        },
        element("bdi", offer.word),
        element("small", { dir: "ltr" }, percent(offer.score)),
      );
    list.replaceChildren(...this.#offers.map(option));
    field.input.setAttribute("aria-activedescendant", chosen ? `${list.id}-${this.#chosen}` : "");
    this.onChoice?.(this.#isConfident || this.#chosen ? chosen : undefined);
  }

  #press(event) {
    if (isComposing(event) || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const count = this.#offers.length;
    const onward = this.field.input.dir === "rtl" ? "ArrowLeft" : "ArrowRight";
    if (event.key === "Escape") {
      this.dismiss();
      if (!count) return;
    } else if (event.key === "Tab" && count) {
      this.#accept(this.#offers[this.#chosen]);
    } else if (event.key === "Tab" && this.#pending) {
      holdingKeys(() => this.#acceptWhenAnswered());
    } else if (event.key === onward && this.#ghost.length && !event.repeat) {
      this.#accept(this.#longest);
    } else if ((event.key === "ArrowDown" && count) || (event.key === "ArrowUp" && this.#chosen)) {
      this.#chosen = (this.#chosen + (event.key === "ArrowDown" ? 1 : -1)) % count;
      this.onKey?.();
      this.#draw();
    } else return;
    event.preventDefault();
  }

  async #acceptWhenAnswered() {
    const { input } = this.field;
    const { value } = input;
    await this.#pending;
    const isSame = value === input.value && document.activeElement === input;
    if (isSame && this.#offers.length) this.#accept(this.#offers[this.#chosen]);
  }

  #accept({ result }) {
    const { field } = this;
    const before = field.read(this.#head);
    const [old, points] = [[...before.text], [...result]];
    // A code stays where it is, but one that opens a span stays with the word after it.
    const moved = ({ offset, kind }) => {
      const isBeforeGap = kind === "open" && offset === old.length && points[offset]?.trim() === "";
      return Math.min(offset + isBeforeGap, result.startsWith(before.text) ? points.length : [...before.text.trimEnd()].length);
    };
    let least = 0;
    const codes = before.codes.map((code) => ({ ...code, offset: (least = Math.max(least, moved(code))) }));
    const rest = field.input.value.slice(this.#head.length);
    const head = field.write({ text: result, codes });
    this.#joint = undefined;
    this.#isAccepting = true;
    field.replace(0, this.#head.length, head);
    this.#isAccepting = false;
    this.#joint = { head, rest };
    this.#offers = [];
    this.refresh();
  }

  #addGap(event) {
    const { inputType, data } = event;
    if (!this.#isAtJoint || !data || !["insertText", "insertFromPaste"].includes(inputType)) return;
    const { head, gaps } = this.#joint;
    const gap = this.gapBefore(data);
    if (gaps && !gap) return;
    event.preventDefault();
    if (gaps) this.field.replace(head.length, head.length, gap + data, [...data].length);
    else this.withGap(() => playInput(inputType, data));
  }

  #afterComposition() {
    const { value, selectionStart } = this.field.input;
    const head = value.slice(0, selectionStart);
    const spaced = this.#spaced(head);
    this.#joint = undefined;
    if (spaced !== head && document.activeElement === this.field.input) this.field.replace(0, head.length, spaced, 0);
    else this.#draw();
  }
}
