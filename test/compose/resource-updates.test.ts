import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from 'tenon-mcp';
import { McpError, memoryBus } from 'tenon-mcp';
import type { Client } from 'tenon-mcp/client';
import { proxy, transform } from 'tenon-mcp/compose';
import { responseCache } from 'tenon-mcp/middleware';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import { gate } from '../support/server.js';
import { changesTo, clientOf, loggingServer, soon } from './support.js';

/** An upstream of notes, and the URIs of each listen that is open on it. */
function notes(options = {}) {
  const listens = new Set<string[]>();
  const server = loggingServer(options).server.resource('note://{+id}', { name: 'note' }, () => 'text');
  server.use(async ({ method, params }, _, next) => {
    const uris = method === 'subscriptions/listen' && Object(params.notifications).resourceSubscriptions;
    if (!uris) return next();
    if (uris.some((uri: string) => uri.startsWith('note://refused'))) throw new McpError(-32602, 'Not this one');
    if (uris.some((uri: string) => uri.startsWith('note://broken'))) throw new Error('Cannot watch it');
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

test("a caller's listen upstream follows its URIs, and ends with it", async () => {
  const { server: upstream, listens } = notes();
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(upstream)));
  const client = await clientOf(gateway, { protocolVersion: '2025-11-25' });
  const first = await watching(client, 'note://a');
  const second = await watching(client, 'NOTE://b');
  await soon(() => expect([...listens]).toEqual([['note://a'], ['NOTE://b']]));
  first.close();
  await soon(() => expect([...listens]).toEqual([['NOTE://b']]));
  await upstream.notify.resourceUpdated('note://b');
  await soon(() => expect(second.heard).toEqual(['NOTE://b']));
  second.close();
  await soon(() => expect(listens.size).toBe(0));
});

test("on an older upstream's one session, a caller does not hear of another's URIs", async () => {
  const { server: upstream } = notes();
  const gateway = loggingServer().server.mount(
    'up',
    proxy(await clientOf(upstream, { protocolVersion: '2025-11-25' })),
  );
  const ann = await watching(await clientOf(gateway), 'note://ann/secret');
  const eve = await watching(await clientOf(gateway), 'note://', 'note://end');
  for (const id of ['ann/secret', 'end']) await upstream.notify.resourceUpdated(`note://${id}`);
  await soon(() => expect([ann.heard, eve.heard]).toEqual([['note://ann/secret'], ['note://end']]));
});

test('an upstream is not told of what the gateway defines or leaves out', async () => {
  const [open, tagged] = [notes(), notes()];
  const gateway = loggingServer()
    .server.resource('own://{id}', { name: 'own' }, () => '')
    .mount('open', transform(proxy(await clientOf(open.server)), { hide: ['note://hidden'] }))
    .mount('tagged', transform(proxy(await clientOf(tagged.server)), { includeTags: ['public'] }));
  await watching(await clientOf(gateway), 'own://a', 'note://hidden', 'note://a');
  expect([[...open.listens], [...tagged.listens]]).toEqual([[['note://a']], []]);
});

test('gateways that mount each other do not pass a listen round without end', async () => {
  const [first, second] = [notes(), notes()].map(({ listens }) => {
    const server = loggingServer({ capabilities: { resources: {} } }).server;
    server.use('subscriptions/listen', ({ params }, _, next) => {
      if (params.notifications.resourceSubscriptions) listens.add(params.notifications.resourceSubscriptions);
      return next();
    });
    return { server, listens };
  }) as [ReturnType<typeof notes>, ReturnType<typeof notes>];
  first.server.mount('second', proxy(await clientOf(second.server)));
  second.server.mount('first', proxy(await clientOf(first.server)));
  await watching(await clientOf(first.server), 'note://a');
  expect([first.listens.size, second.listens.size]).toEqual([2, 1]);
});

test('replicas on one bus tell each caller once, and an update outdates a cached read', async () => {
  let version = 0;
  const upstream = loggingServer({ cache: { ttlMs: 60_000, cacheScope: 'public' } }).server;
  upstream.resource('note://{id}', { name: 'note' }, () => `${version}`);
  const shared = { bus: memoryBus(), secret: 's'.repeat(32) };
  const replica = async () => {
    const source = proxy(await clientOf(upstream, { cache: false }));
    const client = await clientOf(
      loggingServer(shared)
        .server.use(responseCache({ ttlMs: 60_000, key: () => 'all' }))
        .mount('up', source),
      {
        cache: false,
      },
    );
    await client.readResource('note://a');
    return { client, ...(await watching(client, 'note://a', 'note://end')) };
  };
  const replicas = [await replica(), await replica()];
  version++;
  for (const id of ['a', 'end']) await upstream.notify.resourceUpdated(`note://${id}`);
  for (const { client, heard } of replicas) {
    await soon(() => expect(heard).toEqual(['note://a', 'note://end']));
    expect((await client.readResource('note://a')).contents).toMatchObject([{ text: '1' }]);
  }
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

test.each(revisions)('a URI that the upstream refuses costs a caller of %s no other', async (protocolVersion) => {
  const { server: upstream } = notes();
  const { server: gateway, warnings } = loggingServer();
  const client = await clientOf(gateway.mount('up', proxy(await clientOf(upstream))), {
    protocolVersion,
  });
  const { heard } = await watching(client, 'note://a', 'note://refused', 'note://b');
  await upstream.notify.resourceUpdated('note://a');
  await upstream.notify.resourceUpdated('note://b');
  await soon(() => expect(heard.toSorted()).toEqual(['note://a', 'note://b']));
  expect(warnings).toEqual([`An upstream's resource updates are not passed on: "Not this one"`]);
});

test.each(revisions)('a URI on which the upstream fails costs a caller of %s no other', async (protocolVersion) => {
  const { server: upstream, listens } = notes();
  const gateway = loggingServer().server.mount('up', proxy(await clientOf((await served(upstream)).url)));
  const client = await clientOf(gateway, { protocolVersion });
  const { heard } = await watching(client, 'note://broken', 'note://a');
  await soon(() => expect([...listens]).toEqual([['note://a']]));
  await upstream.notify.resourceUpdated('note://a');
  await soon(() => expect(heard).toContain('note://a'));
});

test("a URI on which the upstream fails does not keep a session's other listens from being merged", async () => {
  const { server: upstream, listens } = notes();
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(upstream)));
  const client = await clientOf(gateway, { protocolVersion: '2025-11-25' });
  for (const id of ['broken', ...Array(30).keys()]) await watching(client, `note://${id}`);
  await soon(() => expect(new Set([...listens].flat()).size).toBe(30));
  await soon(() => expect(listens.size).toBeLessThanOrEqual(8));
});

test.each([
  ['refuses five that are spread out', (id: number) => (id % 8 === 1 ? 'refused' : 'good'), 35],
  ['fails on the first ten', (id: number) => (id < 10 ? 'broken' : 'good'), 30],
])('of 40 URIs, each good one gets a listen when the upstream %s', async (_, kindOf, good) => {
  const { server: upstream, listens } = notes();
  const client = await clientOf(loggingServer().server.mount('up', proxy(await clientOf(upstream))));
  await watching(client, ...Array.from({ length: 40 }, (_, id) => `note://${kindOf(id)}/${id}`));
  await soon(() => expect(new Set([...listens].flat()).size).toBe(good));
});

test('an upstream that fails every listen is not asked for ever smaller parts', async () => {
  const sizes: number[] = [];
  const upstream = loggingServer().server.resource('note://{+id}', { name: 'note' }, () => 'text');
  upstream.use('subscriptions/listen', ({ params }, _, next) => {
    const uris = params.notifications.resourceSubscriptions;
    if (!uris) return next();
    sizes.push(uris.length);
    throw new Error('Cannot watch anything');
  });
  const client = await clientOf(loggingServer().server.mount('up', proxy(await clientOf(upstream))));
  await watching(client, ...Array.from({ length: 40 }, (_, id) => `note://${id}`));
  await soon(() => expect(sizes.slice(0, 6)).toEqual([40, 1, 39, 40, 1, 39]));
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

test('a stalled upstream does not hold up a subscription, and its late return counts as an update', async () => {
  const slow = gate();
  const link = await clientOf(notes().server);
  const gateway = loggingServer().server.mount(
    'up',
    proxy(() => slow.opened.then(() => link)),
    { optional: true },
  );
  const { heard } = await watching(await clientOf(gateway), 'note://a');
  expect(heard).toEqual([]);
  slow.open();
  await soon(() => expect(heard).toEqual(['note://a']));
});

test("a session's many subscriptions share a few listens", async () => {
  const { server: upstream, listens } = notes();
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(upstream)));
  const uris = Array.from({ length: 30 }, (_, id) => `note://${id}`);
  const { heard } = await watching(await clientOf(gateway, { protocolVersion: '2025-11-25' }), ...uris);
  await soon(() => expect(listens.size).toBeLessThanOrEqual(8));
  for (const uri of uris) await upstream.notify.resourceUpdated(uri);
  await soon(() => expect(heard.toSorted()).toEqual(uris.toSorted()));
});

test('an update does not circle between gateways that mount each other over an older revision', async () => {
  const { server: origin } = notes();
  const [first, second] = [0, 1].map(() => loggingServer({ capabilities: { resources: {} } }).server) as [
    Server,
    Server,
  ];
  const older = (server: Server) =>
    proxy(async () => clientOf((await served(server)).url, { protocolVersion: '2025-11-25' }));
  first.mount('origin', older(origin)).mount('second', older(second));
  second.mount('first', older(first));
  const { heard } = await watching(await clientOf(first), 'note://a', 'note://end');
  await origin.notify.resourceUpdated('note://a');
  await origin.notify.resourceUpdated('note://end');
  await soon(() => expect(heard).toContain('note://end'));
  await sleep(500);
  expect(heard.length).toBeLessThan(20);
});

test('what one mount hides is still heard of through another', async () => {
  const [hiding, showing] = [notes(), notes()];
  const gateway = loggingServer()
    .server.mount('hiding', transform(proxy(await clientOf(hiding.server)), { hide: ['note://a'] }))
    .mount('showing', proxy(await clientOf(showing.server)));
  const { heard } = await watching(await clientOf(gateway), 'note://a');
  expect(hiding.listens.size).toBe(0);
  await showing.server.notify.resourceUpdated('note://a');
  await soon(() => expect(heard).toEqual(['note://a']));
});

test('a URI that is refused after a restart costs no other', async () => {
  const lenient = await served(loggingServer().server.resource('note://{+id}', { name: 'note' }, () => ''));
  const client = await clientOf(loggingServer().server.mount('up', proxy(await clientOf(lenient.url))));
  const { heard } = await watching(client, 'note://a', 'note://refused');
  await lenient.close();
  const { server: strict, listens } = notes();
  await served(strict, Number(new URL(lenient.url).port));
  await soon(() => expect([...listens]).toEqual([['note://a']]));
  await soon(() => expect(heard).toEqual(['note://a']));
  await strict.notify.resourceUpdated('note://a');
  await soon(() => expect(heard).toEqual(['note://a', 'note://a']));
});

test('a URI that was dropped before a restart can be subscribed to again', async () => {
  const first = notes();
  const before = await served(first.server);
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(before.url)));
  const client = await clientOf(gateway, { protocolVersion: '2025-11-25' });
  const dropped = await watching(client, 'note://0');
  await watching(client, ...Array.from({ length: 8 }, (_, id) => `note://${id + 1}`));
  await soon(() => expect(first.listens.size).toBeLessThan(9));
  dropped.close();
  await before.close();
  const { server: after, listens } = notes();
  await served(after, Number(new URL(before.url).port));
  await soon(() => expect([...listens].flat()).toHaveLength(8));
  const { heard } = await watching(client, 'note://0');
  await after.notify.resourceUpdated('note://0');
  await soon(() => expect(heard).toEqual(['note://0']));
});

