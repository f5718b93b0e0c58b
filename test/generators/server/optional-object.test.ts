import type { Server } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';
import { typeErrors } from '../type-errors.js';

const project = projectIn(scratchFolder(), {
  'tools.ts': `import type { Context } from 'tenon-mcp';
    const show = (value: unknown) => JSON.stringify(value) ?? 'none';
    interface Filter { status: string; /** @default 5 */ limit?: number }
    interface Tree { id: string; children?: Tree[] }
    /** @tool */ export const marked = (filter?: Filter) => show(filter);
    /** @tool */ export const spelt = (filter: { status: string } | undefined, _: Context) => show(filter);
    /** @tool */ export const preset = (filter: Filter = { status: 'open' }) => show(filter);
    /** @tool */ export const loose = (filter?: { status?: string }) => show(filter);
    /** @tool */ export const some = (/** @minProperties 1 */ filter?: Record<string, string>) => show(filter);
    /** @tool */ export const open = (filter?: { status: string; [key: string]: string }) => show(filter);
    /** @tool */ export const either = (by?: { id: string } | { query: string; limit: number }) => show(by);
    /** @tool */ export const tree = (root?: Tree) => show(root);
    /** @tool */ export const needed = (filter: Filter) => show(filter);
    /** @prompt */ export const ask = (about?: { topic: string }) => show(about);
    /** @resource notes://all{?status} */ export const all = (filter?: { status: string }) => show(filter);`,
  'main.ts': `import type { EitherInput, MarkedInput } from './tools.generated.js';
    export const given: [MarkedInput, MarkedInput, EitherInput] = [{}, { status: '' }, {}];
    // @ts-expect-error
    export const partial: MarkedInput = { limit: 1 };`,
});

let server: Server;
beforeAll(async () => {
  server = await project.serve();
});

const refusal = (text: string): unknown => expect.stringMatching(`^Invalid arguments: .*${text}`);
test.each<[string, Record<string, unknown>, unknown]>([
  ['marked', {}, 'none'],
  ['marked', { status: 'done' }, '{"status":"done","limit":5}'],
  ['marked', { limit: 1 }, refusal('status')],
  ['marked', { statsu: 'done' }, refusal('status')],
  ['spelt', {}, 'none'],
  ['preset', {}, '{"status":"open","limit":5}'],
  ['loose', {}, '{}'],
  ['some', {}, 'none'],
  ['some', { a: 'b' }, '{"a":"b"}'],
  ['open', {}, 'none'],
  ['open', { other: 'x' }, refusal('status')],
  ['either', {}, 'none'],
  ['either', { id: '1' }, '{"id":"1"}'],
  ['either', { query: 'oak' }, refusal('limit')],
  ['tree', {}, 'none'],
  ['tree', { id: '1', children: [{}] }, refusal('/children/0')],
  ['needed', {}, refusal('status')],
])('%s answers %j', async (name, args, text) => {
  await using client = await connect(server);
  expect((await client.callTool(name, args)).content).toEqual([{ type: 'text', text }]);
});

test('the published schema is one object that admits no arguments', async () => {
  await using client = await connect(server);
  const schemas = Object.fromEntries((await client.listTools()).map((tool) => [tool.name, tool.inputSchema]));
  const [string, number] = [{ type: 'string' }, { type: 'number' }];
  expect(schemas.spelt).toEqual({ type: 'object', properties: { status: string } });
  expect(schemas.some).toEqual({ type: 'object', properties: {}, additionalProperties: string });
  expect(schemas.marked).toEqual({
    type: 'object',
    properties: { status: string, limit: { ...number, default: 5 } },
    dependentRequired: { limit: ['status'] },
  });
  expect(schemas.either).toEqual({
    type: 'object',
    properties: { id: string, query: string, limit: number },
    dependentRequired: { query: ['limit'], limit: ['query'] },
  });
});

test('a prompt and a resource may leave the object out too', async () => {
  await using client = await connect(server);
  expect(await client.getPrompt('ask', {})).toMatchObject({ messages: [{ content: { text: 'none' } }] });
  expect(await client.readResource('notes://all')).toMatchObject({ contents: [{ text: 'none' }] });
  expect(await client.readResource('notes://all?status=a')).toMatchObject({ contents: [{ text: '{"status":"a"}' }] });
});

test("the arguments' type admits none, but not a part", () => {
  expect(typeErrors(`${project.folder}/main.ts`)).toEqual([]);
});
