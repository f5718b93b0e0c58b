import { isContainer, isRecord, type JsonRecord } from '../json.js';
import { childrenOf, isZod3, type Zod3 } from './zod3.js';

/** One schema of zod 3 or Valibot, as far as it matters to what an output can hold. */
export interface Outline {
  /** Every schema directly within it. */
  readonly children: readonly unknown[];
  /** Matches the keywords of its JSON Schema that its output may violate. */
  readonly breaks?: RegExp | undefined;
  readonly mayBeUndefined?: boolean;
  /** Where its children's schemas are in its JSON Schema, if that is known. */
  readonly layout?: 'same' | 'nullable' | 'union' | 'list' | 'tuple' | undefined;
  /** An object's members, if they are all of its children. */
  readonly members?: JsonRecord | undefined;
  /** What a lazy schema stands for. */
  readonly getter?: (() => unknown) | undefined;
}

export const everyKeyword = /./;
const lengths = /^m(in|ax)Length$/;

/** A schema of any other library has no children, and breaks nothing. */
export function outlineOf(schema: unknown): Outline {
  if (isZod3(schema)) return ofZod3(schema);
  return isValibot(schema) ? ofValibot(schema) : { children: [] };
}

function layoutOf(name: string): Outline['layout'] {
  if (/union|variant/i.test(name)) return 'union';
  if (/null(able|ish)/i.test(name)) return 'nullable';
  if (/array/i.test(name)) return 'list';
  if (/tuple/i.test(name)) return 'tuple';
  return /optional|undefinedable|default|effects|branded|readonly|lazy/i.test(name) ? 'same' : undefined;
}

function ofZod3(schema: Zod3): Outline {
  const { typeName, effect, checks = [], shape, getter } = schema._def;
  const isChanged = typeName === 'ZodCatch' || effect?.type === 'transform';
  const children = childrenOf(schema).filter(({ _def }) => _def.typeName !== 'ZodNever');
  return {
    children,
    breaks: isChanged ? everyKeyword : brokenBy(checks.map(({ kind }) => kind)),
    mayBeUndefined: /Optional|Undefined|Void/.test(typeName),
    layout: layoutOf(typeName),
    members: onlyMembers(shape?.(), children),
    getter,
  };
}

const isValibot = (value: unknown): value is JsonRecord => isContainer(value) && value.kind === 'schema';

function ofValibot(schema: JsonRecord): Outline {
  const { type, entries, pipe = [], getter } = schema as { type: string; pipe?: JsonRecord[] } & JsonRecord;
  const members = isRecord(entries) ? entries : undefined;
  // A pipe starts with a copy of the schema itself.
  const steps = pipe.slice(1);
  const children = [...Object.values({ ...schema, pipe: steps }).flat(), ...Object.values(members ?? {})].filter(
    isValibot,
  );
  return {
    children,
    breaks: 'fallback' in schema ? everyKeyword : brokenBy(steps.map((step) => `${step.type}`)),
    mayBeUndefined: /^(optional|nullish|undefined)/.test(type) && schema.default === undefined,
    layout: layoutOf(type),
    members: onlyMembers(members, children),
    getter: getter as Outline['getter'],
  };
}

/** A length that was checked before trimming or a change of case need not hold after it. */
function brokenBy(steps: readonly string[]): RegExp | undefined {
  return steps.findLastIndex((step) => /^trim|^to_?(lower|upper)/i.test(step)) > 0 ? lengths : undefined;
}

function onlyMembers(members: JsonRecord | undefined, children: readonly unknown[]): JsonRecord | undefined {
  return members && Object.keys(members).length === children.length ? members : undefined;
}
