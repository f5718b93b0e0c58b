import { isRecord, type JsonRecord } from '../json.js';
import { dialectAt, isAssertion } from '../keywords.js';
import { follow, fromPointer } from '../pointer.js';
import { reachableIn, referenceResolver } from '../references.js';
import { subschemas } from '../walk.js';
import type { Description } from './describe.js';
import { loosen, openIntersections } from './loosen.js';
import { portablePattern } from './patterns.js';
import { dateSchema } from './standard.js';

/**
 * A library's description in the form that hosts and model APIs accept. As an output schema it accepts all that the
 * library can produce, whether it is read as 2020-12 or as draft-07. The description's `json` is changed.
 */
export function publishable(description: Description): JsonRecord {
  const { side, vendor } = description;
  escapeReferences(description.json);
  const root = withPlainRoot(description.json);
  if (dialectAt(root.$schema) === 2020) delete root.$schema;
  if (side === 'output') openIntersections(root);
  for (const { schema, parent } of subschemas(root)) {
    // A generated server's maps are published as its generator wrote them.
    const isAsWritten = vendor === 'tenon' && parent && schema.additionalProperties;
    if ([schema.type].flat().includes('object') && !isAsWritten) schema.properties ??= {};
    // Ajv refuses to compile draft-04's keyword, under which some versions of zod leave a schema's name.
    if (typeof schema.id === 'string') delete schema.id;
    if (side === 'output') loosen(schema, description);
    mendTuple(schema, side);
    if (schema.$comment === dateSchema.$comment) delete schema.$comment;
    mendPatterns(schema);
  }
  return root;
}

/** zod puts a schema's name into a `$ref` unescaped, which is not a valid URI if the name has a space or a `%`. */
function escapeReferences(root: JsonRecord): void {
  for (const { schema } of subschemas(root)) {
    const pointer = typeof schema.$ref === 'string' && schema.$ref.startsWith('#/') && schema.$ref.slice(1);
    if (pointer && follow(root, fromPointer(pointer))) schema.$ref = `#${encodeURI(pointer).replaceAll('#', '%23')}`;
  }
}

/** Inlines a root that is only a `$ref`, as a named schema's is, and adds `type: 'object'` where that always holds. */
function withPlainRoot(given: JsonRecord): JsonRecord {
  const resolve = referenceResolver(given);
  const { $ref, ...beside } = given;
  const target = typeof $ref === 'string' && resolve($ref);
  const isLone = !Object.keys(beside).some(isAssertion);
  if (isRecord(target) && target !== given && isLone && !target.$id) {
    const root = { ...structuredClone(target), ...beside };
    return withType(withoutUnused(root));
  }
  return withType(given);
}

const withType = (root: JsonRecord): JsonRecord =>
  root.type === undefined && isAlwaysObject(root) ? { type: 'object', ...root } : root;

function withoutUnused(root: JsonRecord): JsonRecord {
  const used = new Set(reachableIn(root).map(({ schema }) => schema));
  for (const keyword of ['$defs', 'definitions']) {
    const kept = Object.entries(Object(root[keyword])).filter(([, each]) => !isRecord(each) || used.has(each));
    if (kept.length > 0) root[keyword] = Object.fromEntries(kept);
    else delete root[keyword];
  }
  return root;
}

/** Whether every value that `root` accepts is an object. */
export function isAlwaysObject(root: JsonRecord): boolean {
  const resolve = referenceResolver(root);
  const known = new Map<unknown, boolean>();
  function test(schema: unknown): boolean {
    if (!isRecord(schema) || known.has(schema)) return known.get(schema) ?? false;
    known.set(schema, false);
    const { type, $ref, allOf, anyOf, oneOf } = schema;
    const verdict =
      `${type}` === 'object' ||
      (typeof $ref === 'string' && test(resolve($ref))) ||
      (Array.isArray(allOf) && allOf.some(test)) ||
      [anyOf, oneOf].some((options) => Array.isArray(options) && options.every(test));
    known.set(schema, verdict);
    return verdict;
  }
  return test(root);
}

/** Draft-07 ignores `prefixItems`, and would apply `items` to every item. It also ignores `unevaluatedItems`. */
function mendTuple(schema: JsonRecord, side: Description['side']): void {
  if (!Array.isArray(schema.prefixItems) || schema.items === undefined) return;
  if (schema.items === false) schema.maxItems ??= schema.prefixItems.length;
  if (side === 'output') {
    if (schema.items) schema.unevaluatedItems = schema.items;
    delete schema.items;
  } else {
    // Some hosts refuse an input's list that has no `items`.
    schema.items ||= {};
  }
}

/** Fixes or drops patterns, since one that a client cannot compile makes it refuse the whole list of tools. */
function mendPatterns(schema: JsonRecord): void {
  if (typeof schema.pattern === 'string') {
    schema.pattern = portablePattern(schema.pattern);
    if (schema.pattern === undefined) delete schema.pattern;
  }
  if (!isRecord(schema.patternProperties)) return;
  const entries = Object.entries(schema.patternProperties).map(([source, each]) => [portablePattern(source), each]);
  if (entries.some(([source]) => source === undefined)) delete schema.additionalProperties;
  schema.patternProperties = Object.fromEntries(entries.filter(([source]) => source !== undefined));
}
