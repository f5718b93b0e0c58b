import { defineServer } from 'tenon-mcp';
import { testClient } from 'tenon-mcp/testing';
import { expect, test } from 'vitest';

const server = defineServer({ name: 's', version: '1' }).tool('roots', { replay: true }, async (_, ctx) =>
  JSON.stringify(await ctx.listRoots('roots')),
);
const rootsAt = (uri: string) => ({ roots: [{ uri }] });
const onAsk = { 'roots/list': () => rootsAt('file:///asked') };

test.each([
  ['file:///asked', {}],
  ['file:///asked', { sample: [] }],
  ['file:///scripted', { listRoots: [rootsAt('file:///scripted')] }],
])('%s answers when onAsk stands beside the answers %j', async (uri, answers) => {
  await using client = await testClient(server, { onAsk, answers });
  expect(await client.callTool('roots')).toMatchObject({ content: [{ text: expect.stringContaining(uri) }] });
});
