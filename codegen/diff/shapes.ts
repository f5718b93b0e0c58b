import { isDeepStrictEqual } from 'node:util';
import { GenerateError } from '../problems.js';
import { isAnnotation, locate, type Schema } from '../schema.js';
import { testOf } from './allows.js';

/** One kind of value that a schema allows: a single `type` or `const`, with no reference, union or intersection. */
export interface Shape {
  readonly schema: Schema;
  /** The definition that it came from, if any. */
  readonly name?: string | undefined;
  /** Each `oneOf` that it is a branch of. A value of this shape must fit no other branch of them. */
  readonly choices?: readonly Choice[];
}

/** The shapes of each branch of a `oneOf`, without the rules beside it, and the index of one branch. */
export interface Choice {
  readonly branches: readonly (readonly Shape[])[];
  readonly at: number;
}

const maxShapes = 10_000;

/** The kinds of value that `node` allows. Local references are looked up in `root`; any other stays as it is. */
export function shapesOf(node: unknown, root: unknown, open: readonly string[] = []): Shape[] {
  if (allowsNothing(node)) return [];
  if (typeof node !== 'object' || node === null) return [{ schema: {} }];
  const { $ref, allOf, anyOf, oneOf, type, enum: values, ...own } = node as Schema;
  const inner = (part: unknown): Shape[] => shapesOf(part, root, open);

  const factors: Shape[][] = listOf(allOf).map(inner);
  if (typeof $ref === 'string') factors.push(followed($ref, root, open));
  if (Array.isArray(anyOf)) factors.push(anyOf.flatMap(inner));
  if (Array.isArray(oneOf)) factors.push(chosenFrom(oneOf.map(inner)));
  if (type !== undefined) factors.push([type].flat().map((each) => ({ schema: { type: each } })));
  if (Array.isArray(values)) factors.push(values.map((value) => ({ schema: { const: value } })));
  return factors.reduce(product, [{ schema: own }]).flatMap(settled);
}

/**
 * A constant that breaks the rules beside it is no value at all. One that meets them needs them no longer, apart from
 * a `pattern` or `format`, which is compared as written.
 */
function settled(shape: Shape): Shape[] {
  const { schema } = shape;
  const isPlain = (keyword: string): boolean =>
    keyword !== repeated && (isAnnotation(keyword) || /^(const|type|pattern)$/.test(keyword));
  if (!('const' in schema) || Object.keys(schema).every(isPlain)) return [shape];
  const { pattern: _pattern, format: _format, ...checked } = schema;
  const isAllowed = testOf(partsOf(checked))(schema.const);
  if (isAllowed === undefined) return [shape];
  const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => isPlain(keyword)));
  return isAllowed ? [{ ...shape, schema: plain }] : [];
}

/** Whether a schema is `false`, or the `{ not: {} }` that schemas are normalised to. */
export const allowsNothing = (node: unknown): boolean => node === false || isEmpty((node as Schema | undefined)?.not);

const isEmpty = (node: unknown): boolean => node === true || isDeepStrictEqual(node, {});

function chosenFrom(branches: readonly Shape[][]): Shape[] {
  return branches.flatMap((shapes, at) =>
    shapes.map((shape) => ({ ...shape, choices: [...listOf(shape.choices), { branches, at }] })),
  );
}

export const listOf = <Item>(value: readonly Item[] | undefined): readonly Item[] =>
  Array.isArray(value) ? value : [];

/** The JSON Schema type of a shape; `undefined` if it allows any. */
export function typeOf(schema: Schema): string | undefined {
  if (!('const' in schema)) return schema.type as string | undefined;
  if (schema.const === null) return 'null';
  if (Number.isInteger(schema.const)) return 'integer';
  return Array.isArray(schema.const) ? 'array' : typeof schema.const;
}

function followed(ref: string, root: unknown, open: readonly string[]): Shape[] {
  // A union that refers to itself gains no values from that reference.
  if (open.includes(ref)) return [];
  const target = targetOf(ref, root);
  if (target === undefined) return [{ schema: { $ref: ref } }];
  const name = ref === '#' ? undefined : ref.split('/').at(-1);
  return shapesOf(target, root, [...open, ref]).map((shape) => ({ ...shape, name: shape.name ?? name }));
}

/** What a local reference names in `root`, if anything. */
export function targetOf(ref: string, root: unknown): unknown {
  if (ref === '#') return root;
  if (!ref.startsWith('#/')) return undefined;
  try {
    const place = locate(root as object, decodeURIComponent(ref.slice(1)));
    return place && Object.hasOwn(place.holder, place.key) ? place.holder[place.key] : undefined;
  } catch {
    return undefined;
  }
}

