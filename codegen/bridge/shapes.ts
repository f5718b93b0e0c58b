import { own } from '../../src/protocol/json.js';
import { type Definitions, propertiesOf, refName, refTo, resolve, type Schema } from '../schema.js';

/** A schema, with the name that the overlay knows it by: `Tool`, or `Tool.inputSchema` if it has none of its own. */
export interface Placed {
  readonly schema: Schema;
  readonly place: string;
}

/** What a value may be besides `null`, looking through references, unions and lists. */
export function alternativesOf(given: readonly Placed[], definitions: Definitions): Placed[] {
  const found: Placed[] = [];
  const seen = new Set<Schema>();
  function visit({ schema, place }: Placed): void {
    if (seen.has(schema)) return;
    seen.add(schema);
    const name = refName(schema);
    const parts = schema.items ? [schema.items] : schema.properties ? undefined : schema.anyOf;
    if (name !== undefined) visit({ schema: definitions[name] ?? {}, place: name });
    else if (parts) for (const part of parts) visit({ schema: part, place });
    else if (schema.type !== 'null') found.push({ schema, place });
  }
  given.forEach(visit);
  return found;
}

/** Each member that any of the alternatives has, with its schema in each that has it. */
export function membersOf(alternatives: readonly Placed[], definitions: Definitions): Map<string, Placed[]> {
  const members = new Map<string, Placed[]>();
  for (const { schema, place } of alternatives) {
    for (const [name, member] of Object.entries(propertiesOf(schema, definitions))) {
      members.set(name, [...(members.get(name) ?? []), { schema: member, place: `${place}.${name}` }]);
    }
  }
  return members;
}

/** Like `membersOf`, for the alternatives of the definition called `name`. */
export function membersOfType(name: string, definitions: Definitions): Map<string, Placed[]> {
  return membersOf(alternativesOf([{ schema: refTo(name), place: name }], definitions), definitions);
}

/** The members that an object requires, through references and intersections. */
export function requiredOf(schema: Schema, definitions: Definitions): string[] {
  const { required = [], allOf = [] } = resolve(schema, definitions);
  return [...required, ...allOf.flatMap((part) => requiredOf(part, definitions))];
}

/** The schema that an object declares at a path of members. */
export function memberAt(schema: Schema, path: readonly string[], definitions: Definitions): Schema | undefined {
  return path.reduce<Schema | undefined>(
    (holder, name) => holder && own(propertiesOf(holder, definitions), name),
    schema,
  );
}

/** The values that a schema lists, if it does. */
export const valuesOf = (schema: Schema): unknown[] | undefined => ('const' in schema ? [schema.const] : schema.enum);

export const jsonTypeOf = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;

/** The JSON types that a schema admits; `undefined` for all. */
export function jsonTypesOf(given: Schema, definitions: Definitions): string[] | undefined {
  const schema = resolve(given, definitions);
  if (schema.type) return [schema.type].flat();
  if (schema.allOf) return schema.allOf.map((part) => jsonTypesOf(part, definitions)).find(Boolean);
  const options = schema.anyOf?.map((option) => jsonTypesOf(option, definitions));
  const types = options?.includes(undefined) ? undefined : (options?.flat() ?? valuesOf(schema)?.map(jsonTypeOf));
  return types && [...new Set(types as string[])];
}

/** Whether every value of `type` is of one of `types`. */
export const admits = (types: readonly string[], type: string): boolean =>
  types.includes(type) || (type === 'integer' && types.includes('number'));
