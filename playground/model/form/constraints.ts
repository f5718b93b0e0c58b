import type { JsonRecord } from '../../../src/protocol/json.js';
import { digitsOf, isText } from '../exact-json.js';

const wordings: Record<string, (bound: string) => string> = {
  minimum: (bound) => `at least ${bound}`,
  exclusiveMinimum: (bound) => `over ${bound}`,
  maximum: (bound) => `at most ${bound}`,
  exclusiveMaximum: (bound) => `under ${bound}`,
  multipleOf: (bound) => `a multiple of ${bound}`,
  minLength: (bound) => `at least ${counted(bound, 'character')}`,
  maxLength: (bound) => `at most ${counted(bound, 'character')}`,
  minItems: (bound) => `at least ${counted(bound, 'item')}`,
  maxItems: (bound) => `at most ${counted(bound, 'item')}`,
};

const counted = (bound: string, noun: string): string => `${bound} ${noun}${bound === '1' ? '' : 's'}`;

/** A bound as text. The limits of safe integers are ignored, as zod puts them on every integer. */
export function boundOf(value: unknown): string | undefined {
  const digits = digitsOf(value);
  return Math.abs(Number(digits)) === Number.MAX_SAFE_INTEGER ? undefined : digits;
}

/** What a schema demands beyond its type, in words. */
export function describeConstraints(schema: JsonRecord): string[] {
  const bounds = Object.entries(wordings).flatMap(([keyword, word]) => {
    const bound = boundOf(schema[keyword]);
    return bound === undefined ? [] : word(bound);
  });
  // A format's name says it better than the pattern that a library writes beside it.
  const hasPattern = isText(schema.pattern) && schema.format === undefined;
  return [...bounds, ...(schema.uniqueItems ? ['no repeats'] : []), ...(hasPattern ? [`like ${schema.pattern}`] : [])];
}
