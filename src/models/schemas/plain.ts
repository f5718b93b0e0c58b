import { canonicalJson, isRecord, type JsonRecord } from '../../json-schema/json.js';
import { keywordOf } from '../../json-schema/keywords.js';
import { follow, fragmentOf, fromPointer } from '../../json-schema/pointer.js';
import { withoutUnusedDefinitions } from '../../json-schema/unused.js';
import { mapChildren, subschemas } from '../../json-schema/walk.js';
import { safeNames } from '../names.js';

export type ObjectSchema = { type: 'object'; [keyword: string]: unknown };

/** A tool's input schema as a model is shown it. */
export interface Form {
  readonly schema: ObjectSchema;
  readonly isStrict: boolean;
  /** Turns arguments that were written for `schema` into those that the tool takes. */
  restore(input: JsonRecord): JsonRecord;
}

/** OpenAI refuses lookarounds, backreferences and Unicode properties. */
export const isPortablePattern = (pattern: unknown): boolean => !/\(\?<?[=!]|\\[1-9kpP]/.test(String(pattern));

/** The formats that OpenAI's strict form takes, and that any model knows by name. */
export const isCommonFormat = (format: unknown): boolean =>
  /^(date-time|time|date|duration|email|hostname|ipv4|ipv6|uuid)$/.test(String(format));

/** A reference to the root, or to a part of it that is no definition. */
const intoRoot = /^#(?=$|\/(?!\$defs\/|definitions\/))/;

const combines = (keyword: string): boolean =>
  keywordOf(keyword)?.role === 'inPlace' || ['$ref', 'enum', 'const', 'dependentRequired'].includes(keyword);

/**
 * The schema without what makes a provider refuse the whole request: a root that combines schemas, an argument whose
 * name Anthropic does not take, and what `tidy` mends. It may admit more than the original, which the server checks.
 */
export function plainForm(original: JsonRecord): Form {
  const tidied = tidy(withoutUnusedDefinitions(original)) as JsonRecord;
  const { properties, required } = argumentsOf(tidied);
  const choices = choicesIn(tidied);
  const needs = choices.map((choice) => new Set(choice));
  for (const name of needs[0] ?? []) if (needs.every((need) => need.has(name))) required.add(name);
  const names = safeNames([...properties.keys(), ...required], /[^\w.-]/g);
  const originalNames = new Map([...names].map(([name, safe]) => [safe, name]));
  const restore: Form['restore'] = (input) =>
    Object.fromEntries(Object.entries(input).map(([key, value]) => [originalNames.get(key) ?? key, value]));

  const isCombined = Object.keys(tidied).some(combines);
  if (!isCombined && [...names].every(([name, safe]) => name === safe)) {
    return { schema: { properties: {}, ...tidied, type: 'object' }, isStrict: false, restore };
  }
  const schema: ObjectSchema = {
    ...Object.fromEntries(Object.entries(tidied).filter(([keyword]) => !combines(keyword))),
    type: 'object',
    properties: Object.fromEntries(
      [...properties].map(([name, each]) => [names.get(name), withName(anyOf(each), name)]),
    ),
    required: [...required].map((name) => names.get(name)),
  };
  const ways = new Set(choices.map((choice) => choice.map((name) => names.get(name) ?? name).join(' and ')));
  if (ways.size > 1) schema.description = `${tidied.description ?? ''} Give ${[...ways].join(', or ')}.`.trim();
  return { schema: keepReferences(schema, tidied), isStrict: false, restore };
}

/** A copy in the 2020-12 dialect, in which every list has a schema as its `items` and every pattern is portable. */
function tidy(schema: JsonRecord | boolean): unknown {
  if (!isRecord(schema)) return schema;
  const { $schema, additionalItems, ...copy } = mapChildren(schema, tidy);
  if (Array.isArray(copy.items)) Object.assign(copy, { prefixItems: copy.items, items: additionalItems ?? {} });
  if (copy.items === false)
    Object.assign(copy, {
      items: {},
      maxItems: Math.min(listOf(copy.prefixItems).length, Number(copy.maxItems ?? Infinity)),
    });
  if ([copy.type].flat().includes('array')) copy.items ??= {};
  if (!isPortablePattern(copy.pattern)) delete copy.pattern;
  return copy;
}

/** The arguments that any part of the root names, each with its distinct schemas, and those that are always needed. */
function argumentsOf(root: JsonRecord): { properties: Map<string, Map<string, unknown>>; required: Set<string> } {
  const properties = new Map<string, Map<string, unknown>>();
  const required = new Set<string>();
  /** Each part, and whether it always applies. It grows while it is read. */
  const parts = new Map<unknown, boolean>([[root, true]]);
  for (const [part, always] of parts) {
    if (!isRecord(part)) continue;
    for (const [name, schema] of Object.entries(part.properties ?? {})) {
      properties.set(name, (properties.get(name) ?? new Map()).set(canonicalJson(schema), schema));
    }
    if (always) for (const name of listOf(part.required)) required.add(String(name));
    const sure = [
      typeof part.$ref === 'string' && follow(root, fromPointer(fragmentOf(part.$ref))),
      ...listOf(part.allOf),
    ];
    const possible = [...listOf(part.anyOf), ...listOf(part.oneOf), part.then, part.else];
    for (const each of sure) if (!parts.has(each)) parts.set(each, always);
    for (const each of possible) if (!parts.has(each)) parts.set(each, false);
  }
  return { properties, required };
}

/** What each branch of the root requires, if each requires something. */
function choicesIn({ anyOf, oneOf }: JsonRecord): string[][] {
  const choices = listOf(oneOf ?? anyOf).map((branch) => listOf(Object(branch).required) as string[]);
  return choices.every((choice) => choice.length > 0) ? choices : [];
}

/** A `$ref` into the root meant the root before it was rewritten, so it is pointed at a copy of that in `$defs`. */
export function keepReferences(schema: ObjectSchema, { $defs, definitions, $id, ...before }: JsonRecord): ObjectSchema {
  const referring = (root: JsonRecord): JsonRecord[] =>
    subschemas(root)
      .map((each) => each.schema)
      .filter(({ $ref }) => intoRoot.test(String($ref)));
  if (referring(schema).length === 0) return schema;
  let name = 'arguments';
  while (name in Object($defs)) name += '_';
  const whole = { ...schema, $defs: { ...Object($defs), [name]: before } };
  for (const each of referring(whole)) each.$ref = String(each.$ref).replace(intoRoot, () => `#/$defs/${name}`);
  return whole;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function anyOf(schemas: ReadonlyMap<string, unknown>): unknown {
  const distinct = [...schemas.values()];
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

/** A name in another script loses its meaning when it is made safe, so the description keeps it. */
function withName(schema: unknown, name: string): unknown {
  if (!/\P{ASCII}/u.test(name) || schema === false) return schema;
  const { description } = Object(schema);
  return { ...Object(schema), description: description ? `${name}: ${description}` : name };
}
