import { connect } from 'tenon-mcp/client';
import { expect, test } from 'vitest';
import { confirm } from '../server/asking-support.js';
import { gate, testServer } from '../support/server.js';

test('a number for `timeout` is the longest silence', async () => {
  const { server } = testServer();
  server.tool(
    'never',
    {},
    (_, ctx) => new Promise((resolve) => ctx.signal.addEventListener('abort', () => resolve(''))),
  );
  await using client = await connect(server);
  await expect(client.callTool('never', {}, { timeout: 200 as never })).rejects.toThrow('200 ms');
});

test("an older server's question past the limit is refused, so that its call does not wait", async () => {
  const { server } = testServer();
  server.tool('ask', { replay: true }, async (_, ctx) => (await ctx.elicit('a', confirm)).action);
  const [asked, decided] = [gate(), gate()];
  async function onElicit() {
    asked.open();
    await decided.opened;
    return { action: 'decline' as const };
  }
  await using client = await connect(server, { protocolVersion: '2025-11-25', limits: { questions: 1 }, onElicit });
  const first = client.callTool('ask');
  await asked.opened;
  await expect(client.callTool('ask')).rejects.toThrow('limits.questions');
  decided.open();
  expect((await first).content).toMatchObject([{ text: 'decline' }]);
});