test('subscriptions that are made in an outage share one listen', async () => {
  const before = await served(notes().server);
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(before.url)));
  const client = await clientOf(gateway, { protocolVersion: '2025-11-25' });
  await before.close();
  const uris = Array.from({ length: 40 }, (_, id) => `note://${id}`);
  const { heard } = await watching(client, ...uris);
  const { server: after, listens } = notes();
  await served(after, Number(new URL(before.url).port));
  await expect.poll(() => heard.toSorted(), { timeout: 20_000 }).toEqual(uris.toSorted());
  expect(listens.size).toBe(1);
});

test('an upstream that acknowledges a listen and then fails it is asked again only after a pause', async () => {
  let opened = 0;
  const upstream = loggingServer().server.resource('note://{+id}', { name: 'note' }, () => '');
  upstream.use('subscriptions/listen', async ({ params }, _, next) => {
    if (!params.notifications.resourceSubscriptions) return next();
    opened++;
    next().catch(() => {});
    await sleep(20);
    throw new McpError(-32602, 'The watcher could not start');
  });
  const gateway = loggingServer().server.mount('up', proxy(await clientOf(upstream)));
  const start = performance.now();
  await watching(await clientOf(gateway), 'note://a');
  await soon(() => expect(opened).toBeGreaterThan(3));
  expect(performance.now() - start).toBeGreaterThan(600);
});

test.each(['http', 'in-process'])('over %s, a listen that met a full upstream is tried again', async (transport) => {
  const { server: upstream, listens } = notes({ limits: { listenStreams: 2 } });
  const link = await clientOf(transport === 'http' ? (await served(upstream)).url : upstream);
  const client = await clientOf(loggingServer().server.mount('up', proxy(link)));
  const fillers = [];
  for (let id = 0; id < 4; id++) fillers.push(await watching(client, `note://${id}`));
  const { heard } = await watching(client, 'note://a');
  expect([...listens].flat()).not.toContain('note://a');
  for (const filler of fillers) filler.close();
  await soon(() => expect(heard).toEqual(['note://a']));
});
