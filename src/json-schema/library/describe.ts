import { isPromise } from '../../loading/lazy.js';
import { isRecord, type JsonRecord, jsonCopy } from '../json.js';
import { loosenOutlined } from './outlined-output.js';
import { dateSchema, type LibrarySchema, type Side } from './standard.js';
import { isZod, partsOf, type Zod } from './zod.js';
import { loosenOutput } from './zod-output.js';

/** Describes a Standard Schema that cannot describe itself. */
export type Describer = (schema: never, side: Side) => object;

/** A library's schema as JSON Schema, and which of its keywords are known to mean what they do in the library. */
export interface Description {
  readonly json: JsonRecord;
  readonly side: Side;
  /** No pattern had a flag that changes what it matches. */
  readonly hasPlainPatterns: boolean;
  /** Lengths count code points, not the units of a JavaScript string. */
  readonly countsCodePoints: boolean;
  readonly vendor: string | undefined;
}

/** Throws if the schema has no JSON Schema. A `Date` has one in an output, and in an input that converts a string. */
export function describe(schema: LibrarySchema, side: Side, toJsonSchema?: Describer): Description {
  const { vendor, jsonSchema } = schema['~standard'];
  if (!jsonSchema && !toJsonSchema) {
    throw new TypeError(
      'the schema cannot describe itself as JSON Schema. Use zod 4.2+ (not zod/mini), ArkType, ' +
        "or Valibot's toStandardJsonSchema(), or give the server a toJsonSchema option",
    );
  }
  const libraryOptions = optionsFor(vendor, side);
  const json = jsonSchema
    ? jsonSchema[side]({ target: 'draft-2020-12', ...(libraryOptions && { libraryOptions }) })
    : withZodHooks(schema, side, () => toJsonSchema?.(schema as never, side));
  if (!isRecord(json) || isPromise(json)) throw new TypeError('toJsonSchema must return a JSON Schema object');
  // zod-to-json-schema gives an empty schema for zod 4, which would publish a tool with no parameters.
  const isEmpty = Object.keys(json).every((key) => key === '$schema');
  if (isEmpty && !jsonSchema && isZod(schema) && /^(object|union|intersection)$/.test(`${schema._zod.def.type}`))
    throw new TypeError('toJsonSchema described nothing. For zod 4, use z.toJSONSchema with io');
  const { minor = 0, patch = 0 } = (isZod(schema) && schema._zod.version) || {};
  const copy = jsonCopy(json);
  if (side === 'output') loosenOutlined(schema, copy);
  return {
    json: copy,
    side,
    vendor,
    hasPlainPatterns: vendor === 'tenon' || (jsonSchema !== undefined && isZod(schema)),
    countsCodePoints: vendor === 'tenon' || minor > 6 || (minor === 6 && patch >= 7),
  };
}

function optionsFor(vendor: string | undefined, side: Side): JsonRecord | undefined {
  if (vendor === 'zod') return zodOptions(side);
  if (vendor === 'valibot') return valibotOptions(side);
  return vendor === 'arktype' && side === 'output' ? { fallback: { date: () => ({ ...dateSchema }) } } : undefined;
}

interface VariantOption {
  readonly properties?: Record<string, JsonRecord>;
  readonly required?: readonly string[];
}

/** A variant's options may overlap, unless each requires the key and publishes values of its own for it. */
function mayOverlap(options: readonly VariantOption[], key: string): boolean {
  const tags = options.flatMap(({ properties, required }) =>
    required?.includes(key) ? (properties?.[key]?.enum ?? properties?.[key]?.const) : undefined,
  );
  return tags.includes(undefined) || new Set(tags).size < tags.length;
}

interface ValibotStep {
  readonly valibotSchema: { readonly type: string; readonly key: string };
  readonly valibotAction: { readonly kind: string; readonly type: string };
  readonly jsonSchema: JsonRecord & { readonly oneOf?: readonly VariantOption[] };
  readonly errors?: unknown;
}

/** Valibot refuses every action that has no keyword, such as `trim` or `check`. Parsing still applies them. */
function valibotOptions(side: Side): JsonRecord {
  return {
    overrideSchema({ valibotSchema, jsonSchema: { oneOf, ...rest } }: ValibotStep) {
      if (side === 'output' && valibotSchema.type === 'date') return { ...dateSchema };
      return oneOf && mayOverlap(oneOf, valibotSchema.key) && { ...rest, anyOf: oneOf };
    },
    overrideAction({ valibotAction: { kind, type }, jsonSchema, errors }: ValibotStep) {
      const { title, description } = jsonSchema;
      if (side === 'output' && kind === 'transformation' && !/brand|flavor|readonly/.test(type))
        return { title, description };
      // Without its flags, a pattern would refuse what the schema takes.
      return errors && (type === 'regex' ? { ...jsonSchema, pattern: undefined } : jsonSchema);
    },
  };
}

/** Has zod describe a `Date`, but still refuse the other types that JSON Schema cannot represent. */
function zodOptions(side: Side): JsonRecord {
  return {
    unrepresentable: ({ zodSchema }: { zodSchema: Zod }) => (zodSchema._zod.def.type === 'date' ? 'any' : 'throw'),
    override({ zodSchema, jsonSchema }: { zodSchema: Zod; jsonSchema: JsonRecord }): void {
      const { type = '' } = zodSchema._zod.def;
      // Older versions of zod read the function above as "any", so those types are refused here too.
      if (/^(bigint|symbol|undefined|void|nan|custom|function|map|set)$/.test(type) && !jsonSchema.type)
        throw new TypeError(`${type} cannot be represented in JSON Schema`);
      amend(zodSchema, jsonSchema, side);
    },
  };
}

function amend(schema: Zod, json: JsonRecord, side: Side): void {
  const { type, coerce } = schema._zod.def;
  if (type === 'date' && side === 'input' && !coerce && !json.type)
    throw new TypeError('Date cannot arrive as JSON. Use z.coerce.date(), which reads a string');
  if (type === 'date') Object.assign(json, { ...dateSchema, ...json });
  if (side === 'output') loosenOutput(schema, json);
}

/**
 * Applies `amend` to a zod/mini schema too. The user's `toJsonSchema` calls zod and chooses its options, so the changes
 * are made by hooks on the schema, which are there only while `convert` runs.
 */
function withZodHooks(schema: LibrarySchema, side: Side, convert: () => unknown): unknown {
  if (!isZod(schema)) return convert();
  const parts = partsOf(schema).filter(
    (part) => !part._zod.processJSONSchema && (part === schema || part._zod.def.type === 'date'),
  );
  for (const part of parts) {
    const { type = '' } = part._zod.def;
    part._zod.processJSONSchema = (writer, ...rest) => {
      const { override } = writer;
      if (part === schema)
        writer.override = (written) => {
          override(written);
          amend(written.zodSchema, written.jsonSchema, side);
        };
      if (type !== 'date') writer.processors[type]?.(part, writer, ...rest);
    };
  }
  try {
    return convert();
  } finally {
    for (const part of parts) delete part._zod.processJSONSchema;
  }
}
