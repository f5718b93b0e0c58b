import { isDeepStrictEqual } from 'node:util';
import { areDisjoint } from '../emit/checks/plan.js';
import {
  type Definitions,
  isAnnotation,
  isRequestsResult,
  mapValues,
  refName,
  resolve,
  rewrite,
  type Schema,
} from '../schema.js';
import { withoutProse } from './correct.js';

/**
 * Rewrites a later revision's definitions in the style of the first modern one, so that a change in upstream's schema
 * tool is not mistaken for a change in the protocol. A tagged union becomes an `anyOf`, inherited members are copied
 * in, and a request's result becomes one object.
 */
export function respelled(definitions: Definitions): Definitions {
  const flat = mapValues(definitions, (definition, name) =>
    isRequestsResult(name, definitions)
      ? asOneObject(flattened(definition, definitions), definitions)
      : flattened(definition, definitions),
  );
  return mapValues(flat, (definition) =>
    rewrite(definition, (schema) => {
      const { oneOf, ...rest } = schema as Schema & { oneOf?: Schema[] };
      const isTagged = oneOf && !rest.anyOf && areDisjoint(oneOf.map((option) => resolve(option, flat)));
      return isTagged ? { ...rest, anyOf: oneOf } : schema;
    }),
  );
}

/** An intersection of plain objects as one object. As with `extends`, a later part may declare a member again. */
function flattened(schema: Schema, definitions: Definitions): Schema {
  const { allOf, ...own } = schema;
  if (!allOf) return schema;
  const parts = [...allOf.map((part) => flattened(resolve(part, definitions), definitions)), own];
  if (!parts.every(isPlainObject) || !parts.some(({ type }) => type === 'object')) return schema;
  const required = [...new Set(parts.flatMap((part) => part.required ?? []))].sort();
  return {
    ...own,
    type: 'object',
    properties: Object.fromEntries(parts.flatMap(({ properties = {} }) => Object.entries(properties))),
    ...(required.length > 0 && { required }),
  };
}

/** A union of plain objects that agree on their shared members, as one object that keeps what each of them requires. */
function asOneObject(schema: Schema, definitions: Definitions): Schema {
  const keyword = schema.oneOf ? 'oneOf' : 'anyOf';
  const { [keyword]: options, ...own } = schema;
  if (!Array.isArray(options) || !Object.keys(own).every(isAnnotation)) return schema;
  // Its `resultType` tells it apart, but only once the errata have been applied.
  if (options.some((option) => refName(option) === 'InputRequiredResult')) return schema;
  const parts = options.map((option) => flattened(resolve(option, definitions), definitions));
  const members = parts.flatMap(({ properties = {} }) => Object.entries(withoutProse(properties)));
  const properties = Object.fromEntries(members);
  const agree = members.every(([name, member]) => isDeepStrictEqual(member, properties[name]));
  if (!agree || !parts.every((part) => part.properties && isPlainObject(part))) return schema;
  const required = Object.keys(properties).filter((name) => parts.every((part) => part.required?.includes(name)));
  const choices = parts.map((part) => ({ required: part.required?.filter((name) => !required.includes(name)) ?? [] }));
  return { ...own, type: 'object', properties, required: required.sort(), [keyword]: choices };
}

function isPlainObject(schema: Schema): boolean {
  const { type = 'object', properties: _, required: _required, additionalProperties = {}, ...rest } = schema;
  const isOpen = additionalProperties !== false && Object.keys(additionalProperties).length === 0;
  return type === 'object' && isOpen && Object.keys(rest).every(isAnnotation);
}
