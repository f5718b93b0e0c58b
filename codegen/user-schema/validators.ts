import type { CompileOptions } from '../../src/json-schema/check/compile.js';
import type { Leniency } from '../../src/json-schema/check/widen.js';
import { keywordOf } from '../../src/json-schema/keywords.js';
import { mapChildren, subschemas } from '../../src/json-schema/walk.js';
import { checkName, createCompiler } from '../emit/checks/compile.js';
import { planChecks } from '../emit/checks/plan.js';
import type { Schema } from '../schema.js';
import { type CleanSchema, sanitizeSchema } from './sanitize.js';
import { escapeInvisible, valueSource } from './text.js';

/** A precompiled check has no limit on its work and nests once for each member, so only a small schema gets one. */
const mostPrecompiledParts = 200;
/** A precompiled check also caches nothing, and these keywords need that to be checked correctly in linear time. */
const needMemory = ['$ref', 'unevaluatedItems', 'unevaluatedProperties', 'uniqueItems'];

/**
 * The source, on one line, of an expression of type `Check`. Its module needs `supportOf` above it, and nothing else.
 * The protocol's compiler precompiles the verdict where it can. The embedded checker does the rest, and lists issues.
 */
export function emitValidator(
  given: unknown,
  { patterns = false, open, ...options }: CompileOptions & Leniency,
): string {
  const schema = withoutAnnotations(sanitizeSchema(given, { patterns, open }));
  const parts = subschemas(schema).map((found) => found.schema);
  const isPlain = parts.length <= mostPrecompiledParts && !parts.some((part) => needMemory.some((key) => key in part));
  const sources = [valueSource(schema), valueSource(options)];
  if (isPlain) sources.push(verdictOf(options.exactIntegers ? withExactIntegers(schema) : schema));
  return `/* @__PURE__ */ precompiled.check(() => [${sources.join(', ')}])`;
}

function verdictOf(schema: Schema): string {
  // One compiler for each schema, so that the names in one check do not depend on the others.
  const compiler = createCompiler();
  const plans = planChecks({ Root: schema }, { checkedAs: {}, checkedWhenRead: [] }, () => {});
  const statements = [...plans].map(
    ([name, plan]) =>
      `const ${checkName(name)} = ${'source' in plan ? plan.source : compiler.verdict(name, plan.schema)};`,
  );
  return escapeInvisible(
    `({ keywordChecks, fail, failInside }) => {${statements.join('')}return ${checkName('Root')};}`,
  );
}

function withoutAnnotations(schema: CleanSchema): CleanSchema {
  const copy = mapChildren(schema, (child) => (typeof child === 'object' ? withoutAnnotations(child) : child));
  return Object.fromEntries(Object.entries(copy).filter(([name]) => keywordOf(name)?.role !== 'annotation'));
}

function withExactIntegers(schema: Schema): Schema {
  const copy = mapChildren(schema, (child) => (typeof child === 'object' ? withExactIntegers(child) : child));
  const types = [schema.type].flat();
  if (!types.includes('integer') || types.includes('number')) return copy;
  const { minimum = -Infinity, maximum = Infinity } = copy as { minimum?: number; maximum?: number };
  const most = Number.MAX_SAFE_INTEGER;
  return { ...copy, minimum: Math.max(minimum, -most), maximum: Math.min(maximum, most) };
}
