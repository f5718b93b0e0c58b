import { isRecord } from '../json-schema/json.js';
import { toPointer } from '../json-schema/pointer.js';
import type { Check, CheckError } from './table.js';

// These are wrapped in arrows, since reading `Number.isFinite` directly would stop bundlers from dropping the table.
const typeTests = {
  string: (value: unknown): boolean => typeof value === 'string',
  boolean: (value: unknown): boolean => typeof value === 'boolean',
  null: (value: unknown): boolean => value === null,
  number: (value: unknown): boolean => Number.isFinite(value),
  integer: (value: unknown): boolean => Number.isInteger(value),
  array: (value: unknown): boolean => Array.isArray(value),
  object: isRecord,
};

type TypeName = keyof typeof typeTests;

/** What a value must be: of a type, accepted by a check, anything (`true`), absent (`false`), an object, or a form. */
export type Shape = TypeName | Check | boolean | Members | Form;

/** An object with these members, and any others. A name that ends in `!` is that of a required one. */
interface Members {
  readonly [name: string]: Shape;
}

/** The name of one of the `forms`, and its arguments. */
type Form = readonly [form: keyof typeof forms, ...args: unknown[]];

type Faults = readonly CheckError[] | null | undefined;
/** Gives nothing for a value that passes. */
type Rule = (value: unknown) => Faults;

const fault = (keyword: string, detail?: unknown, instancePath = ''): Faults => [{ instancePath, keyword, detail }];

const inside = (key: string | number, faults: readonly CheckError[]): Faults =>
  faults.map((error) => ({ ...error, instancePath: toPointer([key]) + error.instancePath }));

const holds =
  (keyword: string, detail: unknown, test: (value: unknown) => boolean): Rule =>
  (value) =>
    test(value) ? undefined : fault(keyword, detail);

/** Most are named after the keyword of JSON Schema that they check. */
const forms = {
  type: (...types: TypeName[]): Rule => holds('type', types, (value) => types.some((type) => typeTests[type](value))),
  const: (allowed: unknown): Rule => holds('enum', allowed, (value) => value === allowed),
  enum: (...allowed: unknown[]): Rule => holds('enum', allowed, (value) => allowed.includes(value)),
  maximum: (most: number): Rule => holds('maximum', most, (value) => typeof value !== 'number' || value <= most),
  minimum: (least: number): Rule => holds('minimum', least, (value) => typeof value !== 'number' || value >= least),
  maxItems: (most: number): Rule => holds('maxItems', most, (value) => !Array.isArray(value) || value.length <= most),

  allOf(...shapes: Shape[]): Rule {
    const rules = shapes.map(ruleOf);
    return (value) => {
      for (const rule of rules) {
        const faults = rule(value);
        if (faults) return faults;
      }
      return undefined;
    };
  },

  listOf(item: Shape): Rule {
    const rule = ruleOf(item);
    return (value) => {
      if (!Array.isArray(value)) return fault('type', 'array');
      for (let index = 0; index < value.length; index++) {
        const faults = rule(value[index]);
        if (faults) return inside(index, faults);
      }
      return undefined;
    };
  },

  mapOf(member: Shape): Rule {
    const rule = ruleOf(member);
    return (value) => {
      if (!isRecord(value)) return fault('type', 'object');
      for (const key in value) {
        const faults = rule(value[key]);
        if (faults) return inside(key, faults);
      }
      return undefined;
    };
  },

  /** A union that the member `tag` decides. A case for `undefined` is that of its absence. */
  tagged(tag: string, ...cases: [value: unknown, shape: Shape][]): Rule {
    const rules = new Map(cases.map(([value, shape]) => [value, ruleOf(shape)]));
    const allowed = [...rules.keys()].filter((value) => value !== undefined);
    return (value) => {
      if (!isRecord(value)) return fault('type', 'object');
      const rule = rules.get(value[tag]);
      if (rule) return rule(value);
      return value[tag] === undefined ? fault('required', tag) : fault('enum', allowed, toPointer([tag]));
    };
  },

  /** A union with no tag. If none fits, it reports the faults of the alternative whose `sign` member the value has. */
  either(...alternatives: [shape: Shape, sign?: string][]): Rule {
    const rules = alternatives.map(([shape]) => ruleOf(shape));
    return (value) => {
      const found: (readonly CheckError[])[] = [];
      for (const rule of rules) {
        const faults = rule(value);
        if (!faults) return undefined;
        found.push(faults);
      }
      const meant = alternatives.findIndex(([, sign]) => sign !== undefined && Object(value)[sign] !== undefined);
      return found[meant] ?? found.flat();
    };
  },
};

function membersRule(shapes: Members): Rule {
  const members = Object.entries(shapes).map(([name, shape]) => {
    const key = name.replace(/!$/, '');
    return { key, isRequired: key !== name, rule: ruleOf(shape) };
  });
  const required = members.filter(({ isRequired }) => isRequired);
  return (value) => {
    if (!isRecord(value)) return fault('type', 'object');
    for (const { key } of required) if (value[key] === undefined) return fault('required', key);
    for (const { key, rule } of members) {
      const member = value[key];
      const faults = member !== undefined && rule(member);
      if (faults) return inside(key, faults);
    }
    return undefined;
  };
}

function ruleOf(shape: Shape): Rule {
  if (typeof shape === 'function') return (value) => (shape(value) ? undefined : shape.errors);
  if (typeof shape === 'boolean') return holds('forbidden', undefined, () => shape);
  if (typeof shape === 'string') return holds('type', shape, typeTests[shape]);
  if (!Array.isArray(shape)) return membersRule(shape as Members);
  const [form, ...args] = shape as Form;
  return (forms[form] as (...args: unknown[]) => Rule)(...args);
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
