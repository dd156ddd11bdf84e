// One open file: its progress, its list, and the editor on the chosen unit.

import { call, download, get, routeOf } from "./api.js";
import { confirmPair } from "./confirmations.js";
import { counted, element, isComposing, notify, number, whileBusy } from "./dom.js";
import { Editor } from "./editor.js";
import { holdingKeys } from "./keys.js";
import { Matches } from "./matches.js";
import { segment } from "./segments.js";
import { signature } from "./tokens.js";
import { UnitList, badges } from "./unit-list.js";
import { Work, savedTargets } from "./work.js";

const PAUSE_MS = 200;
const FILTERS = {
  all: "All units",
  open: "To do",
  untranslated: "Untranslated",
  fuzzy: "To review",
  translated: "Translated",
  draft: "Drafts",
  failing: "Failing checks",
};

export class FileView {
  #number; // of the unit in the editor
  #actions = 0; // rises with each edit and move, so that a late answer can tell that it is late
  #counts;

  constructor(root, model, file) {
    const part = (name) => root.querySelector(`.${name}`);
    Object.assign(this, { root, model, file, part, filters: part("filters") });
    this.route = routeOf(`files/${file.id}`);
    this.work = new Work(this.route, (one, counts) => this.#changed(one, counts));
    this.list = new UnitList(part("units"), this.work, {
      onChoose: (one) => this.#choose(one),
      onCounts: (counts) => this.#drawCounts(counts),
    });
    this.editor = this.#newEditor();
    this.matches = new Matches(part("matches"), this.editor, model.limits.characters);
    part("desk").append(this.editor.root);
    part("name").textContent = file.name;
    part("skipped").textContent = Object.entries(file.skipped).map(([why, count]) => `${number(count)} left as is: ${why}`).join(" · ");
    part("fuzzy-key").hidden = part("fuzzy-key").nextElementSibling.hidden = !file.has_states;
    this.filters.filter.replaceChildren(...Object.keys(FILTERS).map((name) => new Option("", name)));
    this.#drawCounts(file.counts);
    this.#listen();
  }

  async show(query) {
    const { filter, search } = this.filters;
    const asked = query.get("filter");
    filter.value = asked in FILTERS ? asked : this.#counts.open ? "open" : "all";
    search.value = query.get("search") ?? "";
    await this.work.flush();
    await this.#reload(Math.max(Math.floor(query.get("unit")) || 1, 1), { focus: true });
  }

  #newEditor() {
    const { file, model } = this;
    const button = (label, title, act) => element("button.quiet", { type: "button", title, onclick: (event) => event.detail < 2 && act() }, label);
    this.discard = button("Discard draft", "Go back to what is saved", () => this.editor.fill(savedTargets(this.#unit)));
    return new Editor(model, {
      label: "Translation",
      saveLabel: "Save",
      language: file.target_lang,
      mayBeCleared: true,
      mayBeFuzzy: file.has_states,
      mayStayBlank: (form) => form.plural?.is_surplus,
      buttons: [this.discard, file.has_states && button("Mark for review", "Ctrl+Shift+Enter", () => this.editor.save({ fuzzy: true }))].filter(Boolean),
      check: (targets) => call("POST", `${this.route}/units/${this.#number}/check`, { targets }),
      onSave: (targets, options) => this.#save(targets, options),
      onForm: () => this.#showMatches(),
      onChange: () => {
        this.#actions += 1;
        this.work.type(this.#number, this.editor.targets);
        this.#drawUnit();
      },
    });
  }

  #listen() {
    const { filters, part, root } = this;
    let pause;
    const refilter = (options) => {
      clearTimeout(pause);
      return this.work.flush().then(() => this.#reload(1, options));
    };
    filters.filter.onchange = () => refilter();
    filters.search.oninput = () => {
      clearTimeout(pause);
      pause = setTimeout(refilter, PAUSE_MS);
    };
    filters.onsubmit = (event) => {
      event.preventDefault();
      holdingKeys(() => refilter({ focus: true }));
    };
    root.onkeydown = (event) => this.#press(event);
    part("download").onclick = whileBusy(async () => {
      await this.work.flush();
      await download(`${this.route}/download`);
    });
    part("pretranslate").onclick = whileBusy(() => this.#pretranslate());
    part("keep-mine").onclick = () => this.#resolve(true);
    part("take-theirs").onclick = () => this.#resolve(false);
  }

  get #unit() {
    return this.work.units.get(this.#number);
  }

  #press(event) {
    if (isComposing(event) || event.defaultPrevented) return;
    const arrow = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const way = arrow || (!event.ctrlKey && { PageDown: 1, PageUp: -1 }[event.key]);
    if (way && event.target !== this.filters.filter) this.#step(way);
    else if ((event.ctrlKey || event.metaKey) && event.key === "f") this.filters.search.select();
    else return this.#number && this.matches.press(event);
    event.preventDefault();
  }

  async #reload(near, { focus = false } = {}) {
    const { filter, search } = this.filters;
    const actions = this.#actions;
    if (!(await this.list.load({ filter: filter.value, search: search.value }, near))) return;
    const { numbers } = this.list;
    const isTyping = actions !== this.#actions; // the editor is then left where it is
    const chosen = isTyping ? this.#number : (numbers.find((one) => one >= near) ?? numbers.at(-1));
    this.part("none").hidden = numbers.length > 0;
    this.part("found").textContent = search.value ? `${counted(this.list.total, "unit")} found` : "";
    if (isTyping) this.list.choose(chosen);
    else this.#choose(chosen, { focus });
  }

  #step(way, onEnd) {
    const { list } = this;
    const from = this.#number;
    const go = () => {
      const next = list.beside(from, way);
      if (next) this.#choose(next);
      else onEnd?.();
    };
    const isLoaded = list.numbers.includes(from) && (list.beside(from, way) || !list.hasMore(way));
    if (isLoaded || !from) return from && go();
    const { filter, search } = this.filters;
    holdingKeys(async () => {
      await list.load({ filter: filter.value, search: search.value }, from);
      if (from === this.#number) go();
    });
  }

  #choose(chosen, { focus = true } = {}) {
    const { filter, search } = this.filters;
    const query = { id: this.file.id, filter: filter.value, search: search.value, unit: chosen ?? "" };
    if (this.root.checkVisibility()) history.replaceState(null, "", `#files?${new URLSearchParams(query)}`);
    this.#actions += 1;
    this.#number = chosen;
    this.part("working").hidden = !chosen;
    this.list.choose(chosen);
    if (!chosen) return;
    this.editor.open(this.#unit, { draft: this.work.draftOf(chosen) });
    if (this.work.refusals.has(chosen)) this.editor.showRefusal(this.work.refusals.get(chosen));
    if (focus) this.editor.focus({ preventScroll: true });
    this.#showMatches();
    this.#drawUnit();
  }

  #showMatches() {
    const [form, route] = [this.editor.activeIndex, `${this.route}/units/${this.#number}/proposals`];
    this.matches.show(this.#unit.forms[form].source.text, () => get(route), { form, isTyping: true });
  }

  /** The editor goes on at once, and comes back for a refusal only if nothing was done since. */
  async #save(targets, options) {
    const { work } = this;
    const [saved, unit] = [this.#number, this.#unit];
    const remembers = this.part("remember").control.checked && !options.fuzzy;
    const answer = work.save(saved, targets, options);
    this.list.redraw(saved);
    let isLast = false;
    this.#step(1, () => (isLast = true));
    const actions = this.#actions;
    if (await answer) {
      if (isLast) notify("Saved. That was the last unit in this list.");
      if (remembers) await remember(unit, targets, options);
      return;
    }
    const cause = work.refusals.get(saved) ?? "It was changed elsewhere.";
    if (actions === this.#actions) this.#choose(saved);
    else notify(`Unit ${saved} is not saved, and stays a draft. ${cause}`, "fault");
  }

  async #pretranslate() {
    this.part("panes").inert = true;
    try {
      await this.work.flush();
      const { filled } = await call("POST", `${this.route}/pretranslate`);
      await this.#reload(this.#number ?? 1);
      const kinds = { translated: "translated", fuzzy: "to review", draft: "left as drafts" };
      const parts = Object.entries(kinds).flatMap(([kind, words]) => (filled[kind] ? `${number(filled[kind])} ${words}` : []));
      notify(parts.length ? `Pre-translated: ${parts.join(", ")}.` : "The memory has nothing for the empty units.");
    } finally {
      this.part("panes").inert = false;
      if (this.#number) this.editor.focus();
    }
  }

  #resolve(keepsOwn) {
    this.work.resolve(this.#number, keepsOwn);
    this.#choose(this.#number);
  }

  #changed(changed, counts) {
    if (counts) this.#drawCounts(counts);
    this.part("offline").hidden = !this.work.isOffline;
    if (!this.work.units.has(changed)) return;
    if (changed === this.#number) return this.#drawUnit();
    this.list.redraw(changed);
    if (this.work.conflicts.has(changed)) notify(`Unit ${changed} was changed elsewhere. Go to it to choose a version.`, "fault");
  }

  #drawCounts(counts) {
    const { part } = this;
    this.#counts = counts;
    for (const option of this.filters.filter.options) option.text = `${FILTERS[option.value]} (${number(counts[option.value])})`;
    part("progress").textContent = `${number(counts.translated)} of ${counted(counts.all, "unit")} translated`;
    part("done").style.flexGrow = counts.translated;
    part("half-done").style.flexGrow = counts.fuzzy;
    part("not-done").style.flexGrow = counts.untranslated;
  }

  #drawUnit() {
    const { part, work } = this;
    const unit = this.#unit;
    const fact = (name, text) => text && element("span", `${name} `, element("bdi", String(text)));
    const facts = [fact("Key", unit.key), fact("Context", unit.context), fact("Line", unit.line), unit.origin && element("bdi", unit.origin)];
    part("about").replaceChildren(element("b", `Unit ${unit.number}`), element("p.facts", facts), ...badges(unit.number, work));
    part("notes").replaceChildren(...unit.notes.map((note) => element("li", { dir: "auto" }, note)));
    this.discard.hidden = signature(this.editor.targets) === signature(savedTargets(unit));
    part("conflict").hidden = !work.conflicts.has(unit.number);
    if (!part("conflict").hidden) part("theirs").replaceChildren(...(unit.draft ?? savedTargets(unit)).map((one) => segment(one)));
    this.list.redraw(unit.number);
  }
}

/** Of the forms that share a source, the memory takes the first. */
async function remember(unit, targets, { anyway }) {
  const sources = unit.forms.map((form) => form.source.text);
  for (const [index, source] of sources.entries()) {
    const target = targets[index].text;
    if (target.trim() && !anyway && sources.indexOf(source) === index) await confirmPair({ source, target });
  }
}
