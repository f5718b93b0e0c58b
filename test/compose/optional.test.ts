import { setTimeout as sleep } from 'node:timers/promises';
import { type ListToolsResult, McpError } from 'tenon-mcp';
import { apps } from 'tenon-mcp/apps';
import { connect } from 'tenon-mcp/client';
import { provider, proxy, transform } from 'tenon-mcp/compose';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { gate, resultOf, testServer } from '../support/server.js';
import { request } from '../support/wire.js';
import { changesTo, clientOf, loggingServer, namesIn, soon, textOf } from './support.js';

const withTools = (...names: string[]) => {
  const { server } = testServer({ subscriptions: true });
  for (const name of names) server.tool(name, {}, () => name);
  return server;
};
const never = () => new Promise<never>(() => {});

describe('an optional mount', () => {
  test('that fails is left out, logged once, and announced when it returns', async () => {
    let isDown = true;
    const db = provider(({ server }) =>
      isDown ? Promise.reject(new Error('secret')) : server.tool('t', {}, () => 'ran'),
    );
    const { server, warnings } = loggingServer({ cache: { ttlMs: 60_000 } });
    const client = await clientOf(server.mount('', db, { optional: true }).mount('b', withTools('t')));
    const heard = await changesTo(client);
    expect([await namesIn(client), await namesIn(client)]).toEqual([['b_t'], ['b_t']]);
    expect(await resultOf(server, 'tools/list')).toMatchObject({ ttlMs: 0 });
    expect(textOf(await client.callTool('b_t'))).toBe('t');
    await expect(client.callTool('t')).rejects.toThrow('is unavailable');
    expect(warnings).toEqual([expect.stringMatching(/mount number 1.* left out of tools\/list: "secret"/)]);
    isDown = false;
    await soon(() => expect(heard.count).toBe(1));
    expect(await namesIn(client)).toEqual(['t', 'b_t']);
  });

  test('is asked beside the others', async () => {
    const [first, second] = [gate(), gate()];
    const meeting = (own: typeof first, other: typeof first) =>
      provider(async ({ server }) => {
        own.open();
        await other.opened;
        server.tool('t', {}, () => '');
      });
    const { server } = loggingServer();
    server
      .mount('a', meeting(first, second), { optional: true })
      .mount('b', meeting(second, first), { optional: true });
    expect(await namesIn(await clientOf(server))).toEqual(['a_t', 'b_t']);
  });

  test('that is too slow for every list is not announced without end', async () => {
    const { server, warnings } = loggingServer();
    const client = await clientOf(
      server.mount(
        'a',
        provider(() => sleep(60)),
        { optional: true, waitMs: 40 },
      ),
    );
    const heard = await changesTo(client);
    await client.listTools();
    await soon(() => expect(heard.count).toBe(1));
    await client.listTools();
    await sleep(600);
    expect([heard.count, warnings.length]).toEqual([1, 3]);
  });

  test('that is stalled or dead does not hold up a read of a later mount', async () => {
    const upstream = withTools().resource('up://a', { name: 'a' }, () => 'up');
    const link = await clientOf(upstream);
    upstream.use(never);
    const { server } = loggingServer();
    server.mount('a', proxy(link), { optional: true, waitMs: 50 });
    server.mount(
      'b',
      withTools().resource('later://a', { name: 'a' }, () => 'later'),
    );
    const client = await clientOf(server);
    expect((await client.readResource('later://a')).contents).toMatchObject([{ text: 'later' }]);
    await link.close();
    expect((await client.readResource('later://a')).contents).toMatchObject([{ text: 'later' }]);
    await expect(client.readResource('up://a')).rejects.toThrow('The mount "a" is unavailable');
  });

  test('may be an upstream that is down when the gateway starts', async () => {
    let isUp = false;
    const { server } = loggingServer();
    const upstream = proxy(() => (isUp ? clientOf(withTools('t')) : Promise.reject(new Error('down'))));
    const client = await clientOf(server.mount('a', upstream, { optional: true }));
    const heard = await changesTo(client);
    expect(await namesIn(client)).toEqual([]);
    isUp = true;
    await soon(() => expect(heard.count).toBeGreaterThan(0));
    expect(textOf(await client.callTool('a_t'))).toBe('t');
  });

  test.each([{ optinal: true }, { waitMs: 5 }, { optional: true, waitMs: 0 }])('refuses %j', (options) => {
    expect(() => withTools().mount('a', withTools(), options)).toThrow(TypeError);
  });
});

