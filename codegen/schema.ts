import { keywordOf } from '../src/json-schema/keywords.js';
import { fromPointer } from '../src/json-schema/pointer.js';
import { eachChild, mapChildren as mapSubschemas } from '../src/json-schema/walk.js';

/** A JSON Schema, with the keywords that the generator reads spelled out. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  /** `{ name: false }` forbids a member without adding it to the type. */
  dependencies?: Record<string, false>;
  items?: Schema;
  anyOf?: Schema[];
  allOf?: Schema[];
  description?: string;
  [keyword: string]: unknown;
}

/** Named schemas, which refer to each other as `#/$defs/<name>`. */
export type Definitions = Record<string, Schema>;

export const refTo = (name: string): Schema => ({ $ref: `#/$defs/${name}` });

/** The name that `schema` refers to, if it is a reference. */
export const refName = (schema: Schema | undefined): string | undefined => schema?.$ref?.split('/').at(-1);

export const isIdentifier = (name: string): boolean => /^[A-Za-z][A-Za-z0-9_]*$/.test(name);

/** Whether a keyword is ignored in validation. That includes `format`, whose usual checks can overflow the stack. */
export const isAnnotation = (keyword: string): boolean =>
  keywordOf(keyword)?.role === 'annotation' || keyword.startsWith('x-');

/** Whether a definition is the result of one request, as `CallToolResult` is of `CallToolRequest`. */
export const isRequestsResult = (name: string, definitions: Definitions): boolean =>
  name.endsWith('Result') && Object.hasOwn(definitions, name.replace(/Result$/, 'Request'));

/** Follows references until it reaches a schema that is not one. */
export function resolve(schema: Schema, definitions: Definitions): Schema {
  const name = refName(schema);
  return name === undefined ? schema : resolve(definitions[name] ?? {}, definitions);
}

/** The members that an object schema declares, through references and intersections. */
export function propertiesOf(schema: Schema | undefined, definitions: Definitions): Record<string, Schema> {
  const { properties, allOf = [] } = resolve(schema ?? {}, definitions);
  return Object.assign({}, ...allOf.map((part) => propertiesOf(part, definitions)), properties);
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/**
 * A copy of `schema` with `change` applied to each schema directly inside it. Booleans in `additionalProperties`,
 * `unevaluatedProperties` and `dependencies` are left as they are.
 */
export function mapChildren(schema: Schema, change: (child: Schema) => Schema): Schema {
  return mapSubschemas(schema, (child, [keyword]) => {
    const isFlag = typeof child === 'boolean' && /^((additional|unevaluated)Properties|dependencies)$/.test(keyword);
    return isFlag || keywordOf(keyword)?.role === 'location' ? child : change(child as Schema);
  });
}

/** A copy of `schema` with `change` applied to every schema in it, innermost first. */
export function rewrite(schema: Schema, change: (schema: Schema) => Schema): Schema {
  return change(mapChildren(schema, (child) => rewrite(child, change)));
}

/** The object that holds the place `pointer` names, such as `/Tool/properties/name`, and the last key. */
export function locate(root: object, pointer: string): { holder: Record<string, unknown>; key: string } | undefined {
  const keys = fromPointer(pointer);
  const key = keys.pop();
  let holder: unknown = root;
  for (const step of keys) holder = (holder as Record<string, unknown> | undefined)?.[step];
  if (key === undefined || typeof holder !== 'object' || holder === null) return undefined;
  return { holder: holder as Record<string, unknown>, key };
}

/** A definition that reaches itself with no member or item between, so that checking a value would never end. */
export function findLoop(definitions: Definitions): string | undefined {
  const states = new Map<string, 'open' | 'done'>();
  function firstAmong(names: readonly string[]): string | undefined {
    for (const name of names) {
      if (states.get(name) === 'open') return name;
      if (states.has(name)) continue;
      states.set(name, 'open');
      const loop = firstAmong(namesAppliedBy(definitions[name] ?? {}));
      if (loop !== undefined) return loop;
      states.set(name, 'done');
    }
    return undefined;
  }
  return firstAmong(Object.keys(definitions));
}

/** The definitions that apply to the same value as `schema` does. */
function namesAppliedBy(schema: Schema): string[] {
  const names = [refName(schema) ?? []].flat();
  eachChild(schema, (child, [keyword]) => {
    if (keywordOf(keyword)?.role === 'inPlace') names.push(...namesAppliedBy(child as Schema));
  });
  return names;
}
