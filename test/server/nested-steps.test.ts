import { testClient } from 'tenon-mcp/testing';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { testServer } from '../support/server.js';

test('nested calls share their steps only if their arguments are equal, through all rounds', async () => {
  let stock = 10;
  const { server } = testServer();
  server
    .tool('take', { input: z.object({ line: z.number() }), replay: true }, async (_, ctx) =>
      String(await ctx.once('take', () => --stock)),
    )
    .tool('order', { replay: true }, async (_, ctx) => {
      const content = [];
      for (const line of [1, 1, 2]) content.push(...(await server.callTool('take', { line }, ctx)).content);
      await ctx.elicit('sure', { message: 'Sure?', schema: z.object({}) });
      return { content };
    });
  await using client = await testClient(server, { answers: { elicit: [{ action: 'decline' }] } });
  expect((await client.callTool('order')).content).toMatchObject(['9', '9', '8'].map((text) => ({ text })));
  expect(stock).toBe(8);
});