test.each([
  ['fails', () => Promise.reject(new Error('down'))],
  ['stalls', never],
])('when a required mount %s, a call goes unchecked, unless the client is strict', async (how, provide) => {
  const { server, warnings } = loggingServer();
  server.tool('own', {}, () => 'ran').mount('db', provider(provide));
  const diagnostics: string[] = [];
  const timeout = { idleMs: 2_000 };
  const client = await clientOf(server, { timeout, onDiagnostic: ({ message }) => diagnostics.push(message) });
  expect(textOf(await client.callTool('own'))).toBe('ran');
  expect(diagnostics).toEqual([expect.stringContaining('goes unchecked')]);
  if (how === 'stalls') return;
  expect(warnings).toEqual(['The mount "db" failed to answer tools/list: "down"']);
  await expect((await clientOf(server, { strict: true })).callTool('own')).rejects.toMatchObject({ code: -32603 });
});

test.each(['2026-07-28', '2025-11-25'] as const)(
  'a proxy hears a restarted %s upstream',
  async (protocolVersion) => {
    const first = await serveHttp(withTools('old'), { port: 0 });
    const link = await connect(first.url, { protocolVersion });
    const client = await clientOf(loggingServer().server.mount('a', proxy(link)));
    const heard = await changesTo(client);
    expect(await namesIn(client)).toEqual(['a_old']);
    await first.close();
    const restarted = withTools('new');
    const second = await serveHttp(restarted, { port: Number(new URL(first.url).port) });
    onTestFinished(() => link.close().then(second.close));
    await soon(() => expect(heard.count).toBeGreaterThan(0));
    expect(await namesIn(client)).toEqual(['a_new']);
    heard.count = 0;
    restarted.tool('later', {}, () => '');
    await soon(() => expect(heard.count).toBeGreaterThan(0));
  },
  60_000,
);

describe('paging under mounts', () => {
  const names = Array.from({ length: 12 }, (_, index) => `t${index}`);

  test('asks an upstream once, and a paged server once a page', async () => {
    const asked: string[] = [];
    const counted = (name: string, pageSize?: number) => {
      const { server } = testServer(pageSize ? { pageSize } : {});
      for (const each of names) server.tool(each, {}, () => '');
      return server.use('tools/list', (_request, _ctx, next) => {
        asked.push(name);
        return next();
      });
    };
    const { server } = testServer({ pageSize: 8 });
    server.mount('a', counted('a', 2)).mount('b', proxy(await clientOf(counted('b'))));
    expect(await namesIn(await clientOf(server))).toEqual(
      ['a', 'b'].flatMap((p) => names.map((name) => `${p}_${name}`)),
    );
    expect(asked.sort().join('')).toBe('aaab');
  });

  test("one caller's cursor gives another only its own list, and middleware changes only its own copy", async () => {
    const inner = withTools(...names).use('tools/list', async (_request, ctx, next) => {
      if (ctx.subject === 'eve') throw new McpError(403, 'No');
      const result = (await next()) as unknown as ListToolsResult;
      return ctx.subject === 'ann' ? result : { ...result, tools: result.tools.slice(0, 3) };
    });
    const server = testServer({ pageSize: 2 })
      .server.mount('a', inner)
      .use('tools/list', async (_request, ctx, next) => {
        const result = (await next()) as unknown as ListToolsResult;
        for (const tool of result.tools) tool.inputSchema.title = `${tool.inputSchema.title ?? ''}${ctx.subject}`;
        return result;
      });
    const page = (subject: string, cursor?: unknown) =>
      server.handle(request('tools/list', { cursor }), { identity: { subject } });
    const cursor = (await page('ann'))?.result?.nextCursor;
    for (const _ of [1, 2]) {
      expect((await page('ann', cursor))?.result?.tools).toMatchObject([
        { inputSchema: { title: 'ann' } },
        { name: 'a_t3' },
      ]);
    }
    expect((await page('bob', cursor))?.result?.tools).toMatchObject([{ name: 'a_t2', inputSchema: { title: 'bob' } }]);
    expect((await page('eve', cursor))?.error).toMatchObject({ code: 403 });
  });
});

