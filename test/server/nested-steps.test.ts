import { ToolError } from 'tenon-mcp';
import { testClient } from 'tenon-mcp/testing';
import { expect, test } from 'vitest';
import { testServer } from '../support/server.js';

const schema = { type: 'object', properties: {} } as const;

/** Calls `take` twice with the same arguments, and then asks, so that all of it is replayed. */
async function takingTwice(failsFirst: boolean) {
  const state = { stock: 10, fails: failsFirst };
  const { server } = testServer();
  server
    .tool('take', { replay: true }, async (_, ctx) => {
      const left = await ctx.once('take', () => --state.stock);
      if (!state.fails) return String(left);
      state.fails = false;
      throw new ToolError('Try again');
    })
    .tool('order', { replay: true }, async (_, ctx) => {
      state.fails = failsFirst;
      const results = [await server.callTool('take', {}, ctx), await server.callTool('take', {}, ctx)];
      await ctx.elicit('sure', { message: 'Sure?', schema });
      return { content: results.flatMap(({ content }) => content) };
    });
  await using client = await testClient(server, { answers: { elicit: [{ action: 'decline' }] } });
  const { content } = await client.callTool('order');
  return [state.stock, ...content.map((block) => Object(block).text)];
}

test('equal nested calls each do their steps, once through all rounds', async () => {
  expect(await takingTwice(false)).toEqual([8, '9', '8']);
});

test('a nested call that retries a failed one does not repeat its steps', async () => {
  expect(await takingTwice(true)).toEqual([9, 'Try again', '9']);
});
