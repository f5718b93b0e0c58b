import { clientTasks } from 'tenon-mcp/tasks/client';
import { expect, test } from 'vitest';
import { done, type Exchange, failure, listing, mocked, notification, tool } from './mock.js';

const nested = Array.from({ length: 101 }).reduce((not) => ({ not }), {});

test.each([
  ['$id', { $id: `https://schemas.invalid/${'a'.repeat(2_000)}` }],
  ['limits.schemaBytes', { description: 'é'.repeat(2_000) }],
  ['nests over', { not: nested }],
])('in a list of otherwise plain tools, one is dropped for %s', async (fault, members) => {
  const bad = tool('bad', { inputSchema: { type: 'object', ...members } });
  const script = { 'tools/list': listing(tool('a'), bad) };
  const { client, diagnostics } = await mocked(script, { limits: { schemaBytes: 3_000 } });
  expect(await client.listTools()).toEqual([tool('a')]);
  expect(diagnostics).toEqual([expect.stringContaining(fault)]);
});

test("a task's notification may have [] for the fields of a form", async () => {
  const at = '2026-01-01T00:00:00Z';
  const asking = (properties: object) => ({
    ...{ taskId: 't', status: 'input_required', createdAt: at, lastUpdatedAt: at, ttlMs: 1 },
    inputRequests: {
      ok: { method: 'elicitation/create', params: { message: '?', requestedSchema: { type: 'object', properties } } },
    },
  });
  const script = {
    'subscriptions/listen': ({ emit, params: { notifications } }: Exchange) =>
      emit(notification('subscriptions/acknowledged', { notifications }), notification('tasks', asking([]))),
  };
  const { client } = await mocked(script, { extensions: [clientTasks()] });
  const changes = await client.listen({ taskIds: ['t'] } as object);
  expect((await changes.next()).value).toEqual(notification('tasks', asking({})));
});

test('a listing that a change has overtaken is not kept for later calls', async () => {
  const typed = tool('t', { outputSchema: { type: 'object', required: ['n'] } });
  const protocolVersion = '2025-11-25';
  const script = {
    initialize: { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'old', version: '1' } },
    'tools/list': ({ id, turn, emit }: Exchange) =>
      turn > 0
        ? listing(typed)
        : emit(notification('tools/list_changed'), { jsonrpc: '2.0', id, result: listing(tool('t')) }),
    'tools/call': { ...done, structuredContent: {} },
  };
  const { client } = await mocked(script, { protocolVersion });
  await client.listTools();
  await expect(client.callTool('t')).rejects.toMatchObject(failure('invalid', 'output schema'));
});