test("an app's view calls its own tools without their prefix, and middleware sees the real name", async () => {
  const app = () => {
    const ui = apps({ 'ui://map': { html: '<!doctype html>' } });
    return testServer({ extensions: [ui] })
      .server.tool('pan', { tags: ['maps'], _meta: ui.link('ui://map', { visibility: ['app'] }) }, () => 'moved')
      .tool('show', { _meta: ui.link('ui://map', { visibility: ['model'] }) }, () => 'shown');
  };
  for (const source of [app(), proxy(await clientOf(app()))]) {
    const seen: unknown[] = [];
    const server = withTools().mount('map', source).mount('plain', withTools('t'));
    server.use('tools/call', ({ params }, _ctx, next) => {
      seen.push(params.name);
      return next();
    });
    const client = await clientOf(server);
    expect([textOf(await client.callTool('pan')), seen]).toEqual(['moved', ['map_pan']]);
    for (const name of ['show', 't']) await expect(client.callTool(name)).rejects.toThrow('Unknown tool');
    server.mount('untagged', transform(app(), { includeTags: ['public'] }));
    server.mount('excluded', transform(app(), { excludeTags: ['maps'] }));
    expect(textOf(await client.callTool('pan'))).toBe('moved');
    server.mount('other', transform(app(), { includeTags: ['maps'] }));
    await expect(client.callTool('pan')).rejects.toThrow('needs its prefix');
  }
});

test("a second mount that is refused leaves the first one its view's tools", async () => {
  const ui = apps({ 'ui://map': { html: '<!doctype html>' } });
  const app = testServer({ extensions: [ui] })
    .server.tool('pan', { tags: ['maps'], _meta: ui.link('ui://map', { visibility: ['app'] }) }, () => 'moved')
    .tool('zoom', { tags: ['maps'] }, () => 'zoomed');
  const view = transform(app, { includeTags: ['maps'] });
  const client = await clientOf(withTools().mount('map', view));
  expect(() => withTools('map_zoom').mount('map', view)).toThrow('map_zoom');
  expect(textOf(await client.callTool('pan'))).toBe('moved');
});

describe('an edit', () => {
  const input = z.object({ owner: z.string(), user: z.string(), title: z.string() });
  const issues = () =>
    testServer()
      .server.tool('open', { input, description: 'Opens.', annotations: { idempotentHint: true } }, (args) =>
        JSON.stringify(args),
      )
      .prompt('draft', { input }, (args) => JSON.stringify(args));

  test('rewrites what is listed, and fills arguments that callers cannot set', async () => {
    const change = {
      description: (old: string) => `${old} At Acme.`,
      annotations: { destructiveHint: false },
      arguments: { owner: 'acme', user: async (ctx: { subject?: string | undefined }) => ctx.subject },
    };
    const view = transform(issues(), { rename: { open: 'file' }, edit: { open: change, draft: change } });
    const client = await connect(testServer().server.mount('a', view), { identity: { subject: 'ann' } });
    onTestFinished(client.close);
    const [tool] = await client.listTools();
    expect(tool).toMatchObject({
      description: 'Opens. At Acme.',
      annotations: { idempotentHint: true, destructiveHint: false },
    });
    expect(JSON.stringify([tool?.inputSchema, await client.listPrompts()])).not.toMatch(/owner|user/);
    const filled = JSON.stringify({ owner: 'acme', user: 'ann', title: 'Bug' });
    expect(textOf(await client.callTool('a_file', { title: 'Bug' }))).toBe(filled);
    // @ts-expect-error The argument is gone from the types too.
    expect(textOf(await client.callTool('a_file', { title: 'Bug', owner: 'other' }))).toBe(filled);
    expect((await client.getPrompt('a_draft', { title: 'Bug' })).messages).toMatchObject([
      { content: { text: filled } },
    ]);
  });

  test('hides an argument that is mirrored in a header, or defined through a reference', async () => {
    const owner = { type: 'string', 'x-mcp-header': 'Owner' } as const;
    const $defs = { base: { properties: { user: { type: 'string' } }, required: ['user'] } } as const;
    const schema = { type: 'object', properties: { owner }, allOf: [{ $ref: '#/$defs/base' }], $defs } as const;
    const inner = withTools().tool('t', { input: schema }, (args) => JSON.stringify(args));
    const view = transform(inner, { edit: { t: { arguments: { owner: 'acme', user: 'ann' } } } });
    const { url, close } = await serveHttp(withTools().mount('', view), { port: 0 });
    onTestFinished(close);
    const client = await clientOf(url);
    expect((await client.listTools())[0]?.inputSchema.allOf).toEqual([{ allOf: [{ properties: {}, required: [] }] }]);
    expect(JSON.parse(textOf(await client.callTool('t')))).toEqual({ owner: 'acme', user: 'ann' });
  });

  test('that is misspelt is refused', () => {
    expect(() => transform(issues(), { edit: { open: { args: {} } } } as never)).toThrow('no option "args"');
  });
});
