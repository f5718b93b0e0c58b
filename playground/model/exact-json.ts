/**
 * JSON whose numbers keep their digits. A number that JavaScript would write differently, such as 1234567890123456789
 * or 1.0, is held as a string with a mark before it. So it passes through the client and `JSON.stringify`, and
 * `withDigits` makes it a number again in the text.
 */

/** Random, so that no server's text has it. */
const mark = `digits-${crypto.getRandomValues(new Uint32Array(3)).join('-')}:`;
const marked = new RegExp(`"${mark}([^"]+)"`, 'g');

/** Parses a JSON number. It becomes a marked string if JavaScript would write it with different digits. */
export const exactNumber = (digits: string): number | string =>
  String(Number(digits)) === digits ? Number(digits) : mark + digits;

/** `undefined` if the value is no number. */
export function digitsOf(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' && value.startsWith(mark) ? value.slice(mark.length) : undefined;
}

/** Whether the value is a string of JSON, rather than a number that is held as one. */
export const isText = (value: unknown): value is string => typeof value === 'string' && !value.startsWith(mark);

/** `undefined` if the text is no JSON. */
export function parseJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    let exact = '';
    let copied = 0;
    visitTokens(text, (token, at) => {
      if (token === '"' || String(Number(token)) === token) return;
      exact += `${text.slice(copied, at)}"${mark}${token}"`;
      copied = at + token.length;
    });
    return copied === 0 ? value : JSON.parse(exact + text.slice(copied));
  } catch {
    return undefined;
  }
}

export const withDigits = (json: string): string => json.replace(marked, '$1');

/** Empty for `undefined`. */
export const compact = (value: unknown): string => withDigits(JSON.stringify(value) ?? '');
export const pretty = (value: unknown): string => withDigits(JSON.stringify(value, undefined, 2) ?? '');

/** The value with its marked strings turned into ordinary numbers, so that it can be validated. */
export const rounded = (value: unknown): unknown => JSON.parse(compact(value));

/** Whether parsing `text` into `value` has dropped a member, because its key stands twice. */
export function repeatsKey(text: string, value: unknown): boolean {
  let surplus = 0;
  visitTokens(text, () => surplus++);
  visitTokens(compact(value), () => surplus--);
  return surplus > 0;
}

/**
 * Visits each number and each string's opening quote in valid JSON. Strings are skipped in a loop, as a regular
 * expression would overflow the stack on a long one.
 */
function visitTokens(json: string, visit: (token: string, at: number) => void): void {
  const start = /"|-?\d[\d.eE+-]*/g;
  for (let found = start.exec(json); found; found = start.exec(json)) {
    visit(found[0], found.index);
    if (found[0] !== '"') continue;
    let end = start.lastIndex;
    while (json[end] !== '"') end += json[end] === '\\' ? 2 : 1;
    start.lastIndex = end + 1;
  }
}
