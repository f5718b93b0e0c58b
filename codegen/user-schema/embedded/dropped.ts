import { compileSchema } from '../../../src/json-schema/check/compile.js';
import { isContainer, type JsonRecord, own } from '../../../src/json-schema/json.js';
import { fromPointer } from '../../../src/json-schema/pointer.js';
import { mostIssues } from '../../../src/json-schema/validator.js';
import { subschemas } from '../../../src/json-schema/walk.js';
import type { Schema } from '../../schema.js';
import {
  alternativesOf,
  definitionsOf,
  isDate,
  literalsOf,
  ofType,
  prefixOf,
  restOf,
} from '../../server/fit/shapes.js';
import { type Fault, notADate, toDate } from './dates.js';

type Finder = (given: unknown, fitted: unknown, faults: Fault[]) => void;

/**
 * Makes a function that finds mistakes which a union hides. If a member does not fit the alternative that declares it,
 * the arguments can still be valid under another that ignores it, and fitting then drops the member silently. A `null`
 * counts as a member left out. Gives `undefined` if `root` has no union.
 */
export function droppedFaultFinder(root: Schema): Finder | undefined {
  if (!subschemas(root).some(({ schema }) => schema.anyOf)) return undefined;
  const $defs = definitionsOf(root);
  const compile = (schema: Schema) => compileSchema({ ...schema, $defs }, { exactIntegers: true });
  const checkOf = remembered(compile);
  const formsOf = remembered((schema) => alternativesOf([schema], $defs));
  const fits = (schema: Schema, value: unknown): boolean => checkOf(schema)(value).length === 0;

  /** What a list or an object declares for a part that it does not name. */
  function unnamedIn(holder: Schema, key: string): Schema[] {
    if (holder.type === 'array') return [prefixOf(holder)[Number(key)] ?? holder.items ?? []].flat();
    const { properties = {}, propertyNames } = holder;
    return own(properties, key) || (propertyNames && !fits(propertyNames as Schema, key)) ? [] : restOf(holder);
  }

  /** @param fitted Is `undefined` inside a dropped member, where only the dates are still to be checked. */
  function visit(schemas: Schema[], given: unknown, fitted: unknown, path: string[], faults: Fault[]): void {
    const forms = [...new Set(schemas.flatMap(formsOf))];
    if (given === fitted || forms.length === 0 || forms.some(({ type }) => type === undefined)) return;
    if (typeof given === 'string') {
      const isText = !forms.some(isDate) || forms.some((form) => !isDate(form) && fits(form, given));
      if (!isText && Number.isNaN(toDate(given).getTime())) faults.push({ path, message: notADate });
    }
    if (!isContainer(given)) return;

    const kept = fitted as JsonRecord | undefined;
    const holders = ofType(forms, Array.isArray(given) ? 'array' : 'object').filter(
      (holder) => !isRuledOut(holder, kept ?? given, given),
    );
    for (const [key, item] of Object.entries(given)) {
      const copy = kept && own(kept, key);
      if (faults.length >= mostIssues) return;
      if (item === null || item === undefined || (copy !== undefined && !isContainer(item))) continue;
      const named = holders.flatMap((holder) => namedIn(holder, key));
      const isDropped = kept !== undefined && copy === undefined;
      // An index signature that takes anything must not excuse a member that another alternative names.
      const declared =
        isDropped && named.length > 0 ? named : [...named, ...holders.flatMap((it) => unnamedIn(it, key))];
      if (isDropped && declared.length > 0 && !declared.some((schema) => fits(schema, item))) {
        const issues = compile({ anyOf: declared })(item);
        faults.push(...issues.map((it) => ({ path: [...path, key, ...fromPointer(it.path)], message: it.message })));
      } else visit(declared, item, copy, [...path, key], faults);
    }
  }

  return (given, fitted, faults) => visit([root], given, fitted, [], faults);
}

/** What an object declares for a member by name. `never` declares nothing. */
function namedIn({ properties = {} }: Schema, key: string): Schema[] {
  const schema = own(properties, key);
  return schema && !schema.not ? [schema] : [];
}

/** Whether a missing member, or a literal one such as `kind`, says that the value is of another alternative. */
function isRuledOut({ properties = {}, required = [] }: Schema, value: JsonRecord, given: JsonRecord): boolean {
  if (required.some((name) => own(given, name) === undefined)) return true;
  return Object.entries(properties).some(([name, schema]) => {
    const [literals, member] = [literalsOf(schema), own(value, name)];
    return member !== undefined && literals.length > 0 && !literals.includes(member);
  });
}

function remembered<Result>(work: (schema: Schema) => Result): (schema: Schema) => Result {
  const results = new WeakMap<Schema, Result>();
  return (schema) => results.get(schema) ?? (results.set(schema, work(schema)).get(schema) as Result);
}
