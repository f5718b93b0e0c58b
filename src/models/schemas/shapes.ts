import { isContainer, isRecord, type JsonRecord, own } from '../../json-schema/json.js';
import { isAssertion } from '../../json-schema/keywords.js';
import { SchemaIndex } from '../../json-schema/references.js';

/** One way to fit a schema: a schema of at most one type, with no reference or combination at its top. */
export interface Shape extends JsonRecord {
  type?: string;
  enum?: unknown[];
  properties?: JsonRecord;
  required?: string[];
}

/** The keywords that the strict form keeps as they are, by the type that they bound. */
export const bounds: Readonly<Record<string, readonly string[]>> = {
  string: ['pattern', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  array: ['minItems', 'maxItems'],
};

const allBounds = /* @__PURE__ */ Object.values(bounds).flat();
const combining = ['type', 'enum', 'const', '$ref', 'allOf', 'anyOf', 'oneOf'];
const structural = ['properties', 'required', 'additionalProperties', 'items'];

/** How many shapes, members and values are looked at for one tool, and how many combinations may nest. */
const most = { steps: 100_000, depth: 64 };

/** Throws where the strict form could not say what the schema says. */
export function need(condition: unknown): asserts condition {
  if (!condition) throw new TypeError('The schema has no strict form');
}

/** An integer is a number, and a schema that lists properties is meant for objects. */
export function kindOf({ type, properties }: Shape): string | undefined {
  return type === 'integer' ? 'number' : (type ?? (properties && 'object'));
}

/** Spells out the schemas within one root as lists of shapes. A value that fits one of the shapes fits the schema. */
export class Shapes {
  readonly #index: SchemaIndex;
  readonly #known = new Map<unknown, Shape[]>();
  #steps = 0;

  constructor(root: JsonRecord) {
    this.#index = new SchemaIndex(root);
  }

  /** Gives the same shape objects each time for one schema, and for a schema that is only a `$ref` to it. */
  of(schema: unknown, depth = 0): Shape[] {
    if (!isRecord(schema)) return schema === false ? [] : [{}];
    const shapes = this.#known.get(schema) ?? this.#spell(schema, depth);
    this.#known.set(schema, shapes);
    return shapes;
  }

  /** Counts the work of reading these shapes, which references and combinations can multiply. */
  count(...shapes: Shape[]): void {
    for (const { enum: values = [], required = [], properties = {}, description } of shapes) {
      this.#steps +=
        1 + values.length + required.length + Object.keys(properties).length + `${description}`.length / 100;
    }
    need(this.#steps <= most.steps);
  }

  /** The values that a required member of an object is held to, if it is a tag such as `kind: 'circle'`. */
  tagOf({ properties = {}, required }: Shape, name: string): unknown[] | undefined {
    const parts = new Set(required?.includes(name) ? [own(properties, name)] : []);
    for (const part of parts) {
      if (!isRecord(part)) continue;
      const values = literalsOf(part);
      if (values) return values.some(isContainer) ? undefined : values;
      for (const each of this.#partsOf(part)) parts.add(each);
    }
    return undefined;
  }

  /** Whether no value can fit both. */
  areDisjoint(a: Shape, b: Shape): boolean {
    const differ = (one?: unknown[], other?: unknown[]): boolean => {
      this.count({ enum: one ?? [] }, { enum: other ?? [] });
      return one !== undefined && other !== undefined && shared(one, other).length === 0;
    };
    if (differ(a.enum, b.enum) || (a.type && b.type && kindOf(a) !== kindOf(b))) return true;
    if (kindOf(a) !== 'object' || kindOf(b) !== 'object') return false;
    return (a.required ?? []).some((name) => differ(this.tagOf(a, name), this.tagOf(b, name)));
  }

  /** The schemas that apply together with this one. */
  #partsOf(schema: JsonRecord): unknown[] {
    const parts = (schema.allOf ?? []) as unknown[];
    if (typeof schema.$ref !== 'string') return parts;
    const target = this.#index.resolve(schema.$ref, schema);
    need(target === true || target === false || this.#index.places.has(target as JsonRecord));
    return [target, ...parts];
  }

  #spell(schema: JsonRecord, depth: number): Shape[] {
    need(depth < most.depth);
    const inner = (part: unknown): Shape[] => this.of(part, depth + 1);
    const { anyOf, oneOf } = schema as Record<string, unknown[] | undefined>;
    const factors: Shape[][] = [...ownFactors(schema), ...this.#partsOf(schema).map(inner)];
    if (anyOf) factors.push(anyOf.flatMap((branch) => this.#product([{}], inner(branch))));
    const shapes = factors.reduce((left, right) => this.#product(left, right));
    if (!oneOf) return shapes;

    // The strict form has only `anyOf`, which says the same if the branches exclude each other.
    const chosen: Shape[] = [];
    for (const branch of oneOf) {
      const added = this.#product(shapes, inner(branch));
      need(added.every((shape) => chosen.every((other) => this.areDisjoint(shape, other))));
      chosen.push(...added);
    }
    return chosen.map((shape): Shape => (!shape.type && shape.properties ? { ...shape, type: 'object' } : shape));
  }

  #product(left: Shape[], right: Shape[]): Shape[] {
    const merged = left.flatMap((a) =>
      right.map((b) => {
        this.count(a, b);
        return merge(a, b);
      }),
    );
    return merged.filter((shape) => shape !== undefined);
  }
}

function literalsOf(schema: JsonRecord): unknown[] | undefined {
  return 'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);
}

function shared(one: unknown[], other: unknown[]): unknown[] {
  const known = new Set(other);
  return one.filter((value) => known.has(value));
}

/** Turns a schema's own keywords into lists of shapes. A value must fit one shape from each list. */
function ownFactors(schema: JsonRecord): Shape[][] {
  const asserted = Object.keys(schema).filter((keyword) => isAssertion(keyword) && !combining.includes(keyword));
  const kept = asserted.filter((keyword) => structural.includes(keyword) || allBounds.includes(keyword));
  need(asserted.every((keyword) => kept.includes(keyword) || (keyword === 'uniqueItems' && !schema.uniqueItems)));
  need(!schema.additionalProperties && !Array.isArray(schema.items));

  const factors: Shape[][] = [[Object.fromEntries(kept.map((keyword) => [keyword, schema[keyword]]))]];
  if (schema.type) {
    const { description, format } = schema;
    const types = new Set([schema.type, schema.nullable === true ? 'null' : []].flat() as string[]);
    factors.push([...types].map((type) => ({ type, description, format })));
  }
  for (const values of [schema.enum, 'const' in schema && [schema.const]].filter(Array.isArray)) {
    need(!values.some(isContainer));
    const typeOf = (value: unknown): string => (value === null ? 'null' : typeof value);
    const types = [...new Set(values.map(typeOf))];
    factors.push(types.map((type) => ({ type, enum: values.filter((value) => typeOf(value) === type) })));
  }
  return factors;
}

/** The shape of the values that fit both, or `undefined` if there are none. */
function merge(a: Shape, b: Shape): Shape | undefined {
  if (Object.keys(a).length === 0) return b;
  if (Object.keys(b).length === 0) return a;
  if (a.type && b.type && kindOf(a) !== kindOf(b)) return undefined;
  const both = (one: unknown, other: unknown): unknown =>
    one === undefined || other === undefined ? (one ?? other) : { allOf: [one, other] };
  const merged: Shape = { ...b, ...a, description: a.description ?? b.description, format: a.format ?? b.format };
  if (b.type === 'integer') merged.type = b.type;
  if (a.enum && b.enum) merged.enum = shared(a.enum, b.enum);
  if (a.required && b.required) merged.required = [...new Set([...a.required, ...b.required])];
  merged.items = both(a.items, b.items);
  for (const keyword of allBounds) need(!(keyword in b) || merged[keyword] === b[keyword]);

  const names = Object.keys({ ...a.properties, ...b.properties });
  for (const { additionalProperties, properties = {} } of [a, b]) {
    need(additionalProperties !== false || Object.keys(properties).length === names.length);
  }
  const { properties: left } = a;
  const { properties: right } = b;
  if (left && right) {
    merged.properties = Object.fromEntries(names.map((name) => [name, both(own(left, name), own(right, name))]));
  }
  return merged.enum?.length === 0 ? undefined : merged;
}
