import type { Server, ServerOptions } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { provider, proxy, transform } from 'tenon-mcp/compose';
import { deadline, rateLimit, responseCache } from 'tenon-mcp/middleware';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { secret } from '../auth/support.js';
import { testServer } from '../support/server.js';

type Where = 'own' | 'mounted' | 'provided';
const quiet = { child: () => quiet, debug() {}, info() {}, warn() {}, error() {} };

/** Issues that belong to tenants. The tenant is a local, which middleware takes from the caller's name. */
function tracker(where: Where, options: Partial<ServerOptions> = {}) {
  const owners = new Map([
    ['1', 'oak'],
    ['2', 'elm'],
    ['last', 'oak'],
  ]);
  const define = (server: Server) =>
    server
      .use((_request, ctx, next) => next({ tenant: ctx.subject }))
      .resource(
        'issue://{id}',
        {
          name: 'issue',
          cache: { cacheScope: 'public' },
          authorize: async ({ id }, ctx) => owners.get(id) === ctx.locals.tenant,
          list: () => [{ uri: 'issue://1' }, { uri: 'issue://2' }],
        },
        ({ id }) => `Issue ${id}`,
      );
  const { server, masked } = testServer({ subscriptions: true, identified: true, secret, logger: quiet, ...options });
  if (where === 'own') define(server);
  if (where === 'mounted') server.mount('a', testServer().server.mount('b', define(testServer().server)));
  if (where === 'provided')
    server.mount(
      '',
      provider(({ server: made }) => define(made)),
    );
  return { server, owners, masked };
}

async function clientOf(server: Server, protocolVersion: '2026-07-28' | '2025-11-25', scopes: string[] = []) {
  const http = await serveHttp(server, { port: 0, identify: () => ({ subject: 'oak', scopes }) });
  const client = await connect(http.url, { protocolVersion });
  onTestFinished(async () => {
    await client.close();
    await http.close();
  });
  return client;
}

/** Gives the function that announces changes to `uris`, the last of which must be heard, and says which were. */
async function watch(client: Awaited<ReturnType<typeof clientOf>>, server: Server, uris: string[]) {
  const heard: string[] = [];
  const listening = await client.listen({ resourceSubscriptions: uris });
  (async () => {
    for await (const { params } of listening) heard.push(Object(params).uri);
  })().catch(() => {});
  const last = uris.at(-1) as string;
  return async () => {
    heard.length = 0;
    await vi.waitFor(async () => {
      for (const uri of uris) await server.notify.resourceUpdated(uri);
      await vi.waitFor(() => expect(heard).toContain(last), 1000);
    }, 4000);
    return [...new Set(heard)].sort();
  };
}

describe.each(['2026-07-28', '2025-11-25'] as const)('under %s', (revision) => {
  describe.each(['own', 'mounted', 'provided'] as const)('a resource that is %s', (where) => {
    test("another tenant's is neither read, listed nor granted", async () => {
      const client = await clientOf(tracker(where).server, revision);
      expect((await client.readResource('issue://1')).contents).toMatchObject([{ text: 'Issue 1' }]);
      await expect(client.readResource('issue://2')).rejects.toThrow('Resource not found');
      expect((await client.listResources()).map(({ uri }) => uri)).toEqual(['issue://1']);
      const granted = await client.listen({ resourceSubscriptions: ['issue://2'] }).then(
        ({ granted }) => granted,
        () => ({}),
      );
      expect(JSON.stringify(granted)).not.toContain('issue://2');
    });

    test('a watcher stops hearing once the right is withdrawn', async () => {
      const { server, owners, masked } = tracker(where);
      const changed = await watch(await clientOf(server, revision), server, ['issue://1', 'issue://last']);
      expect(await changed()).toEqual(['issue://1', 'issue://last']);
      owners.set('1', 'elm');
      expect(await changed()).toEqual(['issue://last']);
      expect(masked).toEqual([]);
    });
  });

  test("a provider's scopes guard listens, and what it does not define for a caller is not heard of", async () => {
    const { server } = testServer({ subscriptions: true, identified: true, secret, logger: quiet });
    const pages = provider(({ server: made }) =>
      made
        .resource('page://secret', { name: 's', tags: ['a'], scopes: ['admin'] }, () => '')
        .resource('page://open', { name: 'o', tags: ['a'] }, () => ''),
    );
    server.mount('', transform(pages, { includeTags: ['a'] }));
    const guest = await clientOf(server, revision);
    const granted = await guest.listen({ resourceSubscriptions: ['page://secret'] }).then(
      ({ granted }) => granted,
      () => ({}),
    );
    expect(JSON.stringify(granted)).not.toContain('page://secret');
    const changed = await watch(await clientOf(server, revision, ['admin']), server, [
      'page://theirs',
      'page://secret',
    ]);
    expect(await changed()).toEqual(['page://secret']);
  });

  test('checking a change uses up no rate limit', async () => {
    const { server } = tracker('own');
    server.use(rateLimit({ limit: 2, methods: ['subscriptions/listen'] }));
    const changed = await watch(await clientOf(server, revision), server, ['issue://1']);
    for (let turn = 0; turn < 4; turn++) expect(await changed()).toEqual(['issue://1']);
  });
});

