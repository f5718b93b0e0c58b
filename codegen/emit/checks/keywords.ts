import type { keywordChecks } from '../../../src/protocol/keyword-checks.js';
import type { Definitions, Schema } from '../../schema.js';

/** A call of one of the runtime's `keywordChecks`. Each argument is JSON, or a schema whose check is passed. */
export type KeywordCall = readonly [
  name: keyof typeof keywordChecks,
  ...args: ({ readonly json: unknown } | { readonly schema: Schema })[],
];

const simple = [
  ...['exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'minLength', 'maxLength', 'pattern'],
  ...['minProperties', 'maxProperties'],
] as (keyof typeof keywordChecks)[];
/** Ajv lists up to this many known members inline, and needs its own runtime for more. */
const maxInlineMembers = 8;

const json = (value: unknown): { json: unknown } => ({ json: value });
const sub = (schema: unknown): { schema: Schema } => ({ schema: schema === false ? { not: {} } : asSchema(schema) });
const asSchema = (schema: unknown): Schema => (typeof schema === 'object' ? (schema as Schema) : {});
/** Ajv's code treats these keys as present on every object: inherited names, and an empty name in `required`. */
const isMisread = (key: string): boolean => key in Object.prototype || key === '';
const isComposite = (value: unknown): boolean => typeof value === 'object' && value !== null;

/** Splits a schema into what is compiled inline, and the calls that check the rest. */
export function splitKeywords(schema: Schema): { inline: Schema; calls: KeywordCall[] } {
  const inline = { ...schema };
  const calls: KeywordCall[] = [];
  function take<Value>(keyword: string): Value | undefined {
    const value = inline[keyword];
    delete inline[keyword];
    return value as Value | undefined;
  }

  for (const keyword of simple) if (keyword in inline) calls.push([keyword, json(take(keyword))]);
  if (take('uniqueItems')) calls.push(['uniqueItems']);
  if (isComposite(inline.const)) calls.push(['enum', json(JSON.stringify([take('const')]))]);
  if (inline.enum?.some(isComposite)) calls.push(['enum', json(JSON.stringify(take('enum')))]);
  if (inline.not) calls.push(['not', sub(take('not'))]);

  const [test, then, otherwise] = ['if', 'then', 'else'].map(take);
  if (test) calls.push(['conditional', sub(test), sub(then), sub(otherwise)]);

  const first = take<Schema[]>('prefixItems');
  if (first) calls.push(['tuple', sub(take('items')), ...first.map(sub)]);
  const [item, least = 1, most = null] = ['contains', 'minContains', 'maxContains'].map(take);
  if (item) calls.push(['contains', sub(item), json(least), json(most)]);

  if (inline.propertyNames) calls.push(['propertyNames', sub(take('propertyNames'))]);
  for (const [key, required] of Object.entries(take<Record<string, string[]>>('dependentRequired') ?? {})) {
    calls.push(['dependent', json(key), sub({ type: 'object', required })]);
  }
  for (const [key, dependent] of Object.entries(take<Definitions>('dependentSchemas') ?? {})) {
    calls.push(['dependent', json(key), sub(dependent)]);
  }

  const members = new Map(Object.entries(inline.properties ?? {}));
  const names = [...members.keys()];
  const patterns = take<Definitions>('patternProperties') ?? {};
  const sources = Object.keys(patterns);
  for (const source of sources) calls.push(['matchingMembers', json(source), sub(patterns[source])]);
  const misread = [...new Set([...names, ...(inline.required ?? [])])].filter(isMisread);
  for (const key of misread) {
    calls.push(['ownMember', json(key), json(inline.required?.includes(key) ?? false), sub(members.get(key))]);
  }
  if (misread.length > 0) {
    inline.properties = Object.fromEntries([...members].filter(([key]) => !isMisread(key)));
    inline.required = inline.required?.filter((key) => !isMisread(key)) ?? [];
  }
  // `planChecks` later adds the members that `dependencies` forbids to `properties`, so they count as well.
  const known = names.length + Object.keys(inline.dependencies ?? {}).length;
  if (sources.length + misread.length > 0 || known > maxInlineMembers) {
    const others = sub(take('additionalProperties'));
    if (Object.keys(others.schema).length > 0) calls.push(['otherMembers', json(names), json(sources), others]);
  }
  return { inline, calls };
}
