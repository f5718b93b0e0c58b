/** Peers in Go, where a list that nothing was added to is written as `null`, and an empty member is left out. */
import { createFetchHandler } from 'tenon-mcp/http';
import { expect, test, vi } from 'vitest';
import { event, events, type Heard, scripted } from '../legacy/scripted-server.js';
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

test('a resource with no text is empty, unless its text may be in an unknown member', async () => {
  const read = async (contents: object[]) =>
    (await scripted({ initialize, 'resources/read': answer({ contents }) })).client.readResource('x://a');
  const [bare, blob] = [
    { uri: 'x://a', mimeType: 'text/plain' },
    { uri: 'x://b', blob: 'AA==' },
  ];
  expect((await read([bare, blob])).contents).toEqual([{ ...bare, text: '' }, blob]);
  await expect(read([{ ...bare, content: 'Lost' }])).rejects.toThrow('/contents/0');
});

test('a form with no properties has no fields', async () => {
  const params = { message: 'Sure?', requestedSchema: { type: 'object' } };
  const onElicit = vi.fn((_: unknown) => ({ action: 'accept' as const, content: {} }));
  const call = ({ message: { id } }: Heard) =>
    events(event({ id: 'q', method: 'elicitation/create', params }) + event({ id, result: { content: [] } }));
  const { client } = await scripted({ 'tools/call': call }, { onElicit });
  await client.callTool('work');
  await vi.waitFor(() => expect(onElicit).toHaveBeenCalled());
  expect(onElicit.mock.calls[0]?.[0]).toMatchObject({ requestedSchema: { type: 'object', properties: {} } });
});

test("a client's roots that are null are none", async () => {
  const peer = fetchPeer(createFetchHandler(askingServer().server));
  const { post } = await httpSession(peer, '2025-11-25', { roots: {} });
  const events = eventsOf(await post(oldCall('ask', { question: { method: 'roots/list' } })));
  await post({ jsonrpc: '2.0', id: (await events.next()).value.id, result: { roots: null } });
  expect(JSON.parse((await events.next()).value.result.content[0].text)).toEqual({ roots: [] });
});
