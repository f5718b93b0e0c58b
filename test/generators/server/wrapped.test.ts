import type { Server } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { generateServer } from 'tenon-mcp/codegen';
import { beforeAll, expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';
import { typeErrors } from '../type-errors.js';

const scratch = scratchFolder();
const logged = 'function logged<A extends unknown[], R>(f: (...a: A) => R) { return (...a: A) => f(...a); }';
const project = projectIn(scratch, {
  'tools.ts': `import type { Context } from 'tenon-mcp';
    ${logged}
    /** @tool */ export const search = logged(async (o: { q: string }) => o);
    /** @tool */ export const none = logged(() => 'none');
    /** @tool
     * @param a The first */
    export const add = logged(logged((a: number, ctx: Context, /** @integer */ b: number = 1) => typeof ctx.reportProgress + (a + b)));
    /** @tool */ export const page = logged(({ q, limit = 5 }: { q: string; limit?: number }) => q + limit);
    /** @tool */ export const mixed = logged((q: string, { limit = 5 }: { limit?: number } = {}) => q + limit);
    /** @tool */ export const preset = logged((o: { n: number } = { n: 5 }) => String(o.n));
    /** @tool */ export const maybe = logged((o?: { q: string }) => String(o));
    /** @tool */ export const written = (first: string, ...more: [second: string, third?: number]) => first + more.join();
    /** @tool */ export const local = logged((_: string, ctx: Context<{ db: string }>) => ctx.locals.db);`,
});

let server: Server;
beforeAll(async () => {
  server = await project.serve();
});

test.each<[string, Record<string, unknown>, unknown]>([
  ['search', { q: 'oak', more: 1 }, '{"q":"oak"}'],
  ['search', {}, expect.stringContaining('Invalid arguments')],
  ['none', {}, 'none'],
  ['add', { a: 2 }, 'function3'],
  ['page', { q: 'oak' }, 'oak5'],
  ['mixed', { q: 'oak', limit: 2 }, 'oak2'],
  ['preset', {}, '5'],
  ['maybe', {}, 'undefined'],
  ['written', { first: 'a', second: 'b', third: 3 }, 'ab,3'],
])('%s answers %j', async (name, args, text) => {
  await using client = await connect(server);
  expect((await client.callTool(name, args)).content).toEqual([{ type: 'text', text }]);
});

test("the wrapped function's names, comments and defaults are published, in a module that compiles", async () => {
  await using client = await connect(server);
  expect((await client.listTools()).find(({ name }) => name === 'add')?.inputSchema).toEqual({
    type: 'object',
    properties: { a: { type: 'number', description: 'The first' }, b: { type: 'integer', default: 1 } },
    required: ['a'],
  });
  expect(typeErrors(project.out)).toEqual([]);
});

test.each([
  ['(...all: string[]) => ""', 'f has a rest parameter'],
  ['logged((a: string, ...more: string[]) => "")', 'f has a rest parameter'],
  ['(...all: [a: 1] | [a: 1, b: 2]) => ""', 'f has a rest parameter'],
  ['(...all: [string, number]) => ""', 'needs a name'],
  ['logged((a: Gone) => "")', 'the type Gone cannot be resolved'],
  ['logged((a = 1) => "")', 'a parameter of f needs a type'],
  ['logged((a) => "")', 'a parameter of f needs a type'],
])('refuses %s', async (source, message) => {
  const { file } = projectIn(scratch, { 'tools.ts': `${logged}\n/** @tool */ export const f = ${source};` });
  await expect(generateServer({ file })).rejects.toThrow(message);
});
