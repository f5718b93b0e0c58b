import type { Keywords } from '../../../src/protocol/shape-check.js';
import type { Schema } from '../../schema.js';
import { keySource } from '../../user-schema/text.js';
import { literal } from '../source.js';
import { checkName } from './compile.js';
import type { Alternative, Tagged } from './plan.js';

/** The one type that a keyword of a shape must stand with. */
const typeNeeded: Readonly<Record<keyof Keywords, string | undefined>> = {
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

/** Whether `shapeCheck` can do all that a planned schema asks. */
export function isShape(schema: Schema | boolean): boolean {
  if (typeof schema === 'boolean' || isCall(schema)) return true;
  const { properties, additionalProperties, items, allOf = [] } = schema;
  const isKnown = (keyword: string): boolean =>
    Object.hasOwn(typeNeeded, keyword) && [undefined, schema.type].includes(typeNeeded[keyword as keyof Keywords]);
  if (!keywordsOf(schema).every(isKnown) || additionalProperties === false) return false;
  if (properties && !isAnything(additionalProperties)) return false;
  const parts = [...Object.values(properties ?? {}), ...allOf, additionalProperties ?? true, items ?? true];
  return parts.every((part) => isShape(part as Schema));
}

/** The source of the argument of `shapeCheck`, for a planned schema that `isShape` accepts. */
export function shapeSource(schema: Schema | boolean, indent = ''): string {
  if (typeof schema === 'boolean') return `${schema}`;
  if (isCall(schema)) return checkName(schema.call as string);
  const keywords = keywordsOf(schema);
  if (keywords.length === 0) return 'true';
  if (keywords.length === 1 && typeof schema.type === 'string') return literal(schema.type);
  return `{ ${keywords.map((keyword) => `${keyword}: ${argumentSource(keyword, schema, indent)}`).join(', ')} }`;
}

function argumentSource(keyword: string, schema: Schema, indent: string): string {
  switch (keyword) {
    case 'items':
    case 'additionalProperties':
      return shapeSource(schema[keyword] as Schema, indent);
    case 'allOf':
      return `[${schema.allOf?.map((part) => shapeSource(part, indent)).join(', ')}]`;
    case 'properties': {
      const lines = Object.entries(schema.properties ?? {}).map(
        ([key, member]) => `\n${indent}  ${keySource(key)}: ${shapeSource(member, `${indent}  `)},`,
      );
      return `{${lines.join('')}\n${indent}}`;
    }
    case 'tagged': {
      const { tag, cases, absent } = schema.tagged as Tagged;
      const pairs = cases.map(([value, check]) => `[${literal(value)}, ${checkName(check)}]`);
      return `[${[literal(tag), ...pairs, ...(absent ? [`[undefined, ${checkName(absent)}]`] : [])].join(', ')}]`;
    }
    case 'either': {
      const sourceOf = ({ check, sign }: Alternative): string =>
        `[${checkName(check)}${sign === undefined ? '' : `, ${literal(sign)}`}]`;
      return `[${(schema.either as Alternative[]).map(sourceOf).join(', ')}]`;
    }
    default:
      return literal(schema[keyword]);
  }
}

/** The keywords that ask for something, in one order, so that equal shapes have equal text. */
function keywordsOf(schema: Schema): string[] {
  const order = Object.keys(typeNeeded);
  const isIdle = (keyword: string): boolean =>
    ['items', 'required', 'properties', 'additionalProperties'].includes(keyword) && isAnything(schema[keyword]);
  return Object.keys(schema)
    .filter((keyword) => !isIdle(keyword))
    .sort((one, other) => order.indexOf(one) - order.indexOf(other));
}

const isCall = (schema: Schema): boolean => 'call' in schema && Object.keys(schema).length === 1;
const isAnything = (part: unknown): boolean => part !== false && Object.keys(part ?? true).length === 0;
