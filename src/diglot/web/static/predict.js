// Next-word prediction with a bare language model. Each line is a sentence.

import { ask } from "./api.js";
import { Completion, offerList } from "./completion.js";
import { element, kept } from "./dom.js";
import { Field } from "./field.js";
import { Savings } from "./savings.js";

export function startPredict(view, { name, spaced, target_lang }) {
  async function suggest(head, accepted) {
    const lineStart = head.lastIndexOf("\n") + 1;
    const answer = await ask("predict", { typed: head.slice(lineStart), k: 5, accepted });
    const before = [...head.slice(0, lineStart)].length;
    return { ...answer, suggestions: answer.suggestions.map((found) => ({ ...found, start: found.start + before })) };
  }

  const draft = kept(`text for ${name}`, "");
  const savings = new Savings(view.querySelector(".savings"), "predict savings");
  const field = new Field(target_lang, { id: "text", "aria-describedby": "predict-keys" });
  const list = offerList();
  const spend = (keys) => savings.spend(keys, field.target.text);
  new Completion(field, list, { spaced, suggest, onKey: () => spend(1) });
  field.addEventListener("edit", ({ detail }) => {
    spend(detail.keys);
    draft.set(field.target.text);
  });
  view.querySelector(".pane").append(field.root, element("div.offers", list));
  field.reset({ text: draft.value });
  savings.restart(draft.value);
  return () => field.input.focus();
}
