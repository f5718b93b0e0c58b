import { isRecord, own } from '../../src/protocol/json.js';
import type { MethodOverlay, Overlay } from '../overlay.js';
import { GenerateError } from '../problems.js';
import { parseJson, readText } from '../read.js';
import type { Method } from '../tables/methods.js';

const maxBytes = 2 ** 20;
const maxDepth = 8;

type Rule = readonly [fits: (value: unknown) => boolean, expected: string];

/** The columns that a user's overlay may set. The excluded ones are only for Tenon's own overlay. */
type Column = Exclude<keyof MethodOverlay, 'dispensable' | 'leftToExtension'>;

const name: Rule = [(value) => typeof value === 'string', 'a string'];
const flag: Rule = [(value) => value === true, 'true'];
const rules: Readonly<Record<Column, Rule>> = {
  capability: [(value) => Array.isArray(value) && value.every(name[0]), 'a list of strings'],
  capabilityFlag: flag,
  readOnly: flag,
  result: name,
  nameHeader: name,
  paramHeaders: name,
  list: name,
  key: name,
  filter: name,
  filterBy: name,
};

/** What a user's file says of each method that their schema cannot: `{ "methods": { "trees/list": { "key": "id" } } }`. */
export function readUserOverlay(file: string): Overlay['methods'] {
  const given = parseJson(readText(file, maxBytes), file, maxDepth);
  if (!isRecord(given) || !isRecord(given.methods)) throw new GenerateError(`${file} must have an object "methods".`);
  for (const [method, columns] of Object.entries(given.methods)) {
    const where = `${file}: ${JSON.stringify(method)}`;
    if (!isRecord(columns)) throw new GenerateError(`${where} must be an object.`);
    for (const [column, value] of Object.entries(columns)) {
      const rule = own(rules, column);
      if (!rule)
        throw new GenerateError(
          `${where} has ${JSON.stringify(column)}, which is none of ${Object.keys(rules).join(', ')}.`,
        );
      if (!rule[0](value)) throw new GenerateError(`${where} needs ${rule[1]} as its ${column}.`);
    }
  }
  return given.methods as Overlay['methods'];
}

/** Throws if an entry of the overlay had no effect, because it names a method or a member that the schema lacks. */
export function assertApplied(methods: Overlay['methods'], rows: readonly Method[]): void {
  for (const [method, columns] of Object.entries(methods)) {
    const found = rows
      .filter((row) => row.method === method)
      .map((row) => ({
        ...row,
        key: row.paged?.key,
        // A row is paged by its only list even if the overlay names another.
        list: row.paged?.field === columns.list ? columns.list : undefined,
      }));
    if (found.length === 0)
      throw new GenerateError(`The overlay names ${JSON.stringify(method)}, which the schema lacks.`);
    for (const [column, value] of Object.entries(columns)) {
      const isNone = Array.isArray(value) && value.length === 0;
      if (isNone || found.some((row) => row[column as Column] !== undefined)) continue;
      throw new GenerateError(
        `The overlay's ${column} of ${JSON.stringify(method)}, ${JSON.stringify(value)}, fits nothing in the schema.`,
      );
    }
  }
}
