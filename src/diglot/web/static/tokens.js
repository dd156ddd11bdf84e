// A text with its codes, as one string that a textarea can hold. A code, and anything else that must
// stay in one piece, is its label between invisible marks, which also isolate its direction.

const START = "\u2066\u2060";
const END = "\u2060\u2069";
const CODE = "\u2060"; // begins a code's label, so that it differs from the same letters as text
const CELL = /\u2066\u2060(\u2060?)([^\u2060]+)\u2060\u2069|./gsu;
const RETURN = "␍"; // a textarea would turn the character itself into a line feed

export const codeToken = ({ label }) => START + CODE + label + END;
export const textToken = (text) => START + text + END;
export const hasTokens = (value) => value.includes(START);

/** `wholes` are stretches of text, such as placeholders, to be made tokens too. */
export function encode({ text, codes = [] }, wholes = []) {
  const points = [...text];
  const sorted = wholes.toSorted((a, b) => b.length - a.length);
  function written(piece) {
    let result = "";
    for (let at = 0; at < piece.length; ) {
      const whole = sorted.find((one) => piece.startsWith(one, at));
      result += whole ? textToken(whole) : piece[at] === "\r" ? textToken(RETURN) : piece[at];
      at += whole?.length ?? 1;
    }
    return result;
  }
  let [value, done] = ["", 0];
  for (const code of codes) {
    value += written(points.slice(done, code.offset).join("")) + codeToken(code);
    done = code.offset;
  }
  return value + written(points.slice(done).join(""));
}

/** Each character or token. `offset` counts the text's code points before it, as the server does. */
export function* cells(value, known = []) {
  let offset = 0;
  for (const { 0: shown, 1: isCode, 2: label, index } of value.matchAll(CELL)) {
    const code = isCode ? known.find((one) => one.label === label) : undefined;
    const text = code ? "" : label === RETURN ? "\r" : (label ?? shown);
    yield { shown, text, code, offset, isToken: Boolean(label), start: index, end: index + shown.length };
    offset += [...text].length;
  }
}

export function decode(value, known) {
  const target = { text: "", codes: [] };
  for (const { text, code, offset } of cells(value, known)) {
    target.text += text;
    if (code) target.codes.push({ ...code, offset });
  }
  return target;
}

/** Equal for lists of targets that say the same. */
export const signature = (targets) => JSON.stringify(targets.map((target) => encode(target)));
