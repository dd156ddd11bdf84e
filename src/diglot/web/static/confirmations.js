// The pairs that this tab confirmed last, each to be corrected or withdrawn.

import { ask, inOrder } from "./api.js";
import { element, kept, notify, whileBusy } from "./dom.js";
import { segment } from "./segments.js";

const LISTED = 5;
const UNANSWERED = "The server has not answered.";

const queue = inOrder();
const withdrawals = new EventTarget();

export const confirmPair = ({ source, target }) => queue(() => ask("confirm", { source, target }));

export const onWithdrawal = (listener) => withdrawals.addEventListener("pair", ({ detail }) => listener(detail));

export function withdrawButton({ source, target }) {
  const onclick = whileBusy(async () => {
    await queue(() => ask("withdraw", { source }));
    notify("Withdrawn. The memory no longer has it.");
    withdrawals.dispatchEvent(new CustomEvent("pair", { detail: { source, target } }));
  });
  return element("button.quiet", { onclick, title: "Take it out of the memory" }, "Withdraw");
}

export class Confirmations {
  #pairs; // the newest first. One with a `refusal` is not in the memory, and is listed until it is.

  constructor(root, { name }, onEdit) {
    Object.assign(this, { root, onEdit });
    this.#pairs = kept(`confirmed with ${name}`, []);
    onWithdrawal((pair) => this.forget(pair));
    this.#keep(this.#pairs.value);
  }

  /** Resolves to the cause, if the pair is refused. */
  async add(pair) {
    const entry = { ...pair, refusal: UNANSWERED };
    this.#pairs.set([entry, ...this.#pairs.value.filter((one) => one.source !== pair.source)]);
    entry.refusal = await confirmPair(pair).then(() => undefined, ({ message }) => message);
    this.#keep(this.#pairs.value);
    return entry.refusal;
  }

  forget({ source, target }) {
    this.#keep(this.#pairs.value.filter((one) => one.source !== source || one.target !== target));
  }

  #keep(pairs) {
    this.#pairs.set(pairs.filter((one, index) => index < LISTED || one.refusal));
    this.root.hidden = !pairs.length;
    this.root.querySelector(".rows").replaceChildren(...this.#pairs.value.map((pair) => this.#row(pair)));
  }

  #row(pair) {
    const quiet = (label, onclick) => element("button.quiet", { onclick }, label);
    return element(
      "article",
      element("div.pair", segment(pair.source), segment(pair.target)),
      element(
        "p.facts",
        pair.refusal && [element("span.badge.bad", "Not confirmed"), element("bdi", pair.refusal)],
        quiet("Correct", () => this.onEdit(pair)),
        pair.refusal ? quiet("Discard", () => this.forget(pair)) : withdrawButton(pair),
      ),
    );
  }
}
