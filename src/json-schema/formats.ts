import { type JsonRecord, own } from './json.js';

const isDate = (text: string): boolean => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
const time = /^T([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

/** The formats that a form may use. */
const formats: Record<string, readonly [expected: string, fits: (text: string) => boolean]> = {
  email: ['an email address', (text) => /^[^\s@]+@[^\s@]+$/.test(text)],
  uri: ['a URI', (text) => URL.canParse(text)],
  date: ['a date such as 2026-01-31', isDate],
  'date-time': [
    'a time such as 2026-01-31T09:30:00Z',
    (text) => isDate(text.slice(0, 10)) && time.test(text.slice(10)),
  ],
};

/**
 * What a person's answer should have been, if it misses its `format` or `pattern`, which a peer's schema leaves
 * unchecked.
 * @param matches It must bound its work, as a peer's pattern could run for ever.
 */
export function unmetText(
  { format, pattern }: JsonRecord,
  text: string,
  matches: (pattern: string, text: string) => boolean,
): string | undefined {
  const [expected, fits] = own(formats, String(format)) ?? [];
  if (expected && !fits?.(text)) return expected;
  return typeof pattern === 'string' && !matches(pattern, text) ? `like ${pattern}` : undefined;
}
