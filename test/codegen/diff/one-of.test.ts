import { expect, test } from 'vitest';
import { refTo, type Schema } from '../../../codegen/schema.js';
import { scratchFolder } from '../../support/tenon.js';
import { object, text } from '../small-schema.js';
import { diffOf, expectChanges } from './both-entries.js';

const folder = scratchFolder();
const refuses = 'v may now refuse a value that fits several alternatives (oneOf): writers';
const allows = 'v may now allow a value that fitted several alternatives (oneOf): readers';
const integer = { type: 'integer' };
const from = (minimum: number): Schema => ({ type: 'number', minimum });
const tagged = (kind: string): Schema => object({ kind: { const: kind } }, 'kind');
const closed = (name: string): Schema => ({ ...object({ [name]: text }, name), additionalProperties: false });
const person = object({ id: text, email: text });
const idOrEmail = [{ required: ['id'] }, { required: ['email'] }];

test.each<[string, Schema[], Schema?]>([
  ['required members', idOrEmail, person],
  ['numbers', [integer, from(0)]],
  ['ranges that touch', [{ type: 'number', maximum: 0 }, from(0)]],
  ['a constant and its type', [{ const: 'a' }, text]],
  ['lists of constants', [{ enum: ['a', 'b'] }, { enum: ['b', 'c'] }]],
  ['open objects', [object({ a: text }, 'a'), object({ b: text }, 'b')]],
  ['optional tags', ['a', 'b'].map((kind) => object({ kind: { const: kind } }))],
  ['arrays that may be empty', [text, integer].map((items) => ({ type: 'array', items }))],
])('anyOf and oneOf differ over %s', async (_, branches, beside) => {
  const [any, one] = [
    { ...beside, anyOf: branches },
    { ...beside, oneOf: branches },
  ];
  await expectChanges(folder, any, one, [refuses]);
  await expectChanges(folder, one, any, [allows]);
});

test.each<[string, Schema[], Schema?]>([
  ['types', [text, integer, { type: 'null' }]],
  ['constants', [{ const: 'a' }, { enum: ['b', 'c'] }]],
  ['required tags', [tagged('a'), tagged('b'), text]],
  [
    'tags required beside them',
    ['a', 'b'].map((kind) => ({ properties: { kind: { const: kind } } })),
    object({}, 'kind'),
  ],
  ['closed objects', [closed('a'), closed('b')]],
  ['ranges', [{ type: 'number', exclusiveMaximum: 0 }, from(0)]],
  ['tagged tuples', ['a', 'b'].map((kind) => ({ type: 'array', prefixItems: [{ const: kind }], minItems: 1 }))],
])('anyOf and oneOf are alike over %s', async (_, branches, beside) => {
  await expectChanges(folder, { ...beside, anyOf: branches }, { ...beside, oneOf: branches }, []);
});

test('a branch that is new or wider takes values from those that it overlaps', async () => {
  await expectChanges(folder, { oneOf: [text, integer] }, { oneOf: [text, integer, from(0)] }, [
    refuses,
    'v can now be a number: readers',
  ]);
  await expectChanges(folder, { oneOf: [integer, from(5)] }, { oneOf: [integer, from(0)] }, [
    refuses,
    'v has minimum 0 in place of 5: readers',
  ]);
});

test('a change beside an overlapping oneOf, or a new optional member in it, is only itself', async () => {
  const withId = (id: Schema): Schema => ({ ...object({ id, email: text }), oneOf: idOrEmail });
  await expectChanges(folder, withId({ ...text, maxLength: 5 }), withId(text), [
    'v.id no longer has maxLength 5: readers',
  ]);
  const either = (more: object): Schema => ({ oneOf: [object({ a: text, ...more }, 'a'), object({ b: text }, 'b')] });
  await expectChanges(folder, either({}), either({ c: text }), ['v.c was added, and is optional: ']);
});

test('a change inside a definition is seen by the oneOf that it now overlaps in', async () => {
  const union = { oneOf: [refTo('A'), refTo('B')] };
  const defs = [['b'], ['a', 'b']].map((kinds) => ({ A: tagged('a'), B: object({ kind: { enum: kinds } }, 'kind') }));
  expect(await diffOf(folder, union, union, defs)).toEqual(['kind can now be "a": readers', refuses]);
});

