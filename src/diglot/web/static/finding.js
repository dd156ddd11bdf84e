// The card of one finding in Review, with the editor for its fix.

import { call, get, routeOf } from "./api.js";
import { counted, element, isComposing, percent, place } from "./dom.js";
import { Editor, formName } from "./editor.js";
import { linksButton } from "./links.js";
import { segment } from "./segments.js";
import { signature } from "./tokens.js";

const ACTIONS = { keep: ["Keep", "Kept"], fix: ["Fix", "Fixed"], reject: ["Reject", "Rejected"] };
const KEYS = { KeyK: "keep", KeyF: "fix", KeyR: "reject", KeyL: "links" };

export class FindingCard {
  #editor;
  #wished; // a decision that is shown while it is on its way
  #state = element("span.badge.state");
  #texts = element("div");
  #warning = element("p.warning", { role: "status" });

  /**
   * review.decide(card, decision): saves it, or withdraws with null. Resolves to a refusal, if any.
   * review.drafts: typed fixes by id, each with the revision that it was begun on.
   */
  constructor(finding, model, review) {
    Object.assign(this, { finding, model, review });
    const { id, pair, reasons, copies, rank, risk } = finding;
    const holder = element("div");
    const button = ([action, [label]]) =>
      element("button", { value: action, onclick: (event) => event.detail < 2 && this.#choose(action, event.detail) }, label);
    const reasonRow = ({ kind, message }) => element("li", element("b", review.labels[kind]), " ", element("bdi", message));
    this.buttons = Object.entries(ACTIONS).map(button);
    this.root = element(
      "article.card.padded.finding",
      { tabIndex: 0, "aria-label": `Finding ${rank}`, onkeydown: (event) => this.#press(event) },
      element(
        "header",
        element("span.badge.bad", { title: "The risk that the pair is wrong" }, percent(risk)),
        element("ul", reasons.map(reasonRow)),
        this.#state,
      ),
      this.#warning,
      this.#texts,
      holder,
      element(
        "footer",
        element("p.facts", place(pair), copies > 1 && element("span", counted(copies, "copy", "copies"))),
        linksButton(holder, () => get(routeOf(`review/findings/${id}/links`))),
        this.buttons,
      ),
    );
    if (this.#draft) this.#openEditor();
    this.draw();
  }

  get #draft() {
    return this.review.drafts.value[this.finding.id];
  }

  get #action() {
    return (this.#wished ?? this.finding).decision?.action ?? "";
  }

  draw() {
    const { taken_along } = this.finding;
    const action = this.#action;
    const isLeftOut = taken_along && action !== "reject";
    this.root.dataset.action = isLeftOut ? "reject" : action;
    this.#state.textContent = isLeftOut ? "Left out" : (ACTIONS[action]?.[1] ?? "");
    this.#warning.textContent = [
      isLeftOut && "Another form or segment of this unit is rejected, so the whole unit leaves its file. Withdraw that rejection to keep this one.",
      this.#draft && !this.#editor && "A fix is typed, but not saved. Press F to go on with it.",
    ].filter(Boolean).join(" ");
    for (const button of this.buttons) button.ariaPressed = button.value === action;
    if (!this.#editor) this.#texts.replaceChildren(...this.#pairs());
  }

  #pairs() {
    const { original, forms, form, reasons } = this.finding;
    const spans = (side) => reasons.flatMap((reason) => reason[`${side}_spans`]);
    return forms.map((one, index) => {
      const name = forms.length > 1 && element("p.form-name", formName(one, index));
      if (index !== form) return element("div.pair.other", name, segment(one.source), segment(one.target));
      const isFixed = signature([one.target]) !== signature([original.target]);
      const target = isFixed ? [element("del", segment(original.target)), segment(one.target)] : segment(original.target, spans("target"));
      return element("div.pair", name, segment(original.source, spans("source")), element("div", target));
    });
  }

  #keepDraft(draft) {
    this.review.keepDraft(this.finding.id, draft);
  }

  /** The next card has the keys at once. A click leaves the page where it is. */
  async #choose(action, isClick) {
    if (action === "fix") return this.#edit();
    const wished = (this.#wished = { decision: this.#action === action ? null : { action } });
    this.#editor = undefined;
    this.draw();
    if (wished.decision) this.review.focusAfter(this.root, { preventScroll: Boolean(isClick) });
    else this.root.focus();
    await this.review.decide(this, wished.decision);
    if (this.#wished === wished) this.#wished = undefined;
    this.draw();
  }

  #edit() {
    if (!this.#editor) this.#openEditor();
    this.draw();
    this.#editor.focus();
  }

  #openEditor() {
    const { id, forms, form, revision } = this.finding;
    const cancel = element("button.quiet", { type: "button", onclick: () => this.#closeEditor({ discard: true }) }, "Cancel");
    this.begunOn = this.#draft?.revision ?? revision;
    const editor = (this.#editor = new Editor(this.model, {
      label: "Corrected translation",
      saveLabel: "Save",
      buttons: [cancel],
      mayStayBlank: (one) => one.target !== forms[form].target && (!one.target.text.trim() || one.plural?.is_surplus),
      check: (targets) => call("POST", routeOf(`review/findings/${id}/check`), { targets }),
      onChange: () => this.#keepDraft({ targets: editor.targets, revision: this.begunOn }),
      onSave: (targets) => this.#save(editor, targets),
    }));
    const draft = this.#draft?.targets;
    editor.open({ forms }, { draft: draft?.length === forms.length ? draft : undefined, first: form });
    this.#texts.replaceChildren(editor.root);
  }

  #closeEditor({ discard }) {
    if (discard) this.#keepDraft(undefined);
    this.#editor = undefined;
    this.draw();
    this.root.focus();
  }

