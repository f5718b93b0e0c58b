import type { Server } from 'tenon-mcp';
import { generateServer } from 'tenon-mcp/codegen';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';
import { typeErrors } from '../type-errors.js';

const scratch = scratchFolder();
const [pub, priv] = [{ id: '1' }, { id: '1', hash: 'secret' }];
const epoch = '1970-01-01T00:00:00.000Z';
const audited = '{ user: Pub } | { user: Priv; auditId: string }';
const timed = '{ user: Pub; at: string } | { user: Priv; at: Date }';

const results: [type: string, returned: string, sent: unknown][] = [
  [audited, '{ user: row }', { user: pub }],
  [audited, '{ user: row, auditId: "a" }', { user: priv, auditId: 'a' }],
  [audited, '{ user: row, auditId: 7n }', { user: pub }],
  [audited, '{ user: { ...row, id: new Date(0) } }', { user: { id: epoch } }],
  [`(${audited})[]`, '[{ user: row }, { user: row, auditId: "a" }]', [{ user: pub }, { user: priv, auditId: 'a' }]],
  [`Record<string, ${audited}>`, '{ a: { user: row } }', { a: { user: pub } }],
  ['{ users: Pub[] } | { users: Priv[]; admin: true }', '{ users: [row], admin: false }', { users: [pub] }],
  ['Pub[] | Priv[]', '[row, { id: "1" }]', [pub, pub]],
  ['[Pub] | [Priv, string]', '[row]', [pub]],
  ['{ user: Pub } | { user: unknown; raw: true }', '{ user: row }', { user: pub }],
  ['{ user: Pub } | Record<string, string>', '{ user: row, note: "x" }', { user: pub }],
  ['{ k: 1; user: Pub } | { k: 1; user: Priv; n: 1 } | { k: 2 }', '{ k: 1, user: row }', { k: 1, user: pub }],
  [timed, '{ user: row, at: "today" }', { user: pub, at: 'today' }],
  [timed, '{ user: row, at: new Date(0) }', { user: priv, at: epoch }],
  ['{ user: Pub; at: Date } | { user: Priv; at: string }', '{ user: row, at: new Date(0) }', { user: pub, at: epoch }],
  ['{ user?: Pub; n?: number } | { q?: string }', '{ user: row, n: "secret", q: "q" }', { q: 'q' }],
  ['{ a: { x: 1 }[] } | { a: { y: 2 }[] }', '{ a: [{ x: 1, y: 2, z: 3 }] }', { a: [{ x: 1, y: 2 }] }],
];

const day = '2020-01-01';
const lookup = '{ id: string } | { query: string; /** @integer @maximum 50 */ limit: number }';
const zoned = '{ at: Date } | { at: string; tz: string }';
const dated = '{ from?: Date } | { q?: string }';
const tagged = '{ kind: "a" } | { kind: "b"; n?: number; at?: Date }';

/** The function gives back what it got, with `Date` in place of each date. */
const calls: [type: string, given: unknown, got: unknown][] = [
  [lookup, { id: '1', limit: 5 }, { id: '1' }],
  [lookup, { id: '1', limit: 'DROP' }, { id: '1' }],
  [lookup, { id: '1', query: null, limit: null }, { id: '1' }],
  [tagged, { kind: 'a', n: 1 }, { kind: 'a' }],
  [tagged, { kind: 'a', n: 'x', at: 'soon' }, { kind: 'a' }],
  [`${tagged} | { q: string }`, { kind: 'a', n: 'x' }, { kind: 'a' }],
  [`{ id: string } | { must: 1; inner: ${tagged} }`, { id: '1', inner: { kind: 'a', at: 'soon' } }, { id: '1' }],
  ['{ id: string } | { must: 1; at: Date } | { must: 2; at: string }', { id: '1', at: 'soon' }, { id: '1' }],
  [dated, { from: day, more: 1 }, { from: 'Date' }],
  ['{ from?: Date } | Record<string, string>', { from: 'soon' }, { from: 'soon' }],
  [lookup, { id: '1', query: 'q', limit: 5, more: 1 }, { id: '1', query: 'q', limit: 5 }],
  [`(${lookup})[]`, [{ id: '1', limit: 5 }], [{ id: '1' }]],
  ['{ id: string } | Record<number, string>', { id: '1', other: 'x' }, { id: '1' }],
  [zoned, { at: day }, { at: 'Date' }],
  [zoned, { at: day, tz: 'UTC' }, { at: day, tz: 'UTC' }],
  ['{ at: string } | { at: Date; id: number }', { at: day, id: 1 }, { at: 'Date', id: 1 }],
  ['{ at: string } | { at: Date; id: number }', { at: 'soon', id: 1 }, { at: 'soon' }],
  ['{ a: Date; b: string } | { a: string; b: Date }', { a: day, b: day }, { a: 'Date', b: day }],
  ['Date[] | string[]', [day], [day]],
  ['[Date] | [string, string]', [day], ['Date']],
  ['Date | string', day, day],
  [`(Date | \`in \${number} days\`)[]`, [day, 'in 2 days'], ['Date', 'in 2 days']],
];

