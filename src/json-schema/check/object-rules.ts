import type { JsonRecord } from '../json.js';
import { nothing, type Part } from '../link.js';
import { kinds } from './kinds.js';
import type { Compiler, Rule, Test } from './rule.js';
import { simpleRule } from './scalar-rules.js';
import { charactersPerStep } from './work.js';

/** Whether an object has a member as JSON would see it: its own, and not `undefined`. */
export const has = (object: JsonRecord, key: string): boolean =>
  object[key] !== undefined && Object.hasOwn(object, key);

export function objectRules(part: Part, compiler: Compiler): (Rule | undefined)[] {
  const { required, dependentRequired, propertyNames } = part;
  const { work } = compiler;
  const { object } = kinds;

  function keysOf(value: JsonRecord): string[] {
    const keys = Object.keys(value);
    work.spendOnKeys(keys.length);
    return keys.filter((key) => value[key] !== undefined);
  }

  function requiring(names: readonly string[], keyword: keyof Part): Test<JsonRecord> {
    // Only a name that every object inherits needs the slower test.
    const mayInherit = names.some((name) => name in Object.prototype);
    return (value, _, report) => {
      work.spend(names.length);
      for (const name of names) {
        const isPresent = mayInherit ? has(value, name) : value[name] !== undefined;
        if (!isPresent && !report?.member(part, keyword, name)) return false;
      }
      return true;
    };
  }

  const dependents = Object.entries(dependentRequired ?? {}).map(([key, names]): Rule => {
    const test = requiring(names, 'dependentRequired');
    return [object, (value: JsonRecord, _, report) => !has(value, key) || test(value, undefined, report)];
  });
  const isName = propertyNames && compiler.testOf(propertyNames);
  return [
    required && [object, requiring(required, 'required')],
    ...dependents,
    simpleRule(part, 'minProperties', object, (value: JsonRecord, limit) => keysOf(value).length >= limit),
    simpleRule(part, 'maxProperties', object, (value: JsonRecord, limit) => keysOf(value).length <= limit),
    isName && [
      object,
      (value: JsonRecord, _, report) =>
        keysOf(value).every((key) => isName(key) || report?.member(part, 'propertyNames', key)),
    ],
    (part.properties ?? part.patternProperties ?? part.additionalProperties) && [object, membersTest(part, compiler)],
  ];
}

/** Goes through the value's members and not the schema's, so that an unused optional one costs nothing. */
function membersTest(part: Part, compiler: Compiler): Test<JsonRecord> {
  const { work } = compiler;
  const compiled = (schema: Part): { schema: Part; test: Test } => ({ schema, test: compiler.testOf(schema) });
  const declared = new Map(Object.entries(part.properties ?? {}).map(([key, schema]) => [key, compiled(schema)]));
  const patterns = Object.entries(part.patternProperties ?? {}).map(([source, schema]) => ({
    pattern: new RegExp(source, 'u'),
    ...compiled(schema),
  }));
  const others = part.additionalProperties && compiled(part.additionalProperties);

  /** Charges for all the keys when the loop ends early, since `for...in` has already listed them. */
  function stop(value: JsonRecord): false {
    work.spendOnKeys(Object.keys(value).length);
    return false;
  }

  return (value, evaluated, report) => {
    let count = 0;
    for (const key in value) {
      count++;
      const member = value[key];
      if (member === undefined) continue;
      let isMatched = false;
      for (const { pattern, schema, test } of patterns) {
        work.spend(1 + Math.floor(key.length / charactersPerStep));
        if (!pattern.test(key)) continue;
        isMatched = true;
        if (!test(member) && !report?.misfit(schema, member, key)) return stop(value);
      }
      const rule = declared.get(key) ?? (isMatched ? undefined : others);
      if (rule && !rule.test(member)) {
        const isUnknown = rule === others && rule.schema === nothing;
        const goesOn = isUnknown
          ? report?.member(part, 'additionalProperties', key)
          : report?.misfit(rule.schema, member, key);
        if (!goesOn) return stop(value);
      }
      if (rule || isMatched) evaluated?.add(key);
    }
    work.spendOnKeys(count);
    return true;
  };
}
