import { compilePeerSchema } from '../../../src/json-schema/check/peers.js';
import { toPointer } from '../../../src/json-schema/pointer.js';
import { assertWellFormed } from '../../../src/json-schema/well-formed.js';
import { messageOf } from '../../../src/protocol/errors.js';
import { isRecord, type JsonRecord, own, valueAt } from '../../../src/protocol/json.js';
import type { Issue } from '../../../src/protocol.js';
import { isText, rounded } from '../exact-json.js';

const isDate = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
const time = /^T([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

/** The formats that an elicitation form may use. They are checked here, as the schema checker ignores `format`. */
const formats: Record<string, readonly [expected: string, fits: (text: string) => boolean]> = {
  email: ['an email address', (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
  uri: ['a URI', (text) => URL.canParse(text)],
  date: ['a date such as 2026-01-31', isDate],
  'date-time': [
    'a time such as 2026-01-31T09:30:00Z',
    (text) => isDate(text.slice(0, 10)) && time.test(text.slice(10)),
  ],
};

/** The ways in which an answer violates its question's schema, which is a flat object of plain values and lists. */
export function issuesIn(value: JsonRecord, given: unknown): readonly Issue[] {
  const schema = rounded(given) as JsonRecord;
  const textIssues = Object.entries(value).flatMap(([name, member]) => {
    const rules = valueAt(schema, ['properties', name, ...(Array.isArray(member) ? ['items'] : [])]);
    const expected = [member].flat().flatMap((text) => (isText(text) && isRecord(rules) ? unmet(rules, text) : []));
    return [...new Set(expected)].map((each) => ({ path: toPointer([name]), message: `must be ${each}` }));
  });
  try {
    assertWellFormed(schema, { patterns: false });
    return [...compilePeerSchema(schema, { patterns: false })(rounded(value)), ...textIssues];
  } catch (error) {
    return [{ path: '', message: `The schema cannot be checked (${messageOf(error)}). The JSON view sends anyway.` }];
  }
}

function unmet({ format, pattern }: JsonRecord, text: string): string[] {
  const [expected, fits] = own(formats, String(format)) ?? [];
  if (expected && !fits?.(text)) return [expected];
  return isText(pattern) && !matches(pattern, text) ? [`like ${pattern}`] : [];
}

/** A server's pattern could run for ever. The browser limits the work of an input's `pattern`, unlike a `RegExp`'s. */
function matches(pattern: string, value: string): boolean {
  // The `pattern` attribute must match the whole text, and needs more punctuation escaped in a character class.
  const escaped = pattern.replace(/\\.|\[(\^?)((?:\\.|[^\]\\])*)\]/gs, (whole, not: string, members?: string) =>
    members === undefined
      ? whole
      : `[${not}${members.replace(/\\[pPu]\{[^}]*\}|\\.|([(){}/|[]|^-|-$)/gs, (each, bare) => (bare ? `\\${bare}` : each))}]`,
  );
  const input = Object.assign(document.createElement('input'), { value, pattern: `[^]*?(?:${escaped})[^]*` });
  return !input.validity.patternMismatch;
}
