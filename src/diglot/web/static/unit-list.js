// The list of a file's units. It holds a stretch of those that pass the filter, and grows at its ends.

import { get, latestOnly } from "./api.js";
import { element } from "./dom.js";
import { segment } from "./segments.js";
import { signature } from "./tokens.js";
import { savedTargets } from "./work.js";

const PAGE = 50;
const MOST_ROWS = 300;
const AHEAD = 20; // rows that are kept ready past the chosen one
const AHEAD_PIXELS = 600;
const STATES = { untranslated: "Untranslated", fuzzy: "To review", translated: "Translated", approved: "Approved" };

/** The badges that tell how a unit stands. */
export function badges(number, work) {
  const unit = work.units.get(number);
  const draft = work.draftOf(number);
  const hasDraft = draft && signature(draft) !== signature(savedTargets(unit));
  return [
    work.conflicts.has(number) && element("span.badge.bad", "Changed elsewhere"),
    work.refusals.has(number) && element("span.badge.bad", "Not saved"),
    hasDraft && element("span.badge", "Draft"),
    unit.problems.some((problem) => problem.level !== "note") && element("span.badge.bad", "Fails a check"),
    element(`span.badge.state.${unit.state}`, STATES[unit.state]),
  ].filter(Boolean);
}

export class UnitList {
  numbers = [];
  #rows = new Map();
  #query;
  #left = { before: 0, more: 0 }; // how many fit beyond each end
  #growing;
  #chosen;
  #latest = latestOnly();

  constructor(root, work, { onChoose, onCounts }) {
    Object.assign(this, { root, work, onChoose, onCounts });
    root.onscroll = () => {
      if (root.scrollTop < AHEAD_PIXELS && this.#left.before) this.grow(-1);
      else if (root.scrollHeight - root.scrollTop - root.clientHeight < AHEAD_PIXELS) this.grow(1);
    };
  }

  get total() {
    return this.#left.before + this.numbers.length + this.#left.more;
  }

  /** Show those near this number. Resolves to false if a later call has overtaken it. */
  async load(query, number) {
    const sides = [{ before: number }, { after: number - 1 }].map((side) => this.#page(query, side));
    const pages = await this.#latest(Promise.all(sides));
    if (!pages) return false;
    this.#query = query;
    this.#left = { before: pages[0].before, more: pages[1].more };
    this.#rows.clear();
    this.numbers = pages.flatMap((page) => page.units.map((unit) => this.work.learn(unit).number));
    this.root.replaceChildren(...this.numbers.map((one) => this.#newRow(one)));
    this.onCounts(pages[1].counts);
    return true;
  }

  /** The next one in this direction, 1 or -1, among those that are loaded. */
  beside(number, way) {
    return way > 0 ? this.numbers.find((one) => one > number) : this.numbers.findLast((one) => one < number);
  }

  hasMore(way) {
    return this.#left[way > 0 ? "more" : "before"] > 0;
  }

  choose(number) {
    this.#rows.get(this.#chosen)?.removeAttribute("aria-current");
    this.#chosen = number;
    const row = this.#rows.get(number);
    if (!row) return;
    row.ariaCurrent = true;
    const { root } = this;
    const margin = Math.min(row.offsetHeight, root.clientHeight / 3);
    const lowest = row.offsetTop + row.offsetHeight + margin - root.clientHeight;
    root.scrollTop = Math.min(Math.max(root.scrollTop, lowest), row.offsetTop - margin);
    const index = this.numbers.indexOf(number);
    if (index >= this.numbers.length - AHEAD && this.hasMore(1)) this.grow(1);
    else if (index < AHEAD) this.grow(-1);
  }

  redraw(number) {
    const unit = this.work.units.get(number);
    const target = (this.work.draftOf(number) ?? savedTargets(unit))[0];
    this.#rows.get(number)?.replaceChildren(
      element("span.number", String(number)),
      element("div.texts", segment(unit.forms[0].source), segment(target)),
      element("span.marks", badges(number, this.work)),
    );
  }

  grow(way) {
    if (!this.hasMore(way)) return undefined;
    return (this.#growing ??= this.#grow(way).finally(() => (this.#growing = undefined)));
  }

  async #grow(way) {
    const { numbers, root } = this;
    const page = await this.#page(this.#query, way > 0 ? { after: numbers.at(-1) } : { before: numbers[0] });
    if (numbers !== this.numbers) return;
    const added = page.units.map((unit) => this.work.learn(unit).number);
    const rows = added.map((number) => this.#newRow(number));
    const anchor = way > 0 ? root.lastChild : root.firstChild;
    const top = anchor.offsetTop;
    const all = way > 0 ? [...numbers, ...added] : [...added, ...numbers];
    const dropped = all.splice(way > 0 ? 0 : MOST_ROWS, Math.max(all.length - MOST_ROWS, 0));
    const [near, far] = way > 0 ? ["more", "before"] : ["before", "more"];
    this.#left = { [near]: page[near], [far]: this.#left[far] + dropped.length };
    this.numbers = all;
    root[way > 0 ? "append" : "prepend"](...rows);
    for (const number of dropped) {
      this.#rows.get(number).remove();
      this.#rows.delete(number);
    }
    root.scrollTop += anchor.offsetTop - top;
  }

  #page(query, side) {
    return get(`${this.work.route}/units?${new URLSearchParams({ ...query, ...side, k: PAGE })}`);
  }

  #newRow(number) {
    const row = element("li.unit", { "data-number": number, onclick: () => this.onChoose(number) });
    if (number === this.#chosen) row.ariaCurrent = true;
    this.#rows.set(number, row);
    this.redraw(number);
    return row;
  }
}
