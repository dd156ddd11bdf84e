// The work on an open file, on its way to the server. What is typed is kept in the tab at once, and
// stays there until the server has it. Nothing is sent over a change that was made elsewhere.

import { call, get, inOrder } from "./api.js";
import { kept } from "./dom.js";
import { signature } from "./tokens.js";

const PAUSE_MS = 400;
const RETRY_MS = 2000;

export const savedTargets = (unit) => unit.forms.map((form) => form.target);
const shownTargets = (unit) => unit.draft ?? savedTargets(unit);
const bare = (targets) => targets.map(({ text, codes }) => ({ text, codes }));

export class Work {
  units = new Map();
  conflicts = new Set();
  refusals = new Map();
  isOffline = false;
  #unsent; // by number: `{ targets, revision, tried }`. `tried` may have arrived without an answer.
  #queue = inOrder();
  #pause;

  /** onChange(number, counts): a unit's state has changed. */
  constructor(route, onChange) {
    Object.assign(this, { route, onChange });
    this.#unsent = kept(`unsent to ${route}`, {});
  }

  get hasUnsent() {
    return Object.keys(this.#unsent.value).length > 0;
  }

  /** What was typed for a unit and is not saved, if anything. */
  draftOf(number) {
    return this.#unsent.value[number]?.targets ?? this.units.get(number).draft;
  }

  /** Returns the newer of this unit and the one that is known. */
  learn(unit) {
    if (!(this.units.get(unit.number)?.revision > unit.revision)) this.units.set(unit.number, unit);
    return this.units.get(unit.number);
  }

  type(number, targets) {
    const first = { revision: this.units.get(number).revision, tried: [] };
    this.#keep(number, { ...(this.#unsent.value[number] ?? first), targets: bare(targets) });
    this.refusals.delete(number);
    this.#flushAfter(PAUSE_MS);
  }

  /** Resolves to whether it was saved. If not, it stays as a draft. */
  save(number, targets, options) {
    this.type(number, targets);
    const sent = this.#unsent.value[number].targets;
    return this.#queue(async () => {
      try {
        return await this.#send(number, "", sent, options);
      } catch (error) {
        this.refusals.set(number, error.message);
        this.#flushAfter(0);
        this.onChange(number);
        return false;
      }
    });
  }

  /** Resolves once all that can be sent has been. */
  flush() {
    clearTimeout(this.#pause);
    return this.#queue(async () => {
      for (const number of Object.keys(this.#unsent.value).map(Number)) {
        const { targets } = this.#unsent.value[number] ?? {};
        if (!targets) continue;
        await this.#send(number, "/draft", targets).catch((error) => {
          if (error.status) this.refusals.set(number, error.message);
          else this.#flushAfter(RETRY_MS);
          this.onChange(number);
        });
      }
    });
  }

  /** End a conflict: with what was typed here, or with the other's version. */
  resolve(number, keepsOwn) {
    const { revision } = this.units.get(number);
    this.conflicts.delete(number);
    this.#keep(number, keepsOwn && { ...this.#unsent.value[number], revision });
    this.flush();
  }

  forget() {
    clearTimeout(this.#pause);
    this.#unsent.set({});
  }

  #flushAfter(delay) {
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => this.flush(), delay);
  }

  #keep(number, entry) {
    const { [number]: _, ...others } = this.#unsent.value;
    this.#unsent.set(entry ? { ...others, [number]: entry } : others);
  }

  async #send(number, path, targets, options) {
    if (this.conflicts.has(number)) return false;
    const route = `${this.route}/units/${number}`;
    const entry = this.#unsent.value[number] ?? { revision: this.units.get(number).revision, tried: [], targets };
    const tried = [...new Set([...entry.tried, signature(targets)])].slice(-10);
    this.#keep(number, { ...entry, tried });
    let answer;
    try {
      answer = await call("PUT", route + path, { targets, revision: entry.revision, ...options });
      this.isOffline = false;
    } catch (error) {
      this.isOffline = !error.status;
      if (error.status !== 409) throw error;
      const { unit, counts } = await get(route);
      this.units.set(number, unit);
      if (tried.includes(signature(shownTargets(unit)))) {
        this.#keep(number, { ...this.#unsent.value[number], revision: unit.revision });
        return this.#send(number, path, targets, options);
      }
      this.conflicts.add(number);
      this.onChange(number, counts);
      return false;
    }
    const { unit, counts } = answer;
    const newest = this.#unsent.value[number]?.targets;
    this.units.set(number, unit);
    this.#keep(number, newest && newest !== targets && { targets: newest, revision: unit.revision, tried: [] });
    this.onChange(number, counts);
    return true;
  }
}
