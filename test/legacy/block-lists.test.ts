import { defineServer } from 'tenon-mcp';
import { testClient } from 'tenon-mcp/testing';
import { expect, test } from 'vitest';

const block = { type: 'text', text: 'Hello' } as const;

async function sampled(count: number) {
  const server = defineServer({ name: 'asker', version: '1' }).tool('ask', { replay: true }, async (_, ctx) => {
    const messages = [{ role: 'user' as const, content: Array.from({ length: count }, () => block) }];
    return JSON.stringify((await ctx.sample('reply', { messages, maxTokens: 1 })).content);
  });
  await using client = await testClient(server, {
    protocolVersion: '2025-06-18',
    answers: { sample: [{ role: 'assistant', model: 'any', content: [block] }] },
  });
  const { content } = await client.callTool('ask');
  return { content, asked: client.recorded.questions.map(({ params }) => params) };
}

test('where sampling takes one block, a list of one is sent as its block, in both directions', async () => {
  expect(await sampled(1)).toMatchObject({
    asked: [{ messages: [{ content: block }] }],
    content: [{ text: JSON.stringify(block) }],
  });
});

test('a longer list fails, and names the revision', async () => {
  await expect(sampled(2)).rejects.toThrow('2025-06-18 cannot carry');
});