test('an overlapping oneOf that holds itself is no change', async () => {
  const Node = { oneOf: [object({ left: refTo('Node') }, 'left'), object({ right: refTo('Node') }, 'right')] };
  expect(await diffOf(folder, refTo('Node'), refTo('Node'), [{ Node }, { Node }])).toEqual([]);
});

test('thousands of tagged branches are not compared in pairs', async () => {
  const branches = Array.from({ length: 2000 }, (_, at) => tagged(`k${at}`));
  expect(await diffOf(folder, { anyOf: branches }, { oneOf: branches })).toEqual([]);
});

const many = (count: number, make: (name: string, at: number) => Schema): Schema[] =>
  Array.from({ length: count }, (_, at) => make(`k${at}`, at));

test('a oneOf is no change for leading to more definitions than can be compared', async () => {
  const links = many(200, (_, at) => object({ next: refTo(`Link${(at + 1) % 200}`) }));
  const defs = Object.fromEntries(links.map((link, at) => [`Link${at}`, link]));
  const union = { oneOf: [refTo('Link0'), refTo('Link1')] };
  expect(await diffOf(folder, union, union, [defs, defs])).toEqual([]);
});

test('a change to one of hundreds of overlapping branches is only itself', async () => {
  const branches = many(500, (name) => object({ [name]: text }, name));
  const union = (more: object): Schema => ({ oneOf: [...branches, object({ a: text, ...more }, 'a')] });
  expect(await diffOf(folder, union({}), union({ b: text }))).toEqual(['v.b was added, and is optional: ']);
});

test('a change two definitions away is seen by the oneOf that it now overlaps in', async () => {
  const union = { oneOf: [refTo('A'), refTo('B')] };
  const defs = [['b'], ['a', 'b']].map((kinds) => ({
    A: tagged('a'),
    B: object({ kind: refTo('Kind') }, 'kind'),
    Kind: { enum: kinds },
  }));
  expect(await diffOf(folder, union, union, defs)).toContain(refuses);
});

test.each<[string, (name: string) => Schema, Schema, string[]]>([
  ['tagged branches and null', tagged, { type: 'null' }, []],
  ['titled constants and null', (title) => ({ const: title, title }), { type: 'null' }, []],
  ['titled constants and any text', (title) => ({ const: title, title }), text, [refuses]],
  ['tagged branches and a repeated tag', tagged, object({ kind: { const: 'k7' }, a: text }, 'kind'), [refuses]],
])('thousands of %s are not compared in pairs', async (_, make, odd, lines) => {
  const branches = [odd, ...many(2000, make)];
  expect(await diffOf(folder, { anyOf: branches }, { oneOf: branches })).toEqual(lines);
});

test('a new description on a union of hundreds of tagged objects is no change', async () => {
  const oneOf = many(150, tagged);
  await expectChanges(folder, { oneOf }, { oneOf, description: 'An event' }, []);
});

test('hundreds of definitions that lead to each other through a typed oneOf are compared one at a time', async () => {
  const next = (at: number): Schema => ({
    type: 'object',
    oneOf: [1, 2].map((step) => refTo(`D${(at + step) % 150}`)),
  });
  const all = many(150, (kind, at) => object({ kind: { const: kind }, next: next(at) }, 'kind'));
  const defs = Object.fromEntries(all.map((each, at) => [`D${at}`, each]));
  expect(await diffOf(folder, refTo('D0'), refTo('D0'), [defs, defs])).toEqual([]);
});

test('a new overlap is listed where the oneOf is written, however deep in an unchanged member', async () => {
  const holder = {
    allOf: [refTo('Base'), object({ list: { type: 'array', items: { oneOf: [refTo('A'), refTo('B')] } } })],
  };
  const defs = [['b'], ['a', 'b']].map((kinds) => ({
    A: tagged('a'),
    B: object({ kind: { enum: kinds } }, 'kind'),
    Base: object({ id: text }),
  }));
  expect(await diffOf(folder, holder, holder, defs)).toContain(refuses.replace('v', 'v.list[]'));
});