function product(left: readonly Shape[], right: readonly Shape[]): Shape[] {
  if (left.length * right.length > maxShapes) {
    throw new GenerateError(`A schema has more than ${maxShapes} alternatives in one place, too many to compare.`);
  }
  return left.flatMap((first) =>
    right.flatMap((second) => {
      const schema = intersect(first.schema, second.schema);
      // With rules added to it, a definition is no longer that definition.
      const name = isBare(first) ? second.name : isBare(second) ? first.name : undefined;
      return schema ? [{ schema, name, choices: [...listOf(first.choices), ...listOf(second.choices)] }] : [];
    }),
  );
}

const isBare = ({ name, schema }: Shape): boolean => name === undefined && keywordsOf(schema).every(isAnnotation);

/** What fits both; `undefined` if nothing does. */
function intersect(first: Schema, second: Schema): Schema | undefined {
  const types = new Set([typeOf(first), typeOf(second)].filter((type) => type !== undefined));
  if (types.has('integer')) types.delete('number');
  if (types.size > 1) return undefined;
  if ('const' in first && 'const' in second && JSON.stringify(first.const) !== JSON.stringify(second.const)) {
    return undefined;
  }

  const both = new Map(Object.entries(first));
  const repeat = (rule: Schema): void => void both.set(repeated, [...listOf(both.get(repeated) as Schema[]), rule]);
  const condition = conditionOf(second);
  if (condition) repeat(condition);
  for (const [keyword, value] of Object.entries(second)) {
    if (isConditional(keyword) || keyword === 'prefixItems') continue;
    const joined = both.has(keyword) ? combined(keyword, both.get(keyword), value) : value;
    if (joined !== undefined) both.set(keyword, joined);
    else if (!isAnnotation(keyword) && !isDeepStrictEqual(both.get(keyword), value)) repeat({ [keyword]: value });
  }
  if (first.prefixItems || second.prefixItems) both.set('prefixItems', joinedTuple(first, second));
  if (types.size === 1) both.set('type', [...types][0]);
  return Object.fromEntries(both);
}

/** Where a shape keeps the rules whose keyword it has already, such as the second of two patterns. */
const repeated = 'x-repeated-rules';

/** A shape's own rules, and then those that parts of an `allOf` have repeated. */
export const partsOf = (schema: Schema): Schema[] => [schema, ...listOf(schema[repeated] as Schema[])];

export const keywordsOf = (schema: Schema): string[] => partsOf(schema).flatMap(Object.keys);

/** These three keywords mean something only together, so they are kept and compared as one rule. */
export const conditionOf = (schema: Schema): Schema | undefined =>
  schema.if === undefined
    ? undefined
    : Object.fromEntries(Object.entries(schema).filter(([key]) => isConditional(key)));

const isConditional = (keyword: string): boolean => /^(if|then|else)$/.test(keyword);

/** One value of a keyword that says what both say; `undefined` if there is none. */
function combined(keyword: string, first: unknown, second: unknown): unknown {
  if (/min|max/i.test(keyword) && typeof first === 'number' && typeof second === 'number') {
    return /min/i.test(keyword) ? Math.max(first, second) : Math.min(first, second);
  }
  if (keyword === 'multipleOf' && Number.isInteger(first) && Number.isInteger(second))
    return (Number(first) / greatestDivisor(Number(first), Number(second))) * Number(second);
  if (keyword === 'uniqueItems') return first || second;
  if (keyword === 'required' || keyword === repeated) return [...listOf(first as []), ...listOf(second as [])];
  if (/^(items|additionalProperties|propertyNames)$/.test(keyword)) return { allOf: [first, second] };
  if (keyword !== 'properties') return undefined;
  const members = new Map(Object.entries(first ?? {}));
  for (const [key, member] of Object.entries(second ?? {})) {
    if (!members.has(key)) members.set(key, member);
    else if (!isEmpty(member)) members.set(key, { allOf: [members.get(key), member] });
  }
  return Object.fromEntries(members);
}

/** Past the end of a schema's own tuple, its `items` rule applies, even where the other's tuple goes on. */
function joinedTuple(...schemas: Schema[]): unknown[] {
  const length = Math.max(...schemas.map(({ prefixItems }) => listOf(prefixItems as []).length));
  return Array.from({ length }, (_, at) => {
    const parts = schemas.flatMap(({ prefixItems, items }) => listOf(prefixItems as [])[at] ?? items ?? []);
    return parts.length === 1 ? parts[0] : { allOf: parts };
  });
}

const greatestDivisor = (a: number, b: number): number => (b === 0 ? a : greatestDivisor(b, a % b));

export function membersOf(schema: Schema): Map<string, { schema: unknown; required: boolean }> {
  const required = new Set(listOf(schema.required));
  const members = new Map<string, unknown>(Object.entries(schema.properties ?? {}));
  const keys = new Set([...members.keys(), ...required]);
  return new Map([...keys].map((key) => [key, { schema: members.get(key), required: required.has(key) }]));
}

/** A value as JSON, cut short for a message. */
export function show(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > 80 ? `${text.slice(0, 79)}…` : text;
}
