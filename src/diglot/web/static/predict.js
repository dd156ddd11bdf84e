// Next-word prediction with a bare language model. Each line is a sentence.

import { ask } from "./api.js";
import { Editor } from "./editor.js";
import { Savings } from "./savings.js";

export function startPredict(view, { spaced }) {
  async function suggest(head) {
    const lineStart = head.lastIndexOf("\n") + 1;
    const { suggestions } = await ask("predict", { typed: head.slice(lineStart), k: 5 });
    const before = [...head.slice(0, lineStart)].length;
    return { suggestions: suggestions.map((found) => ({ ...found, start: found.start + before })) };
  }

  const savings = new Savings(view.querySelector(".savings"), "predict savings");
  const editor = new Editor(view.querySelector("textarea"), { spaced, savings, suggest });
  editor.reset();
  return () => editor.field.focus();
}
