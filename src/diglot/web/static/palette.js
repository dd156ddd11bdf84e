// What a form's source has that its translation must carry: codes, placeholders, tags and terms.

import { element } from "./dom.js";
import { codeToken } from "./tokens.js";

const keepCaret = (event) => event.preventDefault();

export class Palette {
  root = element("div.palette", { onmousedown: keepCaret });

  /** `form` is `{ field, completion, terms }`. */
  show(form) {
    this.form = form;
    const focused = [...this.root.children].indexOf(document.activeElement);
    const terms = [...new Map(form.terms.map((use) => [use.term, use])).values()];
    this.root.replaceChildren(...this.#entries.map((entry) => this.#button(entry)), ...terms.map((use) => this.#term(use)));
    this.root.children[focused]?.focus();
  }

  /** Place the first that is lacking. */
  placeNext() {
    const next = this.#entries.find(({ item, at }) => item.in_source && at < 0);
    if (next) this.#place(next);
  }

  /** Each item, with how it is written and where it stands. The second of two alike is the second found. */
  get #entries() {
    const { field } = this.form;
    const searched = new Map();
    return field.items.map((item) => {
      const written = item.code ? codeToken(item.code) : field.write({ text: item.label });
      const sought = item.code ? written : item.label;
      const at = field.input.value.indexOf(sought, searched.get(sought) ?? 0);
      searched.set(sought, at < 0 ? Infinity : at + sought.length);
      return { item, written, at };
    });
  }

  #button(entry) {
    const { item, written, at } = entry;
    const removes = item.code && at >= 0;
    const name = `${removes ? "Remove" : "Place"} ${item.label}`;
    const act = () => (removes ? this.form.field.replace(at, at + written.length, "") : this.#place(entry));
    return element(
      `button.item${at >= 0 ? ".placed" : ""}${item.in_source ? "" : ".foreign"}`,
      {
        type: "button",
        dir: "ltr",
        "aria-label": name,
        title: [name, item.code?.native, !item.in_source && "The source does not have it."].filter(Boolean).join("\n"),
        onclick: (event) => event.detail < 2 && act(),
      },
      item.label,
    );
  }

  #term({ term, allowed, forbidden }) {
    const choice = (text) =>
      element(
        "button.quiet",
        { type: "button", onclick: (event) => event.detail < 2 && this.#insert(text, text) },
        element("bdi", text),
      );
    const banned = forbidden.map((text) => element("del", { title: "Forbidden" }, element("bdi", text)));
    return element("span.glossary", { title: "From the glossary" }, element("bdi", term), " → ", allowed.map(choice), banned);
  }

  /** An opening goes around the selection, together with its closing. */
  #place(entry) {
    const { item, written } = entry;
    const { field } = this.form;
    const { value, selectionStart: start, selectionEnd: end } = field.input;
    const closing = start < end && item.kind === "open" && this.#closingOf(item);
    if (closing) field.replace(start, end, written + value.slice(start, end) + closing.written);
    else this.#insert(written, item.kind === "open" ? "a" : item.code ? " " : item.label);
  }

  #closingOf(opening) {
    const entries = this.#entries;
    let depth = 0;
    return entries.slice(entries.findIndex(({ item }) => item === opening)).find(({ item }) => {
      if (opening.code) return item.kind === "close" && item.code?.id === opening.code.id;
      depth += (item.kind === "open") - (item.kind === "close");
      return !depth;
    });
  }

  /** It is spaced as the text `like` would be. */
  #insert(written, like) {
    const { field, completion } = this.form;
    completion.withGap(() => {
      const { selectionStart, selectionEnd } = field.input;
      field.replace(selectionStart, selectionEnd, completion.gapBefore(like) + written);
    });
  }
}
