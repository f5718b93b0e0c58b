import { isRecord, type JsonRecord } from '../json.js';
import { keywordOf } from '../keywords.js';
import { anySchema, anything, type Part } from '../link.js';
import { subschemas } from '../walk.js';
import { kinds } from './kinds.js';
import { has } from './object-rules.js';
import type { Compiler, Evaluated, Rule, Test } from './rule.js';
import { includedBy } from './unions.js';
import type { Work } from './work.js';

/** The rules of the keywords that apply other schemas to the same value. */
export function combiningRules(part: Part, compiler: Compiler): (Rule | undefined)[] {
  const { anyOf, oneOf, not, dependentSchemas = {} } = part;
  const { any, object } = kinds;

  /** Compiled on first use, since a reference may lead back to here. */
  function applying(schema: Part): Test {
    let test: Test | undefined;
    return (value, evaluated, report) => {
      test ??= compiler.testOf(schema);
      return test(value, evaluated) || !!report?.misfit(schema, value, undefined, evaluated);
    };
  }

  /** What an alternative evaluated counts only if it fits. */
  function tries(schema: Part, value: unknown, evaluated: Evaluated | undefined): boolean {
    const own = evaluated && new Set<string | number>();
    if (!compiler.testOf(schema)(value, own)) return false;
    if (own) addAll(evaluated, own, compiler.work);
    return true;
  }

  function choosing(options: Part[], isExclusive: boolean): Test {
    return (value, evaluated, report) => {
      const union = compiler.unionOf(options);
      let count = 0;
      for (const option of union.candidatesFor(value)) {
        if (!tries(option, value, evaluated)) continue;
        if (!isExclusive && !evaluated) return true;
        if (++count > 1 && isExclusive) return !!report?.broken(part, 'oneOf', value);
      }
      return count > 0 || !!report?.unmatched(union, value, evaluated);
    };
  }

  function conditional(condition: Part): Test {
    const [ifSo, ifNot] = [applying(part.then ?? anything), applying(part.else ?? anything)];
    return (value, evaluated, report) => (tries(condition, value, evaluated) ? ifSo : ifNot)(value, evaluated, report);
  }

  const dependents = Object.entries(dependentSchemas).map(([key, schema]): Rule => {
    const test = applying(schema);
    return [object, (value: JsonRecord, evaluated, report) => !has(value, key) || test(value, evaluated, report)];
  });
  return [
    ...includedBy(part).map((schema): Rule => [any, applying(schema)]),
    ...dependents,
    anyOf && [any, choosing(anyOf, false)],
    oneOf && [any, choosing(oneOf, true)],
    part.if && [any, conditional(part.if)],
    not && [any, (value, _, report) => !tries(not, value, undefined) || !!report?.broken(part, 'not', value)],
    part === anySchema
      ? [object, (value, _, report) => isWellFormed(value, compiler.work) || !!report?.broken(part, 'ref', value)]
      : undefined,
  ];
}

/** Adds to `test`, which holds the other keywords of `part`, the rule for what they leave unevaluated. */
export function withUnevaluated(test: Test, part: Part, compiler: Compiler): Test {
  const { unevaluatedItems, unevaluatedProperties } = part;
  if (!unevaluatedItems && !unevaluatedProperties) return test;
  return (value, evaluated, report) => {
    const isList = Array.isArray(value);
    const rest = isList ? unevaluatedItems : isRecord(value) && unevaluatedProperties;
    if (!rest) return test(value, evaluated, report);
    const own: Evaluated = new Set();
    if (!test(value, own, report)) return false;
    const fits = compiler.testOf(rest);
    const keys = isList ? [...value.keys()] : Object.keys(value as object);
    compiler.work.spend((isList ? 4 : 16) * keys.length);
    for (const key of keys) {
      const member = (value as JsonRecord)[key];
      if (!own.has(key) && member !== undefined && !fits(member) && !report?.misfit(rest, member, key)) return false;
      evaluated?.add(key);
    }
    return true;
  };
}

export function addAll(evaluated: Evaluated, more: Evaluated, work: Work): void {
  work.spend(2 * more.size);
  for (const key of more) evaluated.add(key);
}

/** What the standard meta-schemas demand, read from the table of keywords. */
function isWellFormed(value: JsonRecord, work: Work): boolean {
  const all = subschemas(value);
  work.spend(10 * all.length);
  return all.every(({ schema }) =>
    Object.entries(schema).every(([name, given]) => {
      work.spend(1 + (Array.isArray(given) ? given.length : 0));
      return keywordOf(name)?.accepts(given) ?? true;
    }),
  );
}
