/* What Standard Schema does not tell of a zod schema, read from the definitions that zod keeps for library authors. */
import { isContainer, type JsonRecord } from '../json.js';
import type { LibraryIssue } from './standard.js';

/** A schema of zod 4 or zod/mini, or one of its checks. */
export interface Zod {
  readonly _zod: {
    readonly def: ZodDefinition;
    readonly version?: { readonly minor: number; readonly patch: number };
    /** What a lazy schema stands for. */
    readonly innerType?: Zod;
    check?: (payload: never, unused: never) => unknown;
    run?: (payload: never, parse: never) => unknown;
    /** A hook that writes this schema's JSON Schema, in place of zod's own processor for its type. */
    processJSONSchema?: (writer: ZodWriter, ...rest: unknown[]) => void;
  };
  safeParse?(value: unknown): ZodResult;
}

/** One run of zod's `toJSONSchema`, with the options that it was given. */
export interface ZodWriter {
  readonly processors: Readonly<Record<string, (schema: Zod, writer: ZodWriter, ...rest: unknown[]) => void>>;
  override(written: { zodSchema: Zod; jsonSchema: JsonRecord }): void;
}

export interface ZodDefinition {
  readonly type?: string;
  readonly check?: string;
  readonly checks?: readonly Zod[];
  readonly coerce?: boolean;
  readonly format?: string;
  readonly pattern?: RegExp;
  readonly transform?: unknown;
  readonly defaultValue?: unknown;
  readonly discriminator?: string;
  readonly innerType?: Zod;
  readonly in?: Zod;
  /** What a refinement or a transform of zod 3 wraps. */
  readonly schema?: Zod;
  readonly out?: Zod;
  readonly left?: Zod;
  readonly element?: Zod;
  readonly items?: readonly Zod[];
  readonly rest?: Zod | null;
  readonly options?: readonly Zod[];
  readonly shape?: Readonly<Record<string, Zod>>;
  readonly valueType?: Zod;
}

export type ZodResult = { success: true; data: unknown } | { success: false; error: { issues: LibraryIssue[] } };

export const isZod = (value: unknown): value is Zod => isContainer(value) && '_zod' in value;

/** The schema, and every schema and check within it. */
export function partsOf(root: Zod): Zod[] {
  const found = new Set([root]);
  for (const { _zod } of found) {
    const { def, innerType } = _zod;
    // Reading a default would call the function that makes it.
    const members = Object.keys(def).flatMap((key) => (key === 'defaultValue' ? [] : def[key as 'type']));
    for (const each of [...members, innerType, ...Object.values(def.shape ?? {})]) if (isZod(each)) found.add(each);
  }
  return [...found];
}

/** Whether this part calls a function of the author's, which may return a promise. */
export function runsCode({ _zod: { def } }: Zod): boolean {
  return def.check === 'custom' || def.transform !== undefined || def.type === 'custom' || def.type === 'promise';
}

/** Whether a member of an object of zod 3 or 4 converts a string itself, as `z.coerce.number()` does. */
export function coercesText(object: unknown, key: string): boolean {
  const definitionOf = (schema: unknown): ZodDefinition | undefined =>
    isZod(schema) ? schema._zod.def : (schema as { _def?: ZodDefinition } | undefined)?._def;
  const coreOf = (schema: unknown): unknown => {
    const def = definitionOf(schema);
    const inner = def?.innerType ?? def?.in ?? def?.schema;
    return inner ? coreOf(inner) : schema;
  };
  return definitionOf(coreOf((coreOf(object) as ZodDefinition | undefined)?.shape?.[key]))?.coerce === true;
}
