import type { Schema } from '../../schema.js';
import { literal, objectOf } from '../source.js';
import type { Alternative, Tagged } from './plan.js';

/** The keywords that a shape can express, in the order that Ajv tries them, each with the `type` that it needs. */
const typeNeeded: Readonly<Record<string, string | undefined>> = {
  type: undefined,
  const: undefined,
  enum: undefined,
  allOf: undefined,
  maximum: undefined,
  minimum: undefined,
  maxItems: 'array',
  items: 'array',
  required: 'object',
  properties: 'object',
  additionalProperties: 'object',
  tagged: 'object',
  either: undefined,
};

/** In a shape these keywords also check the value's type, so no separate type check is written. */
const typed = ['items', 'required', 'properties', 'additionalProperties', 'tagged'];

/** Whether `shapeCheck` can do all that a planned schema asks. */
export function isShape(schema: Schema | boolean): boolean {
  if (typeof schema === 'boolean' || isCall(schema)) return true;
  const { properties, required = [], additionalProperties, items, allOf = [] } = schema;
  const isKnown = (keyword: string): boolean =>
    Object.hasOwn(typeNeeded, keyword) && [undefined, schema.type].includes(typeNeeded[keyword]);
  if (!keywordsOf(schema).every(isKnown) || additionalProperties === false) return false;
  if (properties && !isAnything(additionalProperties)) return false;
  // A shape marks a required member with a final `!`. A key that already ends in `!` would be misread, and adding one
  // to a numeric key would change the order of the keys.
  if ([...Object.keys(properties ?? {}), ...required].some((key) => /!$|^\d+$/.test(key))) return false;
  const parts = [...Object.values(properties ?? {}), ...allOf, additionalProperties ?? true, items ?? true];
  return parts.every((part) => isShape(part as Schema));
}

/** Gives the source for a use of another check. @param tag A union's tag, which has already been checked. */
export type Called = (check: string, tag?: string) => string;

/** The source of the argument of `shapeCheck`, for a planned schema that `isShape` accepts. */
export function shapeSource(schema: Schema | boolean, called: Called): string {
  if (typeof schema === 'boolean') return `${schema}`;
  if (isCall(schema)) return called(schema.call as string);
  const keywords = keywordsOf(schema);
  if (typed.includes(keywords[1] ?? '')) keywords.shift();
  const parts = keywords.flatMap((keyword) => partsFor(keyword, schema, called));
  return parts.length > 1 ? form('allOf', parts) : (parts[0] ?? 'true');
}

function partsFor(keyword: string, schema: Schema, called: Called): string | string[] {
  const given = schema[keyword];
  const inner = (part: unknown): string => shapeSource(part as Schema, called);
  const { properties = {}, required = [] } = schema;
  // Missing members must be reported in the order of `required`. So they are marked with `!` in `properties` only if
  // that has the same order, and are otherwise checked separately.
  const isMarked = literal(Object.keys(properties).filter((key) => required.includes(key))) === literal(required);
  const marked = (key: string): string => (isMarked && required.includes(key) ? `${key}!` : key);
  switch (keyword) {
    case 'type':
      return Array.isArray(given) ? form(keyword, given.map(literal)) : literal(given);
    case 'enum':
      return form(keyword, (given as unknown[]).map(literal));
    case 'allOf':
      return (given as Schema[]).map(inner);
    case 'items':
      return form('listOf', [inner(given)]);
    case 'additionalProperties':
      return form('mapOf', [inner(given)]);
    case 'required':
      return isMarked ? [] : indentedObject(required.map((key) => [`${key}!`, 'true']));
    case 'properties':
      return indentedObject(Object.entries(properties).map(([key, member]) => [marked(key), inner(member)]));
    case 'tagged': {
      const { tag, cases, absent } = given as Tagged;
      const pairs = cases.map(([value, check]) => `[${literal(value)}, ${called(check, tag)}]`);
      return form(keyword, [literal(tag), ...pairs, ...(absent ? [`[undefined, ${called(absent)}]`] : [])]);
    }
    case 'either': {
      const sourceOf = ({ check, sign }: Alternative): string =>
        `[${called(check)}${sign === undefined ? '' : `, ${literal(sign)}`}]`;
      return form(keyword, (given as Alternative[]).map(sourceOf));
    }
    default:
      return form(keyword, [literal(given)]);
  }
}

/** An object literal, for a file that no formatter sees. */
function indentedObject(members: readonly (readonly [key: string, source: string])[]): string {
  return objectOf(members).replace(/\n(?!}$)/g, '\n  ');
}

/** The keywords that constrain a value, in the order in which they are checked. */
function keywordsOf(schema: Schema): string[] {
  const order = Object.keys(typeNeeded);
  return Object.keys(schema)
    .filter((keyword) => !typed.includes(keyword) || !isAnything(schema[keyword]))
    .sort((one, other) => order.indexOf(one) - order.indexOf(other));
}

const form = (name: string, args: readonly string[]): string => `[${[literal(name), ...args].join(', ')}]`;
const isCall = (schema: Schema): boolean => 'call' in schema && Object.keys(schema).length === 1;
const isAnything = (part: unknown): boolean => part !== false && Object.keys(part ?? true).length === 0;
