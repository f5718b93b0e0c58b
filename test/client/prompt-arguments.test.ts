import { connect } from 'tenon-mcp/client';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { testServer } from '../support/server.js';

test('getPrompt takes what the types of its arguments allow', async () => {
  const input = z.object({ language: z.string().optional(), count: z.coerce.number() });
  await using client = await connect(testServer().server.prompt('p', { input }, (args) => JSON.stringify(args)));
  const { messages } = await client.getPrompt('p', { language: undefined, count: 3 });
  expect(messages).toMatchObject([{ content: { text: '{"count":3}' } }]);
});
