// Keystrokes saved: the characters written, less the keys pressed for them. Pasting saves nothing.

import { counted, number, percent } from "./dom.js";

export class Savings {
  length = 0; // of the text being written
  #keys = 0;

  /** The totals last as long as the browser's tab, under the name `store`. */
  constructor(card, store) {
    Object.assign(this, { card, store });
    this.done = JSON.parse(sessionStorage[store] ?? '{"length": 0, "saved": 0}');
  }

  get #total() {
    const saved = Math.max(this.length - this.#keys, 0);
    return { length: this.done.length + this.length, saved: this.done.saved + saved };
  }

  spend(keys, text) {
    this.#keys = text ? this.#keys + keys : 0;
    this.length = [...text].length;
    const { length, saved } = this.#total;
    const share = length ? saved / length : 0;
    this.card.querySelector(".saved").textContent = number(saved);
    this.card.querySelector(".share").textContent = length ? percent(share) : "";
    this.card.querySelector("progress").value = share;
    this.card.querySelector(".typed").textContent = `of ${counted(length, "character")} written`;
  }

  restart(text = "") {
    this.#keys = 0;
    this.spend([...text].length, text);
  }

  /** Add the text being written to the totals. */
  bank() {
    this.done = this.#total;
    sessionStorage[this.store] = JSON.stringify(this.done);
    this.restart();
  }
}
