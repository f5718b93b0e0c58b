import { isDeepStrictEqual } from 'node:util';
import { lengthOf } from '../../src/json-schema/measures.js';
import type { Schema } from '../schema.js';
import { boundOf, itemsOf } from './bounds.js';
import { type Choice, listOf, shapesOf, typeOf } from './shapes.js';

/** A shape's schema, with the document that its references are looked up in. */
export interface Rooted {
  readonly schema: Schema;
  readonly root: unknown;
}

/** How far into members and items a tag is looked for. */
const maxDepth = 3;

/**
 * Whether plainly no value fits both shapes: by type, constant, range or size, or by a member or item that must be
 * there. In doubt they overlap. `spend` is called for each pair that is looked at.
 */
export function areDisjoint(first: Rooted, second: Rooted, spend: () => void, depth = 0): boolean {
  spend();
  const [one, other] = [first.schema, second.schema];
  if ('const' in one && 'const' in other) return !isDeepStrictEqual(one.const, other.const);
  const types = new Set([typeOf(one), typeOf(other)].filter((type) => type !== undefined));
  if (types.has('integer')) types.delete('number');
  if (types.size !== 1) return types.size > 1;
  if (types.has('integer') || types.has('number')) {
    return isBelow(one, other, types.has('integer')) || isBelow(other, one, types.has('integer'));
  }
  if (types.has('string')) return isShorter(one, other) || isShorter(other, one);
  if (depth === maxDepth) return false;

  function differAt(partOf: (schema: Schema) => unknown): boolean {
    const shapesIn = ({ schema, root }: Rooted): Rooted[] =>
      shapesOf(partOf(schema), root).map((shape) => ({ schema: shape.schema, root }));
    const right = shapesIn(second);
    return shapesIn(first).every((left) => right.every((each) => areDisjoint(left, each, spend, depth + 1)));
  }

  if (types.has('object')) {
    const required = new Set([...listOf(one.required), ...listOf(other.required)]);
    return [...required].some((key) => differAt((schema) => memberOf(schema, key)));
  }
  if (!types.has('array')) return false;
  const least = Math.max(Number(one.minItems ?? 0), Number(other.minItems ?? 0));
  const items = [itemsOf(one), itemsOf(other)];
  if (items.some(({ most = Infinity }) => most < least)) return true;
  const count = Math.min(least, Math.max(...items.map((each) => each.first.length)) + 1);
  return Array.from({ length: count }).some((_, at) =>
    differAt((schema) => itemsOf(schema).first[at] ?? itemsOf(schema).rest),
  );
}

/**
 * The indexes of the branches that neither a constant nor one required tag tells apart from the others. This takes one
 * pass for each possible tag, however many branches there are.
 */
export function untaggedIn(branches: Choice['branches'], root: unknown): Set<number> {
  function leftBy(valuesOf: (schema: Schema) => readonly Schema[]): number[] {
    const owners = new Map<unknown, number>();
    const isOwn = ({ const: value }: Schema, at: number): boolean => {
      if (value === undefined || (typeof value === 'object' && value !== null)) return false;
      if (!owners.has(value)) owners.set(value, at);
      return owners.get(value) === at;
    };
    return branches.flatMap((shapes, at) =>
      shapes.flatMap(({ schema }) => valuesOf(schema)).every((value) => isOwn(value, at)) ? [] : at,
    );
  }
  const tagOf = (schema: Schema, key: string): Schema[] =>
    typeOf(schema) === 'object' && listOf(schema.required).includes(key)
      ? shapesOf(memberOf(schema, key), root).map((shape) => shape.schema)
      : [{}];

  let fewest = leftBy((schema) => [schema]);
  for (const key of listOf(branches.flat().find(({ schema }) => schema.required)?.schema.required)) {
    if (fewest.length === 0) break;
    const left = leftBy((schema) => tagOf(schema, key));
    if (left.length < fewest.length) fewest = left;
  }
  return new Set(fewest);
}

/** A schema that the member must fit. Patterns are not run, so a member that one may match is unknown. */
function memberOf({ properties = {}, patternProperties, additionalProperties }: Schema, key: string): unknown {
  if (Object.hasOwn(properties, key)) return properties[key];
  return patternProperties === undefined ? additionalProperties : undefined;
}

function isBelow(low: Schema, high: Schema, isWhole: boolean): boolean {
  const rangeOf = (schema: Schema): Schema =>
    'const' in schema ? { minimum: schema.const, maximum: schema.const } : schema;
  const [top, bottom] = [boundOf(rangeOf(low), 'maximum', isWhole), boundOf(rangeOf(high), 'minimum', isWhole)];
  return top.limit < bottom.limit || (top.limit === bottom.limit && (top.isOpen || bottom.isOpen));
}

function isShorter(short: Schema, long: Schema): boolean {
  const limitOf = (schema: Schema, keyword: string): number =>
    typeof schema.const === 'string' ? lengthOf(schema.const) : Number(schema[keyword]);
  return limitOf(short, 'maxLength') < limitOf(long, 'minLength');
}
