import type { Server } from 'tenon-mcp';
import { McpError } from 'tenon-mcp';
import type { Client } from 'tenon-mcp/client';
import { proxy, transform } from 'tenon-mcp/compose';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { changesTo, clientOf, loggingServer, soon } from './support.js';

/** An upstream of notes, and the URIs of each listen that is open on it. */
function notes() {
  const listens = new Set<string[]>();
  const server = loggingServer().server.resource('note://{+id}', { name: 'note' }, () => 'text');
  server.use(async ({ method, params }, _, next) => {
    const uris = method === 'subscriptions/listen' && Object(params.notifications).resourceSubscriptions;
    if (!uris) return next();
    if (uris.includes('note://refused')) throw new McpError(-32602, 'Not this one');
    listens.add(uris);
    return next().finally(() => listens.delete(uris));
  });
  return { server, listens };
}

async function served(server: Server, port = 0) {
  const listening = await serveHttp(server, { port });
  onTestFinished(listening.close);
  return listening;
}

async function watching(client: Client, ...uris: string[]) {
  const heard: unknown[] = [];
  const changes = await client.listen({ resourceSubscriptions: uris });
  (async () => {
    for await (const { params } of changes) heard.push(Object(params).uri);
  })().catch(() => {});
  return { heard, close: () => changes.close() };
}

const revisions = ['2026-07-28', '2025-11-25'] as const;

describe.each(revisions.flatMap((caller) => revisions.map((hop) => [caller, hop])))('%s through %s', (caller, hop) => {
  test.each(['http', 'in-process'])('over %s, an update just after subscribing arrives once', async (transport) => {
    const { server: upstream } = notes();
    const reach = async (server: Server) => (transport === 'http' ? (await served(server)).url : server);
    const source = proxy(await clientOf(await reach(upstream), { protocolVersion: hop }));
    const gateway = await reach(loggingServer().server.mount('up', source));
    const first = await watching(await clientOf(gateway, { protocolVersion: caller }), 'note://a', 'note://end');
    await upstream.notify.resourceUpdated('note://a');
    await soon(() => expect(first.heard).toEqual(['note://a']));
    const second = await watching(await clientOf(gateway, { protocolVersion: caller }), 'note://a', 'note://end');
    for (const id of ['a', 'other', 'end']) await upstream.notify.resourceUpdated(`note://${id}`);
    await soon(() => expect(first.heard.toSorted()).toEqual(['note://a', 'note://a', 'note://end']));
    await soon(() => expect(second.heard.toSorted()).toEqual(['note://a', 'note://end']));
  });
});

test('callers share a listen upstream, which ends with the last of them', async () => {
  const { server: upstream, listens } = notes();
  const client = await clientOf(loggingServer().server.mount('up', proxy(await clientOf(upstream))));
  const first = await watching(client, 'note://a');
  const second = await watching(client, 'NOTE://a', 'note://b');
  expect([...listens]).toEqual([['note://a'], ['note://b']]);
  first.close();
  await upstream.notify.resourceUpdated('note://a');
  await soon(() => expect(second.heard).toEqual(['NOTE://a']));
  second.close();
  await soon(() => expect(listens.size).toBe(0));
});

test('a proxy inside a server without subscriptions passes on updates and list changes, less what is hidden', async () => {
  const upstream = notes().server.tool('old', {}, () => '');
  const source = transform(proxy(await clientOf(upstream)), { hide: ['note://hidden'] });
  const inner = loggingServer({ subscriptions: false }).server.mount('up', source);
  const client = await clientOf(loggingServer().server.mount('in', inner));
  const { heard } = await watching(client, 'note://hidden', 'note://a');
  const changes = await changesTo(client);
  await upstream.notify.resourceUpdated('note://hidden');
  await upstream.notify.resourceUpdated('note://a');
  await soon(() => expect(heard).toEqual(['note://a']));
  upstream.tool('new', {}, () => '');
  await soon(() => expect(changes.count).toBe(1));
});

test('a URI that the upstream refuses costs no other its updates', async () => {
  const { server: upstream } = notes();
  const { server: gateway, warnings } = loggingServer();
  const client = await clientOf(gateway.mount('up', proxy(await clientOf(upstream))));
  const { heard } = await watching(client, 'note://a', 'note://refused', 'note://b');
  await upstream.notify.resourceUpdated('note://a');
  await upstream.notify.resourceUpdated('note://b');
  await soon(() => expect(heard.toSorted()).toEqual(['note://a', 'note://b']));
  expect(warnings).toEqual([`An upstream's resource updates are not passed on: "Not this one"`]);
});

test('after a restart of the upstream, what is watched is announced and heard of again', async () => {
  const before = await served(notes().server);
  const client = await clientOf(loggingServer().server.mount('up', proxy(await clientOf(before.url))));
  const { heard } = await watching(client, 'note://a');
  await before.close();
  const { server: after } = notes();
  await served(after, Number(new URL(before.url).port));
  await soon(() => expect(heard).toHaveLength(1));
  await after.notify.resourceUpdated('note://a');
  await soon(() => expect(heard).toHaveLength(2));
});

test("an upstream that is down, or has no subscriptions, does not keep a caller from the gateway's own", async () => {
  const { server: gateway, warnings } = loggingServer();
  const deaf = loggingServer({ subscriptions: false }).server.resource('note://a', { name: 'a' }, () => '');
  gateway.resource('own://a', { name: 'own' }, () => '').mount('deaf', proxy(await clientOf(deaf)));
  gateway.mount(
    'down',
    proxy(() => Promise.reject(new Error('Down'))),
    { optional: true },
  );
  const { heard } = await watching(await clientOf(gateway), 'own://a');
  await gateway.notify.resourceUpdated('own://a');
  await soon(() => expect(heard).toEqual(['own://a']));
  expect(warnings.filter((text) => text.includes('resource updates'))).toEqual([]);
});

test('no more than limits.listenUris listens are opened upstream', async () => {
  const { server: upstream, listens } = notes();
  const { server: gateway, warnings } = loggingServer({ limits: { listenUris: 2 } });
  const client = await clientOf(gateway.mount('up', proxy(await clientOf(upstream))));
  for (const id of 'abcd') await watching(client, `note://${id}`);
  expect(listens.size).toBe(2);
  expect(warnings).toEqual([expect.stringContaining('limits.listenUris')]);
});
