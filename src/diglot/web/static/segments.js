// Drawing a text so that nothing in it is invisible: codes, placeholders, odd spaces, line breaks.

import { direction, element } from "./dom.js";
import { cells, encode } from "./tokens.js";

const SPACES = { "\n": "break", "\t": "tab", "\u00a0": "hard", "\u202f": "hard" };

function spaceKind(all, index, first, last) {
  const { text } = all[index];
  if (text !== " ") return SPACES[text];
  const beside = [all[index - 1]?.text, all[index + 1]?.text];
  const isOdd = index < first || index > last || beside.includes(" ") || beside.includes("\n");
  return isOdd ? "space" : undefined;
}

/** Nodes for an encoded text. `layers` gives the spans of each class; those of `mark` become <mark>. */
export function painted(value, known, layers = {}) {
  const all = [...cells(value, known)];
  const isInk = (cell) => cell.text.trim();
  const [first, last] = [all.findIndex(isInk), all.findLastIndex(isInk)];
  const runs = [];
  all.forEach((cell, index) => {
    const covering = (spans) => spans.find((span) => span && span[0] <= cell.offset && cell.offset < span[1]);
    const names = cell.code ? ["code"] : Object.keys(layers).filter((name) => covering(layers[name]));
    const space = spaceKind(all, index, first, last);
    if (space) names.push(space);
    if (cell.isToken && !cell.code && !names.includes("part")) names.push("part");
    const part = names.includes("part") && covering(layers.part ?? []);
    const [run, classes] = [runs.at(-1), names.join(".")];
    if (run?.classes === classes && run.part === part && !cell.isToken && !space) run.shown += cell.shown;
    else runs.push({ classes, part, shown: cell.shown, title: cell.code?.native ?? "" });
  });
  return runs.map(({ classes, shown, title }) => {
    const tag = classes.split(".").includes("mark") ? "mark" : "span";
    return classes ? element(`${tag}.${classes}`, title ? { title } : {}, shown) : shown;
  });
}

/** A text to read: a string, or `{ text, codes, parts }`. */
export function segment(side, marks = [], layers = {}) {
  const { text, codes = [], parts = [] } = typeof side === "string" ? { text: side } : side;
  const nodes = painted(encode({ text, codes }), codes, { ...layers, mark: marks, part: parts });
  return element("p.segment", { dir: direction(text, parts) }, nodes);
}
