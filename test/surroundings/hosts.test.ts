/** What the programs that run models do with a tool's schema. */
import { Ajv } from 'ajv';
import { defineServer } from 'tenon-mcp';
import { searchable } from 'tenon-mcp/compose';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { connected } from '../client/mock.js';
import { saying } from '../oauth/world.js';
import { oneOperation, serve } from '../openapi/support.js';

const shop = () => defineServer({ name: 'shop', version: '1' });

test("a tuple's schema means the same to a host that reads draft-07", async () => {
  const input = z.object({ at: z.tuple([z.number(), z.number()]) });
  const { client } = await connected(shop().tool('move', { input }, ({ at }) => at.join()));
  const [{ inputSchema }] = (await client.listTools()) as [never];
  const admits = new Ajv({ strict: false }).compile(inputSchema);
  expect([admits({ at: [1, 2] }), admits({ at: [1, 2, 3] })]).toEqual([true, false]);
  expect(await client.callTool('move', { at: [1, 2, 3] })).toMatchObject({ isError: true });
});

test("call_tool drops the host's own argument, and no other", async () => {
  const { client } = await connected(shop().mount('', searchable(shop().tool('oak', {}, () => 'in stock'))));
  expect(await client.callTool('call_tool', { name: 'oak', wait_for_previous: true })).toMatchObject(
    saying('in stock'),
  );
  expect(await client.callTool('call_tool', { name: 'oak', wait: true })).toMatchObject({ isError: true });
});

test("an API's tool drops the host's own argument, unless it has one of that name", async () => {
  const { send, call } = await serve(oneOperation({}));
  expect((await send({ wait_for_previous: false })).url).toBe('/run');
  expect(await call({ wait: false })).toMatchObject({ isError: true });
  const own = await serve(oneOperation({ parameters: [{ name: 'wait_for_previous', in: 'query', schema: {} }] }));
  expect((await own.send({ wait_for_previous: true })).url).toBe('/run?wait_for_previous=true');
});

test.each([
  ["a library's wrapper", { jsonSchema: { type: 'object' } }],
  ['a bare map of members', { query: { type: 'string' } }],
])('%s is not taken for a schema that accepts anything', (_, input) => {
  expect(() => shop().tool('find', { input: input as never }, () => '')).toThrow('expected a Standard Schema');
});

test("a TypeBox refinement is refused, as the schema's JSON would lack it", () => {
  const query = Object.defineProperty({ type: 'string' }, '~refine', { value: [{ check: () => false }] });
  const input = { type: 'object', properties: { query } } as const;
  expect(() => shop().tool('find', { input }, () => '')).toThrow('"query" has a refinement');
});
