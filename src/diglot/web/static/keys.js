// Keys that come while an earlier key waits for the server are held, and then played in order.
// So fast typing gives what slow typing gives.

import { isComposing } from "./dom.js";

const LONGEST_WAIT_MS = 5000;
const COMMANDS = {
  insertText: "insertText",
  insertFromPaste: "insertText",
  deleteContentBackward: "delete",
  deleteContentForward: "forwardDelete",
};
const MOVES = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};
const OWN_KEYS = ["Tab", "Enter", "Escape", "PageUp", "PageDown", "F8", ...Object.keys(MOVES)];

const held = [];
let waits = 0;

/** After a long wait the keys go ahead, so `work` must check that it still applies. */
export async function holdingKeys(work) {
  let isOver = false;
  function release() {
    if (!isOver) waits -= 1;
    isOver = true;
    while (!waits && held.length) held.shift()();
  }
  waits += 1;
  const timer = setTimeout(release, LONGEST_WAIT_MS);
  try {
    await work();
  } finally {
    clearTimeout(timer);
    release();
  }
}

/** Within `holdingKeys`: for the key that began the wait, so that it is not held behind later ones. */
export const playFirst = (action) => held.unshift(action);

/** The digit of Ctrl+0 to Ctrl+9. AltGr is Ctrl with Alt, and types characters. */
export function controlDigit({ ctrlKey, altKey, code }) {
  return ctrlKey && !altKey && /^Digit\d$/.test(code) ? Number(code.at(-1)) : undefined;
}

export const isControl = (event, key) => event.ctrlKey && !event.altKey && event.key === key;

export function playInput(inputType, data) {
  const event = new InputEvent("beforeinput", { inputType, data, bubbles: true, cancelable: true });
  if (document.activeElement.dispatchEvent(event)) document.execCommand(COMMANDS[inputType], false, data);
}

function playKey(event) {
  if (!document.activeElement.dispatchEvent(new KeyboardEvent("keydown", event))) return;
  const [way, step] = MOVES[event.key] ?? [];
  if (way) getSelection().modify(event.shiftKey ? "extend" : "move", way, event.ctrlKey ? "word" : step);
  else if (event.key === "Enter" && !event.ctrlKey && !event.metaKey) playInput("insertText", "\n");
}

function hold(event, play) {
  event.preventDefault();
  event.stopImmediatePropagation();
  held.push(play);
}

function onKey(event) {
  const isShortcut = controlDigit(event) !== undefined || isControl(event, ",") || isControl(event, ".");
  const isOwn = isShortcut || OWN_KEYS.includes(event.key);
  if (waits && isOwn && !isComposing(event)) hold(event, () => playKey(event));
}

function onInput(event) {
  if (waits && event.inputType in COMMANDS) hold(event, () => playInput(event.inputType, event.data));
}

addEventListener("keydown", onKey, true);
addEventListener("beforeinput", onInput, true);
