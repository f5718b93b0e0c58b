import type { Schema } from '../../schema.js';
import { literal, objectOf } from '../source.js';
import type { Alternative, Tagged } from './plan.js';

/** The keywords that a shape can say, in the order that Ajv tries them, and the one type that each must stand with. */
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

/** The forms of these keywords check their type as well. */
const typed = ['items', 'required', 'properties', 'additionalProperties', 'tagged'];

/** Whether `shapeCheck` can do all that a planned schema asks. */
export function isShape(schema: Schema | boolean): boolean {
  if (typeof schema === 'boolean' || isCall(schema)) return true;
  const { properties, required = [], additionalProperties, items, allOf = [] } = schema;
  const isKnown = (keyword: string): boolean =>
    Object.hasOwn(typeNeeded, keyword) && [undefined, schema.type].includes(typeNeeded[keyword]);
  if (!keywordsOf(schema).every(isKnown) || additionalProperties === false) return false;
  if (properties && !isAnything(additionalProperties)) return false;
  // The mark of a required member would be misread on the one, and would change the place of the other.
  if ([...Object.keys(properties ?? {}), ...required].some((key) => /!$|^\d+$/.test(key))) return false;
  const parts = [...Object.values(properties ?? {}), ...allOf, additionalProperties ?? true, items ?? true];
  return parts.every((part) => isShape(part as Schema));
}

/** Gives the source that stands for another check. @param tag A member that has been checked by then. */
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
  // Missing members are reported in the order of `required`, so it stands apart unless the members have that order.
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

/** The keywords that ask for something, in order. */
function keywordsOf(schema: Schema): string[] {
  const order = Object.keys(typeNeeded);
  return Object.keys(schema)
    .filter((keyword) => !typed.includes(keyword) || !isAnything(schema[keyword]))
    .sort((one, other) => order.indexOf(one) - order.indexOf(other));
}

const form = (name: string, args: readonly string[]): string => `[${[literal(name), ...args].join(', ')}]`;
const isCall = (schema: Schema): boolean => 'call' in schema && Object.keys(schema).length === 1;
const isAnything = (part: unknown): boolean => part !== false && Object.keys(part ?? true).length === 0;
