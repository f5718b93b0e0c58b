import { isRecord } from '../json-schema/json.js';
import { toPointer } from '../json-schema/pointer.js';
import type { Check, CheckError } from './table.js';

const typeTests = {
  string: (value: unknown): boolean => typeof value === 'string',
  boolean: (value: unknown): boolean => typeof value === 'boolean',
  null: (value: unknown): boolean => value === null,
  number: Number.isFinite,
  integer: Number.isInteger,
  array: Array.isArray,
  object: isRecord,
};

type TypeName = keyof typeof typeTests;

/** What a value must be: of a type, accepted by a check, anything (`true`), absent (`false`), or as keywords say. */
export type Shape = TypeName | Check | boolean | Keywords;

/** The keywords of JSON Schema that the protocol's schemas use. Each stands with the `type` that it is about. */
export interface Keywords {
  readonly type?: TypeName | readonly TypeName[];
  readonly const?: unknown;
  readonly enum?: readonly unknown[];
  readonly allOf?: readonly Shape[];
  readonly maximum?: number;
  readonly minimum?: number;
  readonly maxItems?: number;
  readonly items?: Shape;
  readonly required?: readonly string[];
  readonly properties?: Readonly<Record<string, Shape>>;
  /** The shape of every member, in an object with no `properties`. */
  readonly additionalProperties?: Shape;
  /** A union that one member decides: its name, and the check for each of its values, `undefined` included. */
  readonly tagged?: readonly [tag: string, ...cases: (readonly [value: unknown, check: Check])[]];
  /** A union with no tag. A value that has an alternative's `sign`, a member of its own, was meant to fit that one. */
  readonly either?: readonly (readonly [check: Check, sign?: string])[];
}

type Faults = readonly CheckError[] | null | undefined;
type Members = Readonly<Record<string, unknown>>;
/** Gives nothing for a value that passes. The rule of `type` runs first, so the others know what they are given. */
type Rule<Value = unknown> = (value: Value) => Faults;

const fault = (keyword: string, detail?: unknown, instancePath = ''): Faults => [{ instancePath, keyword, detail }];

const inside = (key: string | number, faults: readonly CheckError[]): Faults =>
  faults.map((error) => ({ ...error, instancePath: toPointer([key]) + error.instancePath }));

/** Makes the rule of each keyword, in the order that they are tried. */
const keywordRules: { [Name in keyof Keywords]-?: (given: Exclude<Keywords[Name], undefined>) => Rule<never> } = {
  type(type) {
    if (typeof type === 'string') return ruleOf(type);
    return (value) => (type.some((name) => typeTests[name](value)) ? undefined : fault('type', type));
  },
  const: (allowed) => (value) => (value === allowed ? undefined : fault('enum', allowed)),
  enum: (allowed) => (value) => (allowed.includes(value) ? undefined : fault('enum', allowed)),
  allOf: (shapes) => inTurn(shapes.map(ruleOf)),
  maximum: (limit) => (value) => (typeof value === 'number' && value > limit ? fault('maximum', limit) : undefined),
  minimum: (limit) => (value) => (typeof value === 'number' && value < limit ? fault('minimum', limit) : undefined),
  maxItems: (limit) => (items: unknown[]) => (items.length > limit ? fault('maxItems', limit) : undefined),
  items(shape) {
    const rule = ruleOf(shape);
    return (items: unknown[]) => {
      for (let index = 0; index < items.length; index++) {
        const faults = rule(items[index]);
        if (faults) return inside(index, faults);
      }
      return undefined;
    };
  },
  required: (keys) => (object: Members) => {
    for (const key of keys) if (object[key] === undefined) return fault('required', key);
    return undefined;
  },
  properties(shapes) {
    const members = Object.entries(shapes).map(([key, shape]) => ({ key, rule: ruleOf(shape) }));
    return (object: Members) => {
      for (const { key, rule } of members) {
        const member = object[key];
        const faults = member !== undefined && rule(member);
        if (faults) return inside(key, faults);
      }
      return undefined;
    };
  },
  additionalProperties(shape) {
    const rule = ruleOf(shape);
    return (object: Members) => {
      for (const key in object) {
        const faults = rule(object[key]);
        if (faults) return inside(key, faults);
      }
      return undefined;
    };
  },
  tagged([tag, ...cases]) {
    const rules = new Map(cases.map(([value, check]) => [value, ruleOf(check)]));
    return (object: Members) => {
      const rule = rules.get(object[tag]);
      if (rule) return rule(object);
      if (object[tag] === undefined) return fault('required', tag);
      const allowed = [...rules.keys()].filter((value) => value !== undefined);
      return fault('enum', allowed, toPointer([tag]));
    };
  },
  either: (alternatives) => (value: Members | null) => {
    if (alternatives.some(([check]) => check(value))) return undefined;
    const meant = alternatives.find(([, sign]) => sign !== undefined && value?.[sign] !== undefined);
    return (meant ? [meant] : alternatives).flatMap(([check]) => check.errors ?? []);
  },
};

function ruleOf(shape: Shape): Rule {
  if (typeof shape === 'function') return (value) => (shape(value) ? undefined : shape.errors);
  if (typeof shape === 'boolean') return () => (shape ? undefined : fault('forbidden'));
  if (typeof shape === 'string') {
    const test = typeTests[shape];
    return (value) => (test(value) ? undefined : fault('type', shape));
  }
  const used = Object.entries(keywordRules).filter(([keyword]) => keyword in shape);
  return inTurn(used.map(([keyword, make]) => make(shape[keyword as keyof Keywords] as never) as Rule));
}

function inTurn(rules: readonly Rule[]): Rule {
  return (value) => {
    for (const rule of rules) {
      const faults = rule(value);
      if (faults) return faults;
    }
    return undefined;
  };
}

/**
 * For generated code: the check of a shape, built on first use. It gives the verdict and the errors that the same check
 * gives when it is written as code, from a fraction of the text.
 */
export function shapeCheck<Value>(shape: Shape): Check<Value> {
  let rule: Rule | undefined;
  const check = (value: unknown): value is Value => {
    rule ??= ruleOf(shape);
    const faults = rule(value);
    if (faults) check.errors = faults;
    return !faults;
  };
  check.errors = null as readonly CheckError[] | null;
  return check;
}