  /** The page's own decision has given the finding this revision, so a fix may go on from it. */
  advance(finding) {
    if (this.begunOn === this.finding.revision) this.begunOn = finding.revision;
    if (this.#draft?.revision === this.finding.revision) this.#keepDraft({ ...this.#draft, revision: finding.revision });
  }

  /** The editor stays until the answer, and after it if more was typed, since keys on a card decide. */
  async #save(editor, targets) {
    const { forms, original, form, decision } = this.finding;
    const sent = signature(targets);
    if (this.saving === sent) return;
    const before = forms.map((one, index) => (index === form ? original : one).target);
    const isSame = sent === signature(before) && (decision?.action !== "fix" || forms.length === 1);
    this.saving = sent;
    const refusal = await this.review.decide(this, isSame ? { action: "keep" } : { action: "fix", targets }, () => this.begunOn);
    this.saving = undefined;
    if (refusal?.status === 409) {
      const { decision: theirs } = this.finding;
      const told = theirs ? `${ACTIONS[theirs.action][1].toLowerCase()} it${theirs.target ? ` as “${theirs.target}”` : ""}` : "changed its unit";
      this.begunOn = this.finding.revision;
      editor.showRefusal(`Someone else has ${told} in the meantime. Save again to replace that.`);
    } else if (refusal) {
      editor.showRefusal(refusal.message);
    } else if (signature(editor.targets) === sent) {
      const hasKeys = this.root.contains(document.activeElement);
      this.#keepDraft(undefined);
      if (this.#editor === editor) this.#editor = undefined;
      if (hasKeys) this.review.focusAfter(this.root);
    }
    this.draw();
  }

  #press(event) {
    const { root } = this;
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || isComposing(event)) return;
    if (event.target.closest(".editor")) return event.key === "Escape" && this.#closeEditor({ discard: false });
    // By the letter or, on a keyboard of another script, by the key's place.
    const action = KEYS[/^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : event.code];
    if (action && !event.repeat) root.querySelector(`button[value=${action}]`).click();
    else if (event.key === "ArrowDown") root.nextElementSibling?.focus();
    else if (event.key === "ArrowUp") root.previousElementSibling?.focus();
    else return;
    event.preventDefault();
  }
}
