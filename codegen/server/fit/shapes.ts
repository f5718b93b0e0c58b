/* Questions about the schemas that `TypeReader` writes. */
import { dateSchema } from '../../../src/json-schema/library/standard.js';
import { subschemas } from '../../../src/json-schema/walk.js';
import { type Definitions, refName, type Schema } from '../../schema.js';

export const isDate = (schema: Schema): boolean => schema.$comment === dateSchema.$comment;
export const hasDates = (schema: Schema): boolean => subschemas(schema).some((part) => isDate(part.schema));
export const definitionsOf = (root: Schema): Definitions => (root.$defs ?? {}) as Definitions;
export const prefixOf = (list: Schema): Schema[] => (list.prefixItems ?? []) as Schema[];
export const ofType = (schemas: readonly Schema[], type: string): Schema[] =>
  schemas.filter((schema) => schema.type === type);

/** The values that a schema lists, as a literal type or an enum does. */
export function literalsOf(schema: Schema | undefined): unknown[] {
  const titled = schema?.oneOf as Schema[] | undefined;
  return schema?.enum ?? titled?.flatMap(literalsOf) ?? (schema?.const === undefined ? [] : [schema.const]);
}

const bound = /^((min|max|exclusiveM)\w+|multipleOf|pattern|uniqueItems|propertyNames)$/;

/** The keywords that narrow a schema's type, and look at no member or item by a schema of its own. */
export const boundsOf = (schema: Schema): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => bound.test(keyword)));

/** The distinct forms that a value of any of `schemas` may take, through references and unions. */
export function alternativesOf(schemas: readonly Schema[], definitions: Definitions): Schema[] {
  const flat = schemas.flatMap((schema): Schema[] => {
    const target = definitions[refName(schema) ?? ''];
    const inner = target ? [target] : schema.anyOf;
    if (!inner) return schema.not ? [] : [schema];
    return alternativesOf(inner, definitions).map((each) => ({ ...each, ...boundsOf(schema) }));
  });
  return [...new Map(flat.map((schema) => [JSON.stringify(schema), schema])).values()];
}

interface Tag {
  readonly name: string;
  readonly groups: readonly { readonly literal: unknown; readonly group: readonly Schema[] }[];
}

/** A member that each of `objects` requires to be a literal, and whose every value rules some of them out. */
export function tagOf(objects: readonly Schema[]): Tag | undefined {
  for (const name of objects[0]?.required ?? []) {
    const literals = objects.map(({ properties = {}, required = [] }) =>
      literalsOf(required.includes(name) ? properties[name] : undefined),
    );
    const groups = [...new Set(literals.flat())].map((literal) => ({
      literal,
      group: objects.filter((_, at) => literals[at]?.includes(literal)),
    }));
    if (literals.every(({ length }) => length > 0) && groups.every(({ group }) => group.length < objects.length))
      return { name, groups };
  }
  return undefined;
}

/** The schema of the members that an object does not name, if it keeps any. */
export function restOf({ properties, additionalProperties }: Schema): Schema[] {
  if (typeof additionalProperties === 'object') return [additionalProperties];
  return properties || additionalProperties === false ? [] : [{}];
}

/** The names that any of `objects` declares. */
export const namesIn = (objects: readonly Schema[]): string[] => [
  ...new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties))),
];

/** Whether there is an object with named members in a schema, or a reference that may lead to one. */
export function hasParts(schema: Schema): boolean {
  const { properties, $ref, items, prefixItems = [], anyOf = [], additionalProperties } = schema;
  const inner = [items, additionalProperties, prefixItems, anyOf].flat() as (Schema | false | undefined)[];
  return Boolean(properties ?? $ref) || inner.some((each) => each && hasParts(each));
}
