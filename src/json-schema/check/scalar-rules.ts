import type { Part } from '../link.js';
import { isMultiple, lengthOf } from '../measures.js';
import { kinds } from './kinds.js';
import type { Compiler, Rule } from './rule.js';
import { charactersPerStep } from './work.js';

/** The rule of a keyword that looks at no other schema, if `part` has that keyword. */
export function simpleRule<Value, Keyword extends keyof Part>(
  part: Part,
  keyword: Keyword,
  about: number,
  holds: (value: Value, given: NonNullable<Part[Keyword]>) => boolean,
): Rule | undefined {
  const given = part[keyword] as NonNullable<Part[Keyword]>;
  if (given === undefined) return undefined;
  return [about, (value: Value, _, report) => holds(value, given) || !!report?.broken(part, keyword, value)];
}

export function scalarRules(part: Part, { work, equality }: Compiler): (Rule | undefined)[] {
  const read = (text: string): string => {
    work.spend(Math.floor(text.length / charactersPerStep));
    return text;
  };
  const pattern = new RegExp(part.pattern ?? '', 'u');
  const { any, number, string } = kinds;
  return [
    'const' in part ? simpleRule(part, 'const', any, equality.among([part.const])) : undefined,
    part.enum && simpleRule(part, 'enum', any, equality.among(part.enum)),
    simpleRule(part, 'minimum', number, (value: number, limit) => value >= limit),
    simpleRule(part, 'maximum', number, (value: number, limit) => value <= limit),
    simpleRule(part, 'exclusiveMinimum', number, (value: number, limit) => value > limit),
    simpleRule(part, 'exclusiveMaximum', number, (value: number, limit) => value < limit),
    simpleRule(part, 'multipleOf', number, isMultiple),
    // A code point is one or two UTF-16 units, so `text.length` settles most cases without counting.
    simpleRule(part, 'minLength', string, (text: string, n) => text.length >= 2 * n || lengthOf(read(text)) >= n),
    simpleRule(part, 'maxLength', string, (text: string, n) => text.length <= n || lengthOf(read(text)) <= n),
    simpleRule(part, 'pattern', string, (text: string) => pattern.test(read(text))),
  ];
}
