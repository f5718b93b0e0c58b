import type { CallOptions, Client } from 'tenon-mcp/client';
import { anthropicTools } from 'tenon-mcp/models';
import { expect, test, vi } from 'vitest';
import { done, mocked, tool } from '../client/mock.js';

const use = { type: 'tool_use', id: '1', name: 't', input: {} } as const;

test.each<[CallOptions, object, object]>([
  [
    { headers: { 'x-id': '1' }, meta: { id: 1 } },
    { 'x-tenant': 'oak', 'x-id': '1' },
    { tenant: 'oak', id: 1 },
  ],
  [{ headers: undefined, meta: undefined }, { 'x-tenant': 'oak' }, { tenant: 'oak' }],
  [{ headers: { 'X-TENANT': 'ash' }, meta: { tenant: undefined } }, { 'x-tenant': 'ash' }, { tenant: 'oak' }],
])("a run's %o goes over the toolbox's options", async (own, headers, _meta) => {
  const { client, sent } = await mocked({}, { headers: { 'x-tenant': 'default' } });
  const { run } = await anthropicTools(client, { headers: { 'X-Tenant': 'oak' }, meta: { tenant: 'oak' } });
  await run(use, own);
  expect(sent('tools/call').map(({ headers, params }) => ({ headers, params }))).toMatchObject([
    { headers, params: { _meta } },
  ]);
});

test.each([
  [{ idleMs: 1, totalMs: 2 }, undefined, { idleMs: 1, totalMs: 2 }],
  [{ idleMs: 1, totalMs: 2 }, { totalMs: 3 }, { idleMs: 1, totalMs: 3 }],
  [{ totalMs: 2 }, 1, { idleMs: 1, totalMs: 2 }],
  [1, { totalMs: 2 }, { idleMs: 1, totalMs: 2 }],
])('a timeout of %j under %j is %j', async (shared, own, timeout) => {
  const callTool = vi.fn(async () => done);
  const client = { listTools: async () => [tool('t')], callTool } as unknown as Client;
  await (await anthropicTools(client, { timeout: shared as never })).run(use, { timeout: own as never });
  expect(callTool).toHaveBeenCalledWith('t', {}, expect.objectContaining({ timeout }));
});
