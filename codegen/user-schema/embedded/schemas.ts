/* The code that is bundled into each generated server. */
import { type JsonRecord, jsonCopy } from '../../../src/json-schema/json.js';
import type { Side } from '../../../src/json-schema/library/standard.js';
import { fromPointer } from '../../../src/json-schema/pointer.js';
import type { SchemaCheck } from '../../../src/json-schema/validator.js';
import { type Fault, findInvalidDates } from './dates.js';
import { droppedFaultFinder } from './dropped.js';

export { check } from './checks.js';
export { toDate } from './dates.js';

/**
 * Makes a Standard Schema of a JSON Schema, its check and its fit. Output is checked as it will travel.
 * @param exact What the check and the fit were made from, if `json` admits more.
 */
export function standardSchema(
  side: Side,
  json: JsonRecord,
  check: SchemaCheck,
  fitted: (value: unknown) => unknown,
  readsDates = false,
  exact = json,
): object {
  const findDropped = side === 'input' ? droppedFaultFinder(exact) : undefined;
  function validate(given: unknown): { value: unknown } | { issues: Fault[] } {
    const value = side === 'input' ? given : jsonCopy([fitted(given)])[0];
    const issues = check(value);
    if (issues.length > 0) return { issues: issues.map(({ path, message }) => ({ path: fromPointer(path), message })) };
    const result = side === 'input' ? fitted(value) : value;
    const faults = readsDates ? findInvalidDates(result, [], []) : [];
    findDropped?.(value, result, faults);
    return faults.length > 0 ? { issues: faults } : { value: result };
  }
  const jsonSchema = { input: () => json, output: () => json };
  return { '~standard': { version: 1, vendor: 'tenon', validate, jsonSchema } };
}
