// The memory's closest pairs to a source, and what it proposes. None is ever used for another source.

import { ask } from "./api.js";
import { onWithdrawal, withdrawButton } from "./confirmations.js";
import { counted, element, place } from "./dom.js";
import { controlDigit, holdingKeys } from "./keys.js";
import { segment } from "./segments.js";

const PAUSE_MS = 150; // after a key in the source, before anything is looked up

const badge = (similarity) =>
  element(similarity === 1 ? "span.badge.good" : "span.badge", `${Math.floor(similarity * 100 + 1e-9)}%`);

export class Matches {
  #query; // `{ source, propose, form }`, and later `answer` and `found`
  #pause;

  constructor(list, editor, limit) {
    Object.assign(this, { list, editor, limit });
    onWithdrawal(() => this.#query && this.show(this.#query.source, this.#query.propose, this.#query));
  }

  /** `propose()` gives a promise of a proposal for each form of the unit, and `form` has this source. */
  show(source, propose, { form = 0, isTyping = false } = {}) {
    this.#query = { source, propose, form };
    this.list.inert = true;
    clearTimeout(this.#pause);
    if (isTyping) this.#pause = setTimeout(() => this.#lookUp(), PAUSE_MS);
    else this.#lookUp();
  }

  /** For a `keydown`: Ctrl+0 takes the proposal, and Ctrl+1 and so on a match. */
  press(event) {
    const [digit, query] = [controlDigit(event), this.#query];
    if (digit === undefined || !query || (query.found && !query.found[digit])) return;
    event.preventDefault();
    if (query.found) return query.found[digit]();
    holdingKeys(async () => {
      await this.#lookUp();
      if (query === this.#query) query.found[digit]?.();
    });
  }

  #lookUp() {
    clearTimeout(this.#pause);
    return (this.#query.answer ??= this.#load(this.#query));
  }

  async #load(query) {
    const { source, propose } = query;
    const isAsked = source.trim() && source.length <= this.limit;
    const asked = isAsked ? Promise.all([ask("matches", { source }), propose()]) : Promise.resolve([{}, {}]);
    asked.catch(() => (query.answer = undefined));
    const [{ matches = [] }, { proposals = [] }] = await asked;
    if (query !== this.#query) return;
    const { editor } = this;
    const own = proposals[query.form];
    query.found = [
      own && (() => editor.fill(proposals.map((one) => one?.target))),
      ...matches.map(({ pair }) => () => editor.fillActive({ text: pair.target })),
    ];
    const isNews = own && (own.target.text !== matches[0]?.pair.target || own.target.codes.length || proposals[1]);
    const rows = matches.map((match, index) => matchRow(match, source, useButton(index + 1, query)));
    if (isNews) rows.unshift(proposalRow(proposals, own, useButton(0, query)));
    const nothing = source.trim()
      ? "No pair in the memory is close to this source."
      : "Pairs with a similar source appear here, with the differences marked.";
    this.list.replaceChildren(...(rows.length ? rows : [element("p.empty", nothing)]));
    this.list.inert = false;
  }
}

function useButton(digit, { found }) {
  const label = digit ? `Use match ${digit}` : "Use the proposal";
  return element("button", { onclick: found[digit], "aria-label": label, title: `Ctrl+${digit}` }, "Use");
}

function proposalRow(proposals, { similarity, origin }, button) {
  const texts = proposals.filter(Boolean).map(({ target, changed_spans }) => segment(target, changed_spans));
  const facts = element("p.facts", element("b", "Proposed"), element("bdi", origin));
  return element("article.proposal", badge(similarity), element("div", texts, facts), button);
}

function matchRow({ pair, similarity, copies, confirmed, query_spans, source_spans, target_spans }, source, button) {
  const points = [...source];
  const lacking = query_spans.map((span) => element("mark", points.slice(...span).join("")));
  return element(
    "article.match",
    badge(similarity),
    element(
      "div",
      element("div.pair", segment(pair.source, source_spans), segment(pair.target, target_spans)),
      element(
        "p.facts",
        lacking.length > 0 && element("span.yours", "Yours has ", lacking),
        confirmed ? [element("span", "Confirmed"), withdrawButton(pair)] : place(pair),
        copies > 1 && element("span", counted(copies, "copy", "copies")),
      ),
    ),
    button,
  );
}
