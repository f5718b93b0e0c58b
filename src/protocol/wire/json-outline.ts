export interface Outline {
  readonly depth: number;
  /** Objects, arrays, strings, numbers and literals, at any depth. */
  readonly values: number;
  /** What follows the outermost `"id":`, if it is a short string or an integer. */
  readonly id: unknown;
  readonly hasMethod: boolean;
}

const quote = 0x22;
const backslash = 0x5c;
const comma = 0x2c;
const colon = 0x3a;
const space = 0x20;
const isOpener = (code: number): boolean => code === 0x5b || code === 0x7b;
const isCloser = (code: number): boolean => code === 0x5d || code === 0x7d;
const idMember = /^"id"\s*:\s*(0|-?[1-9]\d*|"(?:[ !#-[\]-\uffff]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")\s*[,}]/;

/** Measures JSON text without building it, which can take twenty times its size. It does not check the syntax. */
export function outlineOf(text: string): Outline {
  let [level, depth, values, previous] = [0, 0, 1, 0];
  let idAt = text.length;
  let hasMethod = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quote) {
      const isOuterKey = level === 1 && previous !== colon;
      if (isOuterKey && text.startsWith('"id"', at)) idAt = at;
      hasMethod ||= isOuterKey && text.startsWith('"method"', at);
      at = endOfString(text, at);
    } else if (isOpener(code)) {
      depth = Math.max(depth, ++level);
    } else if (isCloser(code)) {
      level--;
    }
    if (code <= space) continue;
    if (code === comma || (isOpener(previous) && !isCloser(code))) values++;
    previous = code;
  }
  const id = idMember.exec(text.slice(idAt, idAt + 1024))?.[1];
  return { depth, values, id: id && JSON.parse(id), hasMethod };
}

function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let escapes = 0;
    while (text.charCodeAt(end - 1 - escapes) === backslash) escapes++;
    if (escapes % 2 === 0) return end;
  }
  return text.length;
}
