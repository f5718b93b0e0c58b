import { isContainer, type JsonRecord } from '../../../src/json-schema/json.js';
import { mostIssues } from '../../../src/json-schema/validator.js';

export type Fault = { path: string[]; message: string };

export const notADate = 'must be a date-time, such as "2025-01-31T09:30:00Z"';

/** The `Date` that an ISO 8601 date, or date and time with a zone, stands for. Anything else gives an invalid one. */
export function toDate(text: string): Date {
  const [, day] = /^(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/i.exec(text) ?? [];
  // `Date` takes February 30 for a day in March.
  return new Date(day && new Date(day).toJSON()?.startsWith(day) ? text : Number.NaN);
}

export function findInvalidDates(value: unknown, path: string[], faults: Fault[]): Fault[] {
  if (value instanceof Date && Number.isNaN(value.getTime())) faults.push({ path: [...path], message: notADate });
  for (const key of isContainer(value) ? Object.keys(value) : []) {
    if (faults.length >= mostIssues) break;
    path.push(key);
    findInvalidDates((value as JsonRecord)[key], path, faults);
    path.pop();
  }
  return faults;
}
