import { expect, test } from 'vitest';
import { compareSchemas } from '../../../codegen/diff/compare.js';
import { refTo, type Schema } from '../../../codegen/schema.js';
import { compileSchema } from '../../../src/json-schema/check/compile.js';
import { object, text } from '../small-schema.js';

const [number, integer] = [{ type: 'number' }, { type: 'integer' }];
const one = (...oneOf: Schema[]): Schema => ({ oneOf });
const any = (...anyOf: Schema[]): Schema => ({ anyOf });
const from = (minimum: number): Schema => ({ ...integer, minimum });
const upTo = (maximum: number): Schema => ({ ...integer, maximum });
const list = (items: Schema): Schema => ({ type: 'array', items });

const breaking = (before: Schema, after: Schema): string[] =>
  compareSchemas(before, after)
    .filter(({ breaksWriters, breaksReaders }) => breaksWriters || breaksReaders)
    .map(({ message }) => message);

test.each<[string, lost: unknown, Schema, Schema]>([
  ['an inner oneOf is unwrapped', 2, one(number, one({ const: 2 }, number)), one(number, { const: 2 })],
  ['an inner rival goes', 1, one(number, one({ const: 1 }, { enum: ['a', 1] })), one(number, one({ const: 1 }, text))],
  ['the inner branches part', 5, one(one(from(5), number), number), one(one(from(5), upTo(0)), number)],
  [
    'the inner oneOf is in the items',
    [-1],
    one(list(upTo(2)), list(one(number, number))),
    one(list(upTo(2)), list(one(number, from(0)))),
  ],
  [
    'an alternative that a oneOf repeats narrows',
    7,
    any(one(from(2), integer), integer),
    any(one(from(2), integer), upTo(5)),
  ],
])('a value is lost when %s, and gained the other way', (_, lost, before, after) => {
  expect([before, after].map((schema) => compileSchema(schema)(lost).length === 0)).toEqual([true, false]);
  expect(compareSchemas(before, after).some(({ breaksWriters }) => breaksWriters)).toBe(true);
  expect(compareSchemas(after, before).some(({ breaksReaders }) => breaksReaders)).toBe(true);
});

test('the order of nested branches is no change, nor is a description', () => {
  const before = one(number, one(from(0), integer));
  expect(breaking(before, one(one(integer, from(0)), number))).toEqual([]);
  expect(breaking(before, { ...before, description: 'A count' })).toEqual([]);
});

test('a new optional member breaks nothing in a nested oneOf that holds itself', () => {
  const branch = (name: string, more = {}): Schema => object({ [name]: refTo('Node'), ...more }, name);
  const tree = (more: object): Schema => ({
    ...refTo('Node'),
    $defs: { Node: one(branch('not'), one(branch('all', more), branch('any'))) },
  });
  expect(breaking(tree({}), tree({ note: text }))).toEqual([]);
});

test('a change to one of hundreds of nested overlapping branches is only itself', () => {
  const many = (stem: string): Schema[] =>
    Array.from({ length: 200 }, (_, at) => object({ [stem + at]: text }, stem + at));
  const union = (more: object): Schema => one(...many('a'), one(...many('b'), object({ c: text, ...more }, 'c')));
  expect(compareSchemas(union({}), union({ d: text }))).toMatchObject([{ path: 'd', kind: 'added' }]);
});
