import { modernized } from '../../src/json-schema/link.js';
import { isAnnotation, mapChildren, type Schema } from '../schema.js';

/** A copy of a valid schema in which each rule has one spelling, whichever draft of JSON Schema its author used. */
export function normalised(given: Schema | boolean): Schema {
  if (typeof given === 'boolean') return given ? {} : { not: {} };
  const { $schema: _dialect, $id: _id, ...schema } = modernized(given) as Schema;
  if (JSON.stringify(schema.propertyNames) === '{"type":"string"}') delete schema.propertyNames;
  return withLoneReference(mapChildren(schema, normalised));
}

/** Moves a `$ref` that has other rules beside it into `allOf`, so that both it and those rules apply. */
function withLoneReference(schema: Schema): Schema {
  const { $ref, ...beside } = schema;
  if ($ref === undefined || Object.keys(beside).every(isAnnotation)) return schema;
  return { ...beside, allOf: [{ $ref }, ...(beside.allOf ?? [])] };
}
