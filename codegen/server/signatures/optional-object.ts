import { own } from '../../../src/json-schema/json.js';
import type { Schema } from '../../schema.js';
import { alternativesOf, definitionsOf, namesIn, restOf } from '../fit/shapes.js';

/**
 * The schema to publish for an object parameter that may be left out, or `undefined` if `input` already accepts `{}`.
 * It accepts `{}`, and maybe more, but the server checks any non-empty arguments against `input`, so that a misspelt
 * filter is not taken for no filter. Hosts refuse a root that combines schemas, so a union becomes one object.
 */
export function optionalFormOf(input: Schema): Schema | undefined {
  const objects = alternativesOf([input], definitionsOf(input));
  if (objects.some(({ required, minProperties }) => !required && !minProperties)) return undefined;

  const names = namesIn(objects);
  const dependents = names
    .map((name) => [name, companionsOf(name, objects)] as const)
    .filter(([, all]) => all.length > 0);
  const { anyOf, required: _, minProperties: __, ...root } = input;
  return {
    ...root,
    ...(anyOf && { properties: Object.fromEntries(names.map((name) => [name, eitherOf(name, objects)])) }),
    ...(dependents.length > 0 && { dependentRequired: Object.fromEntries(dependents) }),
  };
}

/** What `object` allows under `name`, if anything. */
function schemaIn(object: Schema, name: string): Schema | undefined {
  const schema = own(object.properties ?? {}, name) ?? restOf(object)[0];
  return schema?.not ? undefined : schema;
}

/** The other members that are required wherever `name` is allowed. */
function companionsOf(name: string, objects: readonly Schema[]): string[] {
  const [first = [], ...others] = objects
    .filter((object) => schemaIn(object, name))
    .map(({ required = [] }) => required);
  return first.filter((each) => each !== name && others.every((required) => required.includes(each)));
}

function eitherOf(name: string, objects: readonly Schema[]): Schema {
  const schemas = objects.map((object) => schemaIn(object, name)).filter((schema) => schema !== undefined);
  const [first = { not: {} }, ...others] = new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values();
  return others.length > 0 ? { anyOf: [first, ...others] } : first;
}
