import { isDeepStrictEqual } from 'node:util';
import type { Schema } from '../schema.js';
import { testOf } from './allows.js';
import { boundOf, itemsOf } from './bounds.js';
import { type Effect, effect, type Finding, narrower, wider } from './effect.js';
import { conditionOf, keywordsOf, partsOf, show, typeOf } from './shapes.js';

const lowerBounds = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties', 'minContains'];
const upperBounds = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties', 'maxContains'];
/** Adding one of these narrows, dropping one widens, and changing one may do both. */
const otherRules = [
  ...['$ref', 'pattern', 'format', 'multipleOf', 'uniqueItems', 'contains', 'not', 'if'],
  ...['patternProperties', 'dependencies', 'dependentRequired', 'dependentSchemas', 'additionalItems'],
  ...['unevaluatedProperties', 'unevaluatedItems'],
];

/** How the rules on a value itself changed, apart from its type. Those on its members and items are not looked at. */
export function ruleChanges(previous: Schema, next: Schema): Finding[] {
  const type = typeOf(previous);
  return [...lowerBounds, ...upperBounds, ...otherRules, 'default'].flatMap((keyword) => {
    if (keyword.startsWith('exclusive') || !isAbout(keyword, type)) return [];
    if (keyword === 'minimum' || keyword === 'maximum') return boundChange(keyword, previous, next);
    const [before, after] = [rulesOf(previous, keyword), rulesOf(next, keyword)];
    const [lost, gained] = [without(before, after), without(after, before)];
    return Array.from({ length: Math.max(lost.length, gained.length) }, (_, at) => ({
      message: ruleMessage(keyword, lost[at], gained[at]),
      ...ruleEffect(keyword, lost[at], gained[at]),
    }));
  });
}

const without = (values: readonly unknown[], others: readonly unknown[]): unknown[] =>
  values.filter((value) => !others.some((other) => isDeepStrictEqual(value, other)));

/** Compares inclusive and exclusive bounds as one rule. If either side is an integer, only integers are considered. */
function boundChange(end: 'minimum' | 'maximum', previous: Schema, next: Schema): Finding[] {
  const isWhole = [previous, next].some((side) => typeOf(side) === 'integer');
  const [was, now] = [boundOf(previous, end, isWhole), boundOf(next, end, isWhole)];
  if (was.limit === now.limit && was.isOpen === now.isOpen) return [];
  const [before, after] = [previous[was.keyword], next[now.keyword]];
  const message =
    before === undefined || after === undefined || was.keyword === now.keyword
      ? ruleMessage((after === undefined ? was : now).keyword, before, after)
      : `has ${now.keyword} ${show(after)} in place of ${was.keyword} ${show(before)}`;
  const isTighter = was.limit === now.limit ? now.isOpen : now.limit > was.limit === (end === 'minimum');
  return [{ message, ...(isTighter ? narrower : wider) }];
}

/** Whether a keyword says anything about this type. */
function isAbout(keyword: string, type: string | undefined): boolean {
  const about = { string: /Length|^pattern$/, number: /imum$|^multipleOf/, array: /Items|ontains/ };
  const subject = Object.entries(about).find(([, keywords]) => keywords.test(keyword))?.[0];
  return !subject || !type || subject === (type === 'integer' ? 'number' : type);
}

/** A keyword's values, less those that rule nothing out. */
function rulesOf(schema: Schema, keyword: string): unknown[] {
  const values = partsOf(keyword === 'maxItems' ? { maxItems: itemsOf(schema).most } : schema)
    .map((part) => (keyword === 'if' ? conditionOf(part) : part[keyword]))
    .filter((value) => value !== undefined);
  return keyword === 'uniqueItems' || /^min(Length|Items|Properties)/.test(keyword) ? values.filter(Boolean) : values;
}

function ruleMessage(keyword: string, was: unknown, now: unknown): string {
  const rule = keyword === 'if' ? 'the condition' : keyword;
  if (was === undefined) return `now has ${rule} ${show(now)}`;
  if (now === undefined) return `no longer has ${rule} ${show(was)}`;
  return `has ${rule} ${show(now)} in place of ${show(was)}`;
}

function ruleEffect(keyword: string, was: unknown, now: unknown): Effect {
  if (keyword === 'default') return effect(false, false);
  if (was === undefined) return narrower;
  if (now === undefined) return wider;
  if (typeof was !== 'number' || typeof now !== 'number') return effect(true, true);
  if (keyword === 'multipleOf') return effect(was % now !== 0, now % was !== 0);
  return now > was === lowerBounds.includes(keyword) ? narrower : wider;
}

const rules = new Set([
  ...[...lowerBounds, ...upperBounds, ...otherRules],
  ...['const', 'properties', 'required', 'anyOf', 'additionalProperties', 'propertyNames', 'items', 'prefixItems'],
]);

/** Each alternative is compiled once, however many constants are tried on it. */
const tests = new WeakMap<Schema, ReturnType<typeof testOf>>();

/**
 * Whether `outer` plainly allows every value of `inner`: it names that type, or none, and has no other rule; or
 * `inner` is a constant that meets its rules.
 */
export function holds(outer: Schema, inner: Schema): boolean {
  const [wide, narrow] = [typeOf(outer), typeOf(inner)];
  if (wide !== undefined && wide !== narrow && (wide !== 'number' || narrow !== 'integer')) return false;
  if ('const' in outer && !isDeepStrictEqual(outer.const, inner.const)) return false;
  if (keywordsOf(outer).every((keyword) => keyword === 'const' || !rules.has(keyword))) return true;
  if (!('const' in inner)) return false;
  const test = tests.get(outer) ?? testOf(partsOf(outer));
  tests.set(outer, test);
  return test(inner.const) === true;
}
