// The editor of one unit, in Translate, in a file and in Review: a field for each plural form or
// segment, with suggestions, codes to place, and the rules, which have their say before a save.

import { ask, latestOnly } from "./api.js";
import { Completion, offerList } from "./completion.js";
import { element, isComposing, isSubmit, number } from "./dom.js";
import { Field } from "./field.js";
import { holdingKeys, isControl } from "./keys.js";
import { Palette } from "./palette.js";
import { segment } from "./segments.js";
import { signature } from "./tokens.js";

const PAUSE_MS = 250; // after a key, before the rules are asked
const NUMBERS_SHOWN = 6;
const NOTHING = { suggestions: [] };

export function formName({ plural }, index) {
  if (!plural) return `Segment ${index + 1}`;
  const numbers = plural.numbers.slice(0, NUMBERS_SHOWN).map((value) => value.toLocaleString("en", { useGrouping: false }));
  const served = numbers.join(", ") + (plural.numbers.length > NUMBERS_SHOWN ? ", …" : "");
  return `Form ${plural.name}, for ${served || "no whole number"}`;
}

export class Editor {
  #forms = []; // the server's, each with its `field`, `completion` and `sourceBox`
  #active;
  #problems = [];
  #checked; // the `#state` that the problems are for
  #warned; // the one at which a save was stopped for warnings
  #refusal;
  #pause;
  #latest = latestOnly();
  #palette = new Palette();
  #offers = offerList();
  #fields = element("div.forms");
  #list = element("ul.problems", { "aria-live": "polite" });

