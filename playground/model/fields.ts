import { referenceResolver } from '../../src/json-schema/references.js';
import { isRecord, type JsonRecord, valueAt } from '../../src/protocol/json.js';
import { compact, digitsOf, isText } from './exact-json.js';
import { boundOf, describeConstraints } from './form/constraints.js';

export interface Choice {
  readonly value: unknown;
  readonly label: string;
}

export interface Member {
  readonly name: string;
  /** Its title, unless another member has the same. */
  readonly label: string;
  readonly isRequired: boolean;
  readonly field: Field;
}

type Shape =
  | { readonly kind: 'boolean' | 'json' }
  | { readonly kind: 'text'; readonly mayBeEmpty: boolean }
  | {
      readonly kind: 'number';
      readonly isInteger: boolean;
      readonly min: string | undefined;
      readonly max: string | undefined;
    }
  | { readonly kind: 'choice' | 'choices'; readonly choices: readonly Choice[] }
  | { readonly kind: 'list'; readonly item: Field }
  | { readonly kind: 'group'; readonly members: readonly Member[] };

/** The control that stands for a schema. What no control fits is edited as JSON. */
export type Field = Shape & {
  readonly title: string | undefined;
  readonly description: string | undefined;
  readonly typeName: string;
  readonly constraints: readonly string[];
  readonly isNullable: boolean;
  readonly preset: unknown;
};

/** Schemas and values may be huge or recursive. Whatever exceeds these limits is edited as JSON. */
const mostFields = 500;
const mostDepth = 5;
const mostChoices = 1_000;
const mostItems = 100;

export const yesOrNo: readonly Choice[] = [true, false].map((value) => ({ value, label: String(value) }));

export function fieldOf(root: unknown): Field {
  const resolve = resolverOf(root);
  let count = 0;

  const build = (given: unknown, depth: number): Field => {
    const { schema, isNullable, sharedTitle } = simplified(given, resolve);
    const isBeyond = ++count > mostFields || depth > mostDepth;
    const shape: Shape = isBeyond ? { kind: 'json' } : shapeOf(schema, isNullable, depth);
    return {
      ...shape,
      title: textOf(schema.title),
      description: textOf(schema.description),
      typeName: sharedTitle ?? textOf(schema.format) ?? textOf(schema.type) ?? (shape.kind === 'json' ? 'JSON' : ''),
      constraints: describeConstraints(schema),
      isNullable,
      // Python writes a default of null also where the type forbids it.
      preset: schema.default === null && !isNullable ? undefined : schema.default,
    };
  };

  const shapeOf = (schema: JsonRecord, isNullable: boolean, depth: number): Shape => {
    const { type, properties, required, items, minimum, maximum } = schema;
    const choices = choicesOf(schema) ?? (type === 'boolean' && isNullable ? yesOrNo : undefined);
    if (choices && choices.length <= mostChoices) {
      const lacksNull = isNullable && choices.every(({ value }) => value !== null);
      return { kind: 'choice', choices: distinct(lacksNull ? [...choices, { value: null, label: 'null' }] : choices) };
    }
    if (type === 'string') return { kind: 'text', mayBeEmpty: !(Number(digitsOf(schema.minLength)) > 0) };
    if (type === 'boolean') return { kind: 'boolean' };
    if (type === 'number' || type === 'integer') {
      return { kind: 'number', isInteger: type === 'integer', min: boundOf(minimum), max: boundOf(maximum) };
    }
    if (type === 'array' && isRecord(items) && !schema.prefixItems) {
      const item = build(items, depth + 1);
      return item.kind === 'choice' ? { kind: 'choices', choices: item.choices } : { kind: 'list', item };
    }
    const entries = isRecord(properties) ? Object.entries(properties) : [];
    const isUnion = schema.anyOf || schema.oneOf || schema.allOf;
    const takesNothing = depth === 0 && !isRecord(schema.additionalProperties);
    if (isUnion || entries.length > mostFields || (entries.length === 0 && !takesNothing)) return { kind: 'json' };
    const fields = entries.map(([name, member]) => ({ name, field: build(member, depth + 1) }));
    const members = fields.map(({ name, field }) => {
      const isTaken = fields.some((other) => other.name !== name && (other.field.title ?? other.name) === field.title);
      const isRequired = Array.isArray(required) && required.includes(name);
      return { name, label: isTaken ? name : (field.title ?? name), isRequired, field };
    });
    return { kind: 'group', members };
  };

  return build(root, 0);
}

/** What a control holds before it is touched. */
export function startingValue(field: Field, isRequired: boolean): unknown {
  return field.preset !== undefined || !isRequired ? field.preset : blankValue(field);
}

