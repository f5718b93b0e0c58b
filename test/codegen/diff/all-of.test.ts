import { expect, test } from 'vitest';
import * as z from 'zod';
import { compareSchemas } from '../../../codegen/diff/compare.js';
import type { Schema } from '../../../codegen/schema.js';

const all = (type: string, ...allOf: object[]) => ({ type, allOf }) as Schema;
const file = (ending: string) => z.toJSONSchema(z.string().startsWith('/').endsWith(ending)) as Schema;
const changes = (before: Schema, after: Schema) =>
  compareSchemas(before, after).map(({ breaksWriters, breaksReaders }) => [breaksWriters, breaksReaders]);
const [narrower, wider, other] = [
  [true, false],
  [false, true],
  [true, true],
];
const [a, b] = [{ pattern: 'a' }, { pattern: 'b' }];
const needs = (kind: string, member: string) =>
  JSON.parse(`{ "if": { "properties": { "kind": { "const": "${kind}" } } }, "then": { "required": ["${member}"] } }`);

test.each<[string, Schema, Schema, boolean[][]]>([
  ["zod's second pattern changes", file('.md'), file('.txt'), [other]],
  ['a second pattern is added', all('string', a), all('string', a, b), [narrower]],
  ['the first of two patterns goes', all('string', a, b), all('string', b), [wider]],
  ['two patterns change places', all('string', a, b), all('string', b, a), []],
  ['a pattern is said twice', all('string', a), all('string', a, a), []],
  ['a nested allOf gains one', all('string', a, { allOf: [a] }), all('string', a, { allOf: [a, b] }), [narrower]],
  [
    'a second factor changes',
    all('integer', { multipleOf: 2 }, { multipleOf: 3 }),
    all('integer', { multipleOf: 2 }, { multipleOf: 5 }),
    [other],
  ],
  [
    'two factors become their product',
    all('integer', { multipleOf: 4 }, { multipleOf: 6 }),
    all('integer', { multipleOf: 12 }),
    [],
  ],
  [
    'two conditions swap what they require',
    all('object', needs('file', 'path'), needs('web', 'url')),
    all('object', needs('file', 'url'), needs('web', 'path')),
    [other, other],
  ],
  [
    'a condition comes to require what another does',
    all('object', needs('file', 'path'), needs('dir', 'path'), needs('web', 'url')),
    all('object', needs('file', 'url'), needs('dir', 'path'), needs('web', 'url')),
    [other],
  ],
  [
    'a condition moves into an allOf',
    { type: 'object', ...needs('web', 'url') },
    all('object', needs('web', 'url')),
    [],
  ],
  [
    'a later part wants unique items',
    all('array', { uniqueItems: false }),
    all('array', { uniqueItems: false }, { uniqueItems: true }),
    [narrower],
  ],
  [
    'a later part restricts names',
    all('object', { propertyNames: a }),
    all('object', { propertyNames: a }, { propertyNames: { maxLength: 3 } }),
    [narrower],
  ],
  [
    "a later part restricts a tuple's item",
    all('array', { prefixItems: [{ type: 'string' }] }),
    all('array', { prefixItems: [{ type: 'string' }] }, { prefixItems: [{ maxLength: 3 }] }),
    [narrower],
  ],
])('every part of an allOf counts: %s', (_, before, after, expected) => {
  expect(changes(before, after)).toEqual(expected);
});

test('a condition beside a named definition counts where definitions are compared apart', () => {
  const root = { $defs: { Base: { type: 'object' } } };
  const needing = (member: string) => ({ allOf: [needs('file', member), { $ref: '#/$defs/Base' }] });
  const found = compareSchemas(needing('path'), needing('url'), { shallow: true, roots: [root, root] });
  expect(found).toMatchObject([{ breaksWriters: true, message: expect.stringContaining('the condition') }]);
});