test('no cache gets round it', async () => {
  const { server, owners } = tracker('own');
  const client = await clientOf(server.use(responseCache({ ttlMs: 60_000 })), '2026-07-28');
  expect(await client.readResource('issue://1')).toMatchObject({ cacheScope: 'private' });
  owners.delete('1');
  await expect(client.readResource('issue://1')).rejects.toThrow('Resource not found');
});

test.each(['mounted', 'provided'] as const)(
  'nor does a cache, if it is %s behind others that may have the URI',
  async (where) => {
    const { server: guarded, owners } = tracker(where);
    const upstream = await clientOf(
      testServer().server.resource('other://a', { name: 'a' }, () => ''),
      '2026-07-28',
    );
    const { server } = testServer();
    server.use(responseCache({ ttlMs: 60_000, key: (ctx) => ctx.subject ?? '' })).use(deadline(10_000));
    server.mount('', proxy(upstream)).mount(
      '',
      testServer().server.resource('issue://{id}', { name: 'none' }, () => undefined),
    );
    const client = await clientOf(server.mount('', guarded), '2026-07-28');
    await client.readResource('issue://1');
    owners.delete('1');
    await expect(client.readResource('issue://1')).rejects.toThrow('Resource not found');
  },
);

test.each(['own', 'mounted', 'provided'] as const)('nor does a cached list show what is %s', async (where) => {
  const { server, owners } = tracker(where);
  const client = await clientOf(server.use(responseCache({ ttlMs: 60_000, key: () => '' })), '2026-07-28');
  const listed = async () => (await client.listResources()).map(({ uri }) => uri);
  expect(await listed()).toContain('issue://1');
  owners.delete('1');
  expect(await listed()).not.toContain('issue://1');
});

test('a resource with one URI is listed only to those who may read it', async () => {
  const inner = testServer().server;
  for (const owner of ['oak', 'elm'])
    inner.resource(`plan://${owner}`, { name: owner, authorize: (_, ctx) => ctx.subject === owner }, () => '');
  for (const server of [inner, testServer().server.mount('a', inner)]) {
    const client = await clientOf(server, '2026-07-28');
    expect((await client.listResources()).map(({ uri }) => uri)).toEqual(['plan://oak']);
  }
});

test.each(['doc://elm/plan #2.md', 'doc://elm/a/b.md', 'doc://elm/100%.md', 'doc://elm/..', 'https://elm.example/'])(
  'a listed URI that its template cannot authorize is not shown: %s',
  async (uri) => {
    const { server } = testServer();
    server.resource(
      'doc://{owner}/{name}',
      {
        name: 'doc',
        authorize: ({ owner }, ctx) => owner === ctx.subject,
        list: () => [{ uri }, { uri: 'doc://oak/a' }],
      },
      () => '',
    );
    const client = await clientOf(server, '2026-07-28');
    expect((await client.listResources()).map(({ uri }) => uri)).toEqual(['doc://oak/a']);
  },
);

test('nor is a URI that one template lists and another refuses, and such a list is private', async () => {
  const { server } = testServer({ cache: { cacheScope: 'public', ttlMs: 1000 } });
  const uris = ['doc://home/oak', 'doc://home/elm', 'doc://readme'];
  server
    .resource('doc://home/{owner}', { name: 'home', authorize: ({ owner }, ctx) => owner === ctx.subject }, () => '')
    .resource('doc://{+path}', { name: 'any', list: () => uris.map((uri) => ({ uri })) }, () => '');
  const client = await clientOf(server, '2026-07-28');
  expect(await client.request('resources/list', {})).toMatchObject({
    resources: [{ uri: 'doc://home/oak' }, { uri: 'doc://readme' }],
    cacheScope: 'private',
  });
});

test('listing runs no authorize whose scopes the caller lacks', async () => {
  const { server } = testServer();
  const authorize = () => Promise.reject(new Error('Needs claims'));
  server
    .resource('doc://admin/{name}', { name: 'admin', scopes: ['admin'], authorize }, () => '')
    .resource('doc://{name}', { name: 'any', list: () => [{ uri: 'doc://admin/a' }, { uri: 'doc://b' }] }, () => '');
  const client = await clientOf(server, '2026-07-28');
  expect((await client.listResources()).map(({ uri }) => uri)).toEqual(['doc://b']);
});