/** Each is valid by the schema, since an alternative that ignores the bad member fits. */
const mistakes: [type: string, given: unknown, issue: string][] = [
  [dated, { from: 'not a date' }, '/v/from: must be a date-time'],
  [dated, { from: day, q: 1 }, '/v/q: must be string'],
  [lookup, { id: '1', query: 'q', limit: 51 }, '/v/limit: must be at most 50'],
  [lookup, { id: '1', query: 'q', limit: 1.5 }, '/v/limit: must be integer'],
  [`(${lookup})[]`, [{ id: '1' }, { id: '1', query: 'q', limit: 'x' }], '/v/1/limit: must be integer'],
  [zoned, { at: day, tz: 1 }, '/v/tz: must be string'],
  ['{ id: string } | { /** @uniqueItems */ ids: number[] }', { id: '1', ids: [1, 1] }, '/v/ids'],
  ['{ sort?: "up" | "down" } | { q?: string }', { sort: 'left' }, '/v/sort: must be one of "up", "down"'],
  ['{ n?: number } | { n?: boolean } | { q?: string }', { n: 'x' }, '/v/n: must be number or boolean'],
  ['{ f: { from?: Date } } | { f: { q?: string } }', { f: { from: 'soon' } }, '/v/f/from: must be a date-time'],
  ['{ from?: Date }[] | { q?: string }[]', [{ from: 'soon' }], '/v/0/from: must be a date-time'],
  ['{ in?: { days: Date[] } } | { q?: string }', { in: { days: [day, 'soon'] } }, '/v/in/days/1: must be a date-time'],
  [`Record<string, ${dated}>`, { a: { from: 'soon' } }, '/v/a/from: must be a date-time'],
  ['{ q?: string } | Record<string, number>', { n: 'x' }, '/v/n: must be number'],
  [`${dated} | { id: string; [key: string]: unknown }`, { from: 'soon' }, '/v/from: must be a date-time'],
  [`${tagged} | { kind: "b"; q?: string }`, { kind: 'b', n: 'x' }, '/v/n: must be number'],
  ['{ chain?: Chain } | { q?: string }', { chain: { a: 1, next: 1 } }, '/v/chain/next: must be'],
];

const project = projectIn(scratch, {
  'tools.ts': `interface Pub { id: string }
    interface Priv extends Pub { hash: string }
    const row: Priv = { id: '1', hash: 'secret' };
    const show = (value: unknown) => JSON.stringify(value, function (this: any, key, item) {
      return this[key] instanceof Date ? 'Date' : item;
    });
    ${results.map(([type, value], at) => `/** @tool */ export const result${at} = (): { v: ${type} } => ({ v: ${value} as never });`).join('\n')}
    ${calls.map(([type], at) => `/** @tool */ export const call${at} = (args: { v: ${type} }) => show(args.v);`).join('\n')}
    ${mistakes.map(([type], at) => `/** @tool */ export const mistake${at} = (args: { v: ${type} }) => show(args.v);`).join('\n')}
    /** @tool */ export const optional = (args?: { id: string } | { id: string; at: Date } | ${tagged}) => show(args);
    /** @tool */ export const root = (args: ${zoned}) => show(args);
    /** @tool */ export const unfit = (): ${audited} => ({ user: { id: 1 } as never });
    type Chain = { next?: Chain; a: number } | { next?: Chain; b: number };
    /** @tool */ export const chain = (args: { chain: Chain }) => args;`,
});

let server: Server;
beforeAll(async () => {
  server = await project.serve();
});

test.each(results.map(([type, returned, sent], at) => ({ type, returned, sent, at })))(
  'a result of $type that is $returned has only the members of the alternatives that it fits',
  async ({ sent, at }) => {
    expect((await server.callTool(`result${at}`)).structuredContent).toEqual({ v: sent });
  },
);

test.each(calls.map(([type, given, got], at) => ({ type, given, got, at })))(
  'an argument of $type that is $given arrives as its type says',
  async ({ given, got, at }) => {
    const { content } = await server.callTool(`call${at}`, { v: given });
    expect(content).toEqual([{ type: 'text', text: JSON.stringify(got) }]);
  },
);

test.each(mistakes.map(([type, given, issue], at) => ({ type, given, issue, at })))(
  'an argument of $type that is $given is refused for the member that would be lost',
  async ({ given, issue, at }) => {
    expect(await server.callTool(`mistake${at}`, { v: given })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining(issue) }],
    });
  },
);

test('an optional union of arguments is searched by its alternatives, not by the one object that it publishes', async () => {
  expect(await server.callTool('optional', { kind: 'a', n: 'x' })).toMatchObject({
    content: [{ text: '{"kind":"a"}' }],
  });
  expect(await server.callTool('optional', { id: '1', at: 'soon' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('/at: must be a date-time') }],
  });
});

test('the arguments may be the union, and a string that is no date is named', async () => {
  expect(await server.callTool('root', { at: day })).toMatchObject({ content: [{ text: '{"at":"Date"}' }] });
  expect(await server.callTool('root', { at: 'soon' })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('/at: must be a date-time') }],
  });
});

test('a result that fits no alternative is a fault of the server', async () => {
  await server.callTool('unfit').catch((error) => project.errors.push(error));
  expect(String(project.errors)).toContain('returned invalid output');
});

test('a deep value that fits both alternatives at every level is fitted promptly', async () => {
  const chainOf = (depth: number, link: object): object => (depth ? { next: chainOf(depth - 1, link), ...link } : link);
  const { structuredContent } = await server.callTool('chain', { chain: chainOf(50, { a: 1, b: 2, c: 3 }) });
  expect(structuredContent).toEqual({ chain: chainOf(50, { a: 1, b: 2 }) });
});

test('a default deep in one alternative is refused', async () => {
  const { file } = projectIn(scratch, {
    'tools.ts': '/** @tool */ export function f(a: { u: { /** @default 1 */ n?: number }[] } | { u: { m?: 1 }[] }) {}',
  });
  await expect(generateServer({ file })).rejects.toThrow('default of n is in one alternative');
});

test('the module compiles', () => {
  expect(typeErrors(project.out)).toEqual([]);
});