/** The empty value that a control sends, such as `''` or `[]`. Numbers, single choices and JSON have none. */
export function blankValue(field: Field): unknown {
  if (field.kind === 'text') return '';
  if (field.kind === 'boolean') return false;
  if (field.kind === 'list' || field.kind === 'choices') return [];
  if (field.kind !== 'group') return undefined;
  const values = field.members.map((member) => [member.name, startingValue(member.field, member.isRequired)]);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

/** Whether the field's control can show this value in full. Items and members are checked by their own controls. */
export function canShow(field: Field, value: unknown): boolean {
  if (value === undefined || field.kind === 'json') return true;
  if (field.kind === 'choice') return indexOf(field.choices, value) >= 0;
  if (value === null) return field.isNullable;
  switch (field.kind) {
    case 'text':
      // A textarea hides control characters and lone surrogates, and drops carriage returns.
      return isText(value) && !/[^\P{Cc}\n\t]|\p{Cs}/u.test(value);
    case 'number':
      return Number.isFinite(Number(digitsOf(value)));
    case 'boolean':
      return typeof value === 'boolean';
    case 'choices': {
      if (!Array.isArray(value) || value.length > field.choices.length) return false;
      const chosen = new Set(value.map((item) => indexOf(field.choices, item)));
      return chosen.size === value.length && !chosen.has(-1);
    }
    case 'list':
      return Array.isArray(value) && value.length <= mostItems;
    case 'group':
      return isRecord(value) && Object.keys(value).length <= field.members.length + mostItems;
  }
}

export function indexOf(choices: readonly Choice[], value: unknown): number {
  const json = typeof value === 'object' ? compact(value) : undefined;
  return choices.findIndex((choice) => choice.value === value || (json && compact(choice.value) === json));
}

/** Follows local references, and looks through "or null". A title behind a reference names the type, not the field. */
function simplified(
  given: unknown,
  resolve: Resolve,
): { schema: JsonRecord; isNullable: boolean; sharedTitle: string | undefined } {
  let schema = isRecord(given) ? given : {};
  let isNullable = false;
  let sharedTitle: string | undefined;
  for (let step = 0; step < mostDepth; step++) {
    const keyword = ['$ref', 'anyOf', 'oneOf', 'allOf'].find((each) => each in schema) ?? '';
    const { [keyword]: held, ...rest } = schema;
    const options = Array.isArray(held) ? held.filter((option) => option?.type !== 'null') : [];
    isNullable ||= Array.isArray(held) && options.length < held.length;
    const inner = keyword === '$ref' ? resolve(held) : options.length === 1 && !rest.properties && options[0];
    if (!isRecord(inner)) break;
    const { title, ...untitled } = inner;
    if (keyword === '$ref') sharedTitle ??= textOf(title);
    schema = { ...(keyword === '$ref' ? untitled : inner), ...rest };
  }
  const listed = [schema.type].flat();
  const types = listed.filter((type) => type !== 'null');
  isNullable ||= types.length < listed.length || schema.nullable === true;
  return { schema: { ...schema, type: types.length === 1 ? types[0] : undefined }, isNullable, sharedTitle };
}

type Resolve = (reference: unknown) => unknown;

/** A reference that leads nowhere, or a schema too faulty to look into, leaves its field to be edited as JSON. */
function resolverOf(root: unknown): Resolve {
  const resolve = referenceResolver(isRecord(root) ? root : {});
  return (reference) => {
    try {
      return typeof reference === 'string' ? resolve(reference) : undefined;
    } catch {
      return undefined;
    }
  };
}

function choicesOf({ enum: listed, enumNames, oneOf, anyOf, ...rest }: JsonRecord): Choice[] | undefined {
  const choice = (value: unknown, title: unknown): Choice => ({
    value,
    label: textOf(title) ?? textOf(value) ?? compact(value),
  });
  if ('const' in rest) return [choice(rest.const, undefined)];
  if (Array.isArray(listed)) return listed.map((value, at) => choice(value, Array.isArray(enumNames) && enumNames[at]));
  const options = [oneOf ?? anyOf].flat().filter((option) => valueAt(option, ['type']) !== 'null');
  if (options.length === 0 || !options.every(isRecord) || !options.every((option) => 'const' in option))
    return undefined;
  return options.map((option) => choice(option.const, option.title));
}

/** If two choices have the same label, as 1 and "1" do, every choice is labelled with its JSON instead. */
function distinct(choices: readonly Choice[]): readonly Choice[] {
  if (new Set(choices.map(({ label }) => label)).size === choices.length) return choices;
  return [...new Map(choices.map(({ value }) => [compact(value), { value, label: compact(value) }])).values()];
}

const textOf = (value: unknown): string | undefined => (isText(value) && value ? value : undefined);