  /**
   * check(targets): a promise of `{ forms, problems }`.
   * onSave(targets, { anyway, fuzzy }): the rules have passed them, or the user insists.
   * onChange(keys), onForm(index): after an edit, and when another form has the caret.
   * drawSource(marks, layers): in place of the sources that the editor would show.
   */
  constructor(model, { label, saveLabel, buttons = [], ...options }) {
    Object.assign(this, { model, label, saveLabel }, options);
    this.saveButton = element("button.primary", { type: "button", onclick: (event) => event.detail < 2 && this.save() }, saveLabel);
    const actions = element("div.actions", buttons, this.saveButton);
    this.root = element("div.editor", this.#fields, element("div.offers", this.#offers, actions), this.#palette.root, this.#list);
    this.root.addEventListener("keydown", (event) => this.#press(event));
  }

  get targets() {
    return this.#forms.map((form) => form.field.target);
  }

  get activeIndex() {
    return this.#forms.indexOf(this.#active);
  }

  get #state() {
    return signature([...this.#forms.map((form) => form.source), ...this.targets]);
  }

  /** Start on a unit, with its own targets or with a draft. */
  open({ forms, problems }, { draft, first = 0 } = {}) {
    this.#active?.completion.dismiss();
    this.#forms = forms.map((form, index) => this.#built(form, index, forms, draft?.[index] ?? form.target));
    this.#fields.replaceChildren(...this.#forms.map((form) => form.root));
    this.#active = this.#forms[first];
    [this.#problems, this.#warned, this.#refusal] = [(!draft && problems) || [], undefined, undefined];
    this.#checked = !draft && problems ? this.#state : undefined;
    clearTimeout(this.#pause);
    this.#latest(undefined);
    this.#draw();
    if (!this.#checked) this.#check();
  }

  focus(options) {
    this.#active.field.input.focus(options);
  }

  /** For a source that is typed. */
  setSource(text) {
    Object.assign(this.#active, { source: { text, codes: [], parts: [] }, terms: [] });
    this.#active.completion.dismiss();
    this.#problems = [];
    this.#changed();
  }

  /** Replace each form for which there is a target, with one keystroke. */
  fill(targets) {
    const active = this.#active;
    this.#forms.forEach(({ field }, index) => {
      if (targets[index]) field.replace(0, field.input.value.length, field.write(targets[index]));
    });
    active.field.input.focus();
    for (const { completion } of this.#forms) completion.dismiss();
  }

  fillActive(target) {
    this.fill(this.#forms.map((form) => form === this.#active && target));
  }

  copySource() {
    this.fillActive(this.#active.source);
  }

  /** Why the server did not take the text, shown until that changes. */
  showRefusal(message) {
    this.#refusal = message;
    this.#draw();
  }

  save({ fuzzy = false } = {}) {
    const isBlank = (form) => !form.field.target.text.trim();
    const blank = this.#forms.find((form) => isBlank(form) && !this.mayStayBlank?.(form));
    if (blank && !(this.mayBeCleared && this.#forms.every(isBlank))) return blank.field.input.focus();
    const state = this.#state;
    if (state === this.#checked) return this.#saveIfSound(fuzzy);
    holdingKeys(async () => {
      await this.#check();
      if (state === this.#state && state === this.#checked) this.#saveIfSound(fuzzy);
    });
  }

  #saveIfSound(fuzzy) {
    const has = (level) => this.#problems.some((problem) => problem.level === level);
    if (has("error") || (has("warning") && !fuzzy && this.#warned !== this.#checked)) {
      this.#warned = this.#checked;
      this.#draw();
      this.#forms[this.#problems[0].form].field.input.focus();
      this.#list.animate({ opacity: [0.2, 1] }, 300);
    } else {
      this.#active.completion.dismiss();
      this.onSave(this.targets, { anyway: has("warning"), fuzzy });
    }
  }

  #built(own, index, all, target) {
    const { model } = this;
    const name = all.length > 1 && formName(own, index);
    const field = new Field(this.language ?? model.target_lang, {
      ...(this.id && !index ? { id: this.id } : {}),
      "aria-label": name ? `${this.label}: ${name}` : this.label,
      placeholder: this.drawSource ? "" : this.label,
    });
    const repeats = index > 0 && signature([own.source]) === signature([all[index - 1].source]) && own.plural;
    const form = { ...own, field, sourceBox: !repeats && !this.drawSource && element("div.source") };
    const isTooLong = (text) => text.length > model.limits.characters;
    form.completion = new Completion(field, this.#offers, {
      spaced: model.spaced,
      suggest: async (typed, accepted) => {
        const source = form.source.text;
        if (!source.trim() || isTooLong(source) || isTooLong(typed)) return NOTHING;
        return ask("complete", { source, typed, accepted, continuation: true });
      },
      onChoice: (offer) => {
        form.lit = offer?.source_spans ?? [];
        this.#drawSource(form);
        this.onDirection?.(field.input.dir);
      },
      onKey: () => this.onChange?.(1),
    });
    field.items = own.items;
    field.reset(target);
    field.input.addEventListener("focus", () => this.#activate(form), { capture: true });
    field.addEventListener("edit", ({ detail }) => {
      this.#changed();
      this.onChange?.(detail.keys);
    });
    const heading = name && element("p.form-name", name);
    form.counter = own.max_length && element("p.counter");
    form.root = element("div.form", form.sourceBox, element("div.target", heading, field.root, form.counter));
    return form;
  }

  #activate(form) {
    if (form === this.#active) return;
    this.#active.completion.dismiss();
    this.#active = form;
    this.#palette.show(form);
    this.onForm?.(this.activeIndex);
  }

  #changed() {
    this.#refusal = undefined;
    this.#drawState();
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.#check(), PAUSE_MS);
  }

  async #check() {
    clearTimeout(this.#pause);
    const state = this.#state;
    const answer = await this.#latest(this.check(this.targets));
    if (!answer || state !== this.#state) return;
    answer.forms.forEach(({ source, target, items, terms }, index) => {
      const form = Object.assign(this.#forms[index], { source, terms, parsed: target });
      form.field.items = items;
    });
    [this.#problems, this.#checked] = [answer.problems, state];
    this.#draw();
  }

  #spansOf(form, side) {
    const own = this.#problems.filter((one) => this.#forms[one.form] === form && one.level !== "note");
    return own.flatMap((problem) => problem[`${side}_spans`]);
  }

  #drawSource(form) {
    const layers = { term: form.terms.map((use) => use.span), wrong: this.#spansOf(form, "source") };
    const marks = form.lit ?? [];
    const box = this.#forms.slice(0, this.#forms.indexOf(form) + 1).findLast((one) => one.sourceBox)?.sourceBox;
    if (this.drawSource) this.drawSource(marks, { ...layers, part: form.source.parts });
    else box?.replaceChildren(segment(form.source, marks, layers));
  }

  #draw() {
    for (const form of this.#forms.toReversed()) {
      const { text, parts } = form.parsed ?? form.target;
      form.field.mark(text, { part: parts, wrong: this.#spansOf(form, "target") });
      this.#drawSource(form);
    }
    this.#drawState();
  }

  #drawState() {
    const isCurrent = this.#checked === this.#state;
    const isStopped = isCurrent && this.#warned === this.#checked;
    const hasError = this.#problems.some((problem) => problem.level === "error");
    const row = ({ form, level, label, message }) => {
      const where = this.#forms.length > 1 && element("span.soft", ` (${formName(this.#forms[form], form).split(",")[0].toLowerCase()})`);
      return element(`li.${level}`, element("b", label), " ", element("bdi", message), where);
    };
    const advice = hasError ? "This would break the file, so it cannot be saved." : `Press Ctrl+Enter again to ${this.saveLabel.toLowerCase()} it anyway.`;
    const rows = [
      this.#refusal && element("li.error", element("b", "Not saved"), " ", element("bdi", this.#refusal)),
      ...this.#problems.map(row),
      isStopped && element("li.advice", advice),
    ].filter(Boolean);
    // A screen reader tells of each change, so the same rows are not put in again.
    if (rows.map((one) => one.textContent).join("") !== this.#list.textContent) this.#list.replaceChildren(...rows);
    this.#list.ariaBusy = !isCurrent;
    this.saveButton.textContent = this.saveLabel + (isStopped && !hasError ? " anyway" : "");
    for (const { counter, field, max_length } of this.#forms.filter((form) => form.counter)) {
      counter.textContent = `${number([...field.target.text].length)} of ${number(max_length)} characters`;
    }
    this.#palette.show(this.#active);
  }

  #press(event) {
    if (isComposing(event)) return;
    if (isSubmit(event)) !event.repeat && this.save({ fuzzy: event.shiftKey && this.mayBeFuzzy });
    else if (event.key === "F8" || isControl(event, ",")) this.#palette.placeNext();
    else if (isControl(event, ".")) this.copySource();
    else return;
    event.preventDefault();
  }
}
