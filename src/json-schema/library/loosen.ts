import { isRecord, type JsonRecord } from '../json.js';
import { isAssertion } from '../keywords.js';
import { reachableIn } from '../references.js';
import { subschemas } from '../walk.js';
import type { Description } from './describe.js';
import { survivesUnicode } from './patterns.js';
import { dateSchema } from './standard.js';

/** The formats that are published for zod. With any other, a client that checks formats may refuse valid output. */
const formatsOfZod = /^(date-time|date|uuid|ipv4)$/;

/** Drops or rewrites those keywords of one part of an output schema under which a client could refuse a valid value. */
export function loosen(schema: JsonRecord, { vendor, hasPlainPatterns, countsCodePoints }: Description): void {
  const { format, pattern, patternProperties, minLength, required, properties } = schema;
  // Python's clients cannot compile a named group, or most lookbehinds.
  const isSound = (source: string): boolean =>
    vendor === 'tenon' || (hasPlainPatterns && survivesUnicode(source) && !source.includes('(?<'));
  if (typeof pattern === 'string' && !isSound(pattern)) delete schema.pattern;
  if (isRecord(patternProperties) && !Object.keys(patternProperties).every(isSound)) {
    delete schema.patternProperties;
    delete schema.additionalProperties;
  }
  if (schema.$comment !== dateSchema.$comment && !(vendor === 'zod' && formatsOfZod.test(`${format}`)))
    delete schema.format;
  if (typeof minLength === 'number' && !countsCodePoints) schema.minLength = Math.ceil(minLength / 2);
  // Each validator rounds in its own way: to Ajv, 0.3 is no multiple of 0.1.
  delete schema.multipleOf;

  if (!isRecord(properties)) return;
  if (Array.isArray(required)) {
    schema.required = required.filter((key) => !acceptsAnything(properties[key]));
    if ((schema.required as unknown[]).length === 0) delete schema.required;
  }
  // If an optional member with a name like `toString` is absent, Ajv checks the inherited function in its place.
  for (const key of Object.keys(properties))
    if (key in Object.prototype && !(schema.required as unknown[] | undefined)?.includes(key)) properties[key] = {};
}

/** Whether a schema has no constraints. A member with such a schema may be `undefined`, which JSON leaves out. */
export function acceptsAnything(schema: unknown): boolean {
  if (!isRecord(schema)) return schema === true;
  const isOpenUnion = Array.isArray(schema.anyOf) && schema.anyOf.some(acceptsAnything);
  return Object.keys(schema).every((name) => !isAssertion(name) || (name === 'anyOf' && isOpenUnion));
}

/** An intersection's output merges those of its sides, so no object within a side may refuse the other's members. */
export function openIntersections(root: JsonRecord): void {
  const sides = subschemas(root).flatMap(({ schema: { allOf } }) => (Array.isArray(allOf) && allOf[1] ? allOf : []));
  if (sides.length === 0) return;
  for (const { schema } of reachableIn(root, sides)) {
    if (schema.additionalProperties === false) delete schema.additionalProperties;
    delete schema.propertyNames;
    if (!schema.oneOf || schema.anyOf) continue;
    schema.anyOf = schema.oneOf;
    delete schema.oneOf;
  }
}
