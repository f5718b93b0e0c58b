import { checkClient } from 'tenon-mcp/codegen';
import { expect, test } from 'vitest';
import type { Schema } from '../../../codegen/schema.js';
import { scratchFolder } from '../../support/tenon.js';
import { clientOf, saveList, toolWith } from '../client-support.js';
import { object, text } from '../small-schema.js';
import { expectChanges } from './both-entries.js';

const folder = scratchFolder();
const [number, integer] = [{ type: 'number' }, { type: 'integer' }];
const members = { a: text, b: text, c: text };
const needs = (...options: string[][]): Schema => ({
  ...object(members),
  anyOf: options.map((required) => ({ required })),
});
const tuple = (prefixItems: Schema[], more: object): object => ({ type: 'array', prefixItems, ...more });

test.each<[object, object, ...string[]]>([
  [object(members), needs(['a'], ['b']), 'v now requires a or b: writers'],
  [needs(['a'], ['b']), object(members), 'v no longer requires a or b: readers'],
  [object(members, 'a'), needs(['a'], ['b']), 'v requires a or b in place of a: readers'],
  [needs(['a'], ['b']), object(members, 'a'), 'v requires a in place of a or b: writers'],
  [needs(['a'], ['b']), needs(['a'], ['b', 'c']), 'v requires a or (b and c) in place of a or b: writers'],
  [needs(['a'], ['b']), needs(['a'], ['c']), 'v requires a or c in place of a or b: writers, readers'],
  [needs(['a'], ['b']), needs(['a', 'c'], ['b', 'c']), 'v.c is now required: writers'],
  [needs(['a'], ['b']), { anyOf: [object(members, 'b'), object(members, 'a')] }],
  [object(members, 'a'), needs(['a'], ['a', 'b'])],
  [{ enum: ['a', 'abc'] }, { enum: ['a', 'abc'], maxLength: 2 }, 'v can no longer be "abc": writers'],
  [{ enum: [1, 2], not: { const: 2 } }, { enum: [1, 2] }, 'v can now be 2: readers'],
  [{ enum: ['a', 'b'] }, { enum: ['a', 'b'], pattern: 'a' }, 'v now has pattern "a": writers'],
  [{ enum: ['a', 'b'] }, { enum: ['a', 'b'], minLength: 1 }],
  [
    { enum: [1, 2], format: 'int32', maximum: 10 },
    { enum: [1, 2], format: 'int32', maximum: 5 },
  ],
  [
    { const: { a: 'x' } },
    { allOf: [object({ a: text }), { additionalProperties: false }] },
    'v was {"a":"x"} and is now an object: writers, readers',
  ],
  [{ enum: ['a', 'b'], default: 'a' }, { enum: ['a', 'b'], default: 'b' }, 'v has default "b" in place of "a": '],
  [{ enum: [1, 2] }, { ...integer, minimum: 1 }, 'v was 1 or 2 and is now an integer: readers'],
  [{ allOf: [tuple([{ maxLength: 3 }], {}), { items: text }] }, tuple([{ ...text, maxLength: 3 }], { items: text })],
  [text, { ...text, anyOf: [{ maxLength: 2 }, { minLength: 5 }] }, 'v now has maxLength 2: writers'],
  [
    { enum: ['me'] },
    { anyOf: ['An id', 'A name'].map((description) => ({ ...text, description })) },
    'v was "me" and is now a string: readers',
  ],

  [
    { ...integer, exclusiveMinimum: 0 },
    { ...integer, minimum: 1 },
  ],
  [
    { ...integer, maximum: 9.5 },
    { ...integer, exclusiveMaximum: 10 },
  ],
  [
    { ...number, minimum: 1, exclusiveMinimum: 0 },
    { ...number, minimum: 1 },
  ],
  [
    { ...number, exclusiveMinimum: 0 },
    { ...number, minimum: 1 },
    'v has minimum 1 in place of exclusiveMinimum 0: writers',
  ],
  [
    { ...number, exclusiveMaximum: 1 },
    { ...number, maximum: 1 },
    'v has maximum 1 in place of exclusiveMaximum 1: readers',
  ],

  [
    { type: 'array', items: number },
    tuple([number, number], { items: false, minItems: 2, maxItems: 2 }),
    'v now has minItems 2: writers',
    'v now has maxItems 2: writers',
  ],
  [{ type: 'array', items: number }, tuple([number], { maxItems: 1 }), 'v now has maxItems 1: writers'],
  [tuple([text], { items: false }), tuple([text], { maxItems: 1 })],
  [tuple([text], { items: false }), tuple([text, text], { items: false }), 'v has maxItems 2 in place of 1: readers'],
  [tuple([text], { items: text }), tuple([text], {}), 'v[] was a string and is now anything: readers'],
])('%j to %j', (before, after, ...lines) => expectChanges(folder, before, after, lines));

test('an optional output member that goes is breaking, since code that reads it stops compiling', async () => {
  const listWith = (properties: Record<string, Schema>) => [
    toolWith('t', {}, { outputSchema: object(properties, 'a') }),
  ];
  const { out } = await clientOf(folder, listWith({ a: text, b: text }));
  expect(await checkClient({ from: saveList(folder, listWith({ a: text })), out })).toMatchObject([
    { message: 'output.b was removed', breaksCallers: true },
  ]);
});
