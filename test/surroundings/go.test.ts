/** Peers in Go, where a list that nothing was added to is written as `null`. */
import { createFetchHandler } from 'tenon-mcp/http';
import { expect, test } from 'vitest';
import { type Heard, scripted } from '../legacy/scripted-server.js';
import { askingServer } from '../legacy/servers.js';
import { httpSession, oldCall } from '../support/old-client.js';
import { eventsOf, fetchPeer } from '../support/raw-http.js';

const answer =
  (result: object) =>
  ({ message: { id } }: Heard) =>
    Response.json({ jsonrpc: '2.0', id, result });
const initialize = answer({
  protocolVersion: '2025-06-18',
  capabilities: { resources: {}, completions: {} },
  serverInfo: { name: 'go', version: '1' },
});

test('any required list of a result is read as empty, at any depth', async () => {
  const { client } = await scripted({
    initialize,
    'resources/read': answer({ contents: null, _meta: null }),
    'completion/complete': answer({ completion: { values: null, total: null } }),
  });
  expect(await client.readResource('x://a')).toMatchObject({ contents: [] });
  const params = { ref: { type: 'ref/prompt', name: 'p' }, argument: { name: 'a', value: '' } } as const;
  expect((await client.request('completion/complete', params)).completion).toEqual({ values: [] });
});

test('a required text that is null stays a fault', async () => {
  const { client } = await scripted({ initialize, 'resources/read': answer({ contents: [{ uri: null, text: '' }] }) });
  await expect(client.readResource('x://a')).rejects.toThrow('/contents/0/uri');
});

test("a client's roots that are null are none", async () => {
  const peer = fetchPeer(createFetchHandler(askingServer().server));
  const { post } = await httpSession(peer, '2025-11-25', { roots: {} });
  const events = eventsOf(await post(oldCall('ask', { question: { method: 'roots/list' } })));
  await post({ jsonrpc: '2.0', id: (await events.next()).value.id, result: { roots: null } });
  expect(JSON.parse((await events.next()).value.result.content[0].text)).toEqual({ roots: [] });
});
