import { isDeepStrictEqual } from 'node:util';
import {
  type Definitions,
  isAnnotation,
  mapChildren,
  mapValues,
  refName,
  refTo,
  resolve,
  rewrite,
  type Schema,
} from '../schema.js';

const objectKeywords = ['type', 'properties', 'required', 'additionalProperties', 'dependencies'];
const maxAlternatives = 64;

/** Replaces each inline copy of a definition with a reference. Schemas exported from zod have such copies. */
export function withoutCopies(definitions: Definitions): Definitions {
  const names = new Map(
    Object.entries(definitions)
      .filter(([, { properties, anyOf, allOf }]) => properties ?? anyOf ?? allOf)
      .map(([name, definition]) => [JSON.stringify(definition), name]),
  );
  function replace(schema: Schema): Schema {
    const name = names.get(JSON.stringify(schema));
    return name === undefined ? mapChildren(schema, replace) : refTo(name);
  }
  return mapValues(definitions, (definition) => mapChildren(definition, replace));
}

/**
 * The same rules in the form that the core's schema has: an intersection of objects is one object, or a union of
 * them, and a union of constants is an `enum`. That gives closed types, tagged unions, and messages with a `method`.
 */
export function simplified(own: Definitions, shared: Definitions = {}): Definitions {
  const definitions = { ...shared, ...own };

  /** The plain objects that `schema` is a union of, if it is nothing else. */
  function objectsOf(given: Schema): Schema[] | undefined {
    const schema = resolve(given, definitions);
    const { allOf, anyOf, ...rest } = schema;
    const rules = Object.keys(rest).filter((keyword) => !isAnnotation(keyword));
    if (!rules.every((keyword) => objectKeywords.includes(keyword)) || !isOpen(rest)) return undefined;
    if ((rest.type ?? (allOf || anyOf ? 'object' : undefined)) !== 'object') return undefined;

    const options = anyOf?.map(objectsOf);
    if (options?.includes(undefined)) return undefined;
    let objects: Schema[] = [rest];
    for (const factor of [...(allOf ?? []).map(objectsOf), ...(options ? [options.flat() as Schema[]] : [])]) {
      if (!factor || objects.length * factor.length > maxAlternatives) return undefined;
      objects = objects.flatMap((first) => factor.map((second) => bothObjects(first, second)));
    }
    return objects;
  }

  function bothObjects(first: Schema, second: Schema): Schema {
    const members = new Map(Object.entries(first.properties ?? {}));
    for (const [key, member] of Object.entries(second.properties ?? {})) {
      const other = members.get(key);
      members.set(key, other ? bothMembers(other, member) : member);
    }
    const required = [...new Set([...(first.required ?? []), ...(second.required ?? [])])];
    const forbidden = (first.dependencies ?? second.dependencies) && {
      dependencies: { ...first.dependencies, ...second.dependencies },
    };
    return { type: 'object', properties: Object.fromEntries(members), required, ...forbidden };
  }

  function bothMembers(first: Schema, second: Schema): Schema {
    if (refines(second, first)) return second;
    return refines(first, second) ? first : { allOf: [first, second] };
  }

  function refines(narrow: Schema, wide: Schema): boolean {
    const target = resolve(narrow, definitions);
    return Object.entries(wide).every(([keyword, value]) => {
      if (isAnnotation(keyword) || (keyword === 'additionalProperties' && isOpen(wide))) return true;
      if (keyword === 'type' && value === 'object' && (target.allOf || target.anyOf)) return isObject(target);
      return isDeepStrictEqual(value, narrow[keyword] ?? target[keyword]);
    });
  }

  function isObject(given: Schema): boolean {
    const { type, allOf, anyOf } = resolve(given, definitions);
    return type === 'object' || Boolean(allOf?.some(isObject) || anyOf?.every(isObject));
  }

  function simplify(schema: Schema): Schema {
    const { anyOf, ...rest } = schema;
    const isConstant = ({ type, const: value, ...more }: Schema): boolean =>
      type === 'string' && typeof value === 'string' && Object.keys(more).length === 0;
    if (anyOf?.every(isConstant) && Object.keys(rest).every(isAnnotation)) {
      return { ...rest, type: 'string', enum: anyOf.map((option) => option.const) };
    }
    const objects = schema.allOf && objectsOf(schema);
    if (!objects) return schema;
    const notes = Object.fromEntries(Object.entries(schema).filter(([keyword]) => isAnnotation(keyword)));
    return { ...notes, ...(objects.length === 1 ? objects[0] : { anyOf: objects }) };
  }

  return mapValues(own, (definition) => rewrite(definition, simplify));
}

const isOpen = ({ additionalProperties: rest = true }: Schema): boolean =>
  rest === true || (rest !== false && Object.keys(rest).length === 0);

/** The names of `roots` and of every definition that they refer to. */
export function reachableFrom(roots: readonly string[], definitions: Definitions): Set<string> {
  const names = new Set(roots);
  for (const name of names) {
    rewrite(definitions[name] ?? {}, (schema) => {
      names.add(refName(schema) ?? name);
      return schema;
    });
  }
  return names;
}
