import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { defineServer } from 'tenon-mcp';
import type { CallOptions, Transport } from 'tenon-mcp/client';
import { serveStdio, spawnServer } from 'tenon-mcp/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { events, scripted } from '../legacy/scripted-server.js';
import { collect } from '../support/messages.js';
import { complete, connected, type Exchange, failure, listing, mocked, mockServer, tool } from './mock.js';

const reading = (cacheScope: string) => ({
  'resources/read': ({ turn }: Exchange) => ({
    ...complete,
    ttlMs: 600_000,
    cacheScope,
    contents: [{ uri: 'a://1', text: `${turn}` }],
  }),
});

const tenants: [string, (name: string) => CallOptions][] = [
  ['meta', (tenant) => ({ meta: { tenant } })],
  ['nested meta', (tenant) => ({ meta: { 'acme.example/who': { at: new URL(`a://${tenant}`) } } })],
  ['a header', (tenant) => ({ headers: { 'x-tenant': tenant, 'X-Request-ID': crypto.randomUUID() } })],
];

describe('a private answer', () => {
  test.each([...tenants, ['baggage', (tenant) => ({ headers: { baggage: `tenant=${tenant}` } })]] as typeof tenants)(
    'is kept for each tenant that %s names',
    async (_, as) => {
      const { client } = await mocked(reading('private'));
      const read = [];
      for (const tenant of 'ABAB') read.push(...(await client.readResource('a://1', as(tenant))).contents);
      expect(read).toMatchObject([...'0101'].map((text) => ({ text })));
    },
  );

  test('is kept apart by the meta that middleware adds, and a public one is not', async () => {
    for (const [scope, reads] of [
      ['private', 2],
      ['public', 1],
    ] as const) {
      const { client, sent } = await mocked(reading(scope));
      let tenant = '';
      client.use((_request, _ctx, next) => next({ meta: { tenant, traceparent: crypto.randomUUID() } }));
      for (tenant of 'ABA') await client.readResource('a://1');
      expect(sent('resources/read')).toHaveLength(reads);
    }
  });
});

describe("tools' definitions", () => {
  test.each(tenants)('are listed once for each tenant that %s names', async (_, as) => {
    const { client, sent } = await mocked({
      'tools/list': ({ turn }) => listing(tool('t', { outputSchema: { type: 'object', required: [`${turn}`] } })),
      'tools/call': ({ turn }) => ({ ...complete, content: [], structuredContent: { [turn % 2]: true } }),
    });
    for (const tenant of 'ABABAB') await client.callTool('t', {}, as(tenant));
    expect(sent('tools/list')).toHaveLength(2);
  });

  test('are not listed again for ids, traces, or headers in another order', async () => {
    const { client, sent } = await mocked();
    await client.callTool('t');
    for (const name of [
      'x-request-id',
      'X-Correlation-Id',
      'traceparent',
      'tracestate',
      'baggage',
      'X-B3-SpanId',
      'requestId',
    ])
      await client.callTool('t', {}, { headers: { [name]: 'one' }, meta: { [name]: 'one' } });
    for (const headers of [
      { a: '1', b: '2' },
      { B: '2', a: '1' },
    ])
      await client.callTool('t', {}, { headers });
    expect(sent('tools/list')).toHaveLength(2);
  });

  test('are bounded, and those of the caller that was idle longest go', async () => {
    const large = listing(tool('t', { description: 'x'.repeat(400) }));
    const { client, sent } = await mocked({ 'tools/list': large }, { limits: { heldBytes: 1_200 } });
    for (const tenant of 'ABACAB') await client.callTool('t', {}, { meta: { tenant } });
    expect(sent('tools/list').map(({ params }) => params._meta.tenant)).toEqual([...'ABCB']);
  });
});

describe('a child', () => {
  const args = [fileURLToPath(new URL('unruly-server.js', import.meta.url))];
  const start = (...more: string[]) =>
    connected(spawnServer({ command: process.execPath, args: [...args, ...more] }), {
      limits: { reconnects: 2, probeMs: 500 },
    });

  test('is restarted any number of times if good calls come between', async () => {
    const { client } = await start();
    for (let crashes = 0; crashes < 4; crashes++) {
      await expect(client.callTool('crash')).rejects.toMatchObject(failure('closed', 'code 9'));
      expect((await client.callTool('pid')).structuredContent).toBeTypeOf('number');
    }
  });

  test('keeps a listen open through those restarts', async () => {
    const server = defineServer({ name: 'frail', version: '1', subscriptions: true }).tool('t', {}, () => 'done');
    let crash = () => {};
    let starts = 0;
    const open: Transport['open'] = (listener) => {
      const [input, output] = [new PassThrough(), new PassThrough()];
      createInterface(output).on('line', (line) => listener.onMessage(line));
      const serving = serveStdio(server, { input, output });
      starts++;
      crash = () => listener.onClose();
      return { send: (text) => input.write(`${text}\n`), close: async () => (await serving).close() };
    };
    const { client } = await connected({ open, reopens: true }, { limits: { reconnects: 2 } });
    const changes = await client.listen({ toolsListChanged: true });
    const next = changes.next();
    for (const start of [2, 3, 4, 5]) {
      await client.callTool('t');
      crash();
      await vi.waitUntil(() => starts === start, 10_000);
    }
    await client.callTool('t');
    server.tool('u', {}, () => 'new');
    expect((await next).value).toMatchObject({ method: 'notifications/tools/list_changed' });
  });

  test("inherits the trusted certificates and Windows's folders", async () => {
    const names = [
      'SSL_CERT_FILE',
      'REQUESTS_CA_BUNDLE',
      'ProgramData',
      'ProgramFiles(x86)',
      'PROGRAMW6432',
      'NODE_EXTRA_CA_CERTS',
    ];
    for (const name of [...names, 'SSL_KEY_PASSWORD']) vi.stubEnv(name, '/missing');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { structuredContent } = await (await start()).client.callTool('env');
    expect(structuredContent).toMatchObject(Object.fromEntries(names.map((name) => [name, '/missing'])));
    expect(structuredContent).not.toHaveProperty('SSL_KEY_PASSWORD');
  });
});

test("a listen does not multiply the budget of an older server's stream", async () => {
  const { client, heard } = await scripted({ GET: () => events('') }, { limits: { reconnects: 2 } });
  const changes = await client.listen({ toolsListChanged: true });
  await expect(collect(changes)).rejects.toMatchObject(failure('closed', 'limits.reconnects'));
  expect(heard('GET')).toHaveLength(3);
});

describe("the client's own headers", () => {
  test.each(['target', 'options'])('name a caller when they change in its %s', async (place) => {
    const { url } = await mockServer(reading('private'));
    const headers = { Authorization: 'Bearer first' };
    const { client } = await (place === 'target' ? connected({ url, headers }) : connected(url, { headers }));
    const read = async () => (await client.readResource('a://1')).contents;
    expect([await read(), await read()]).toMatchObject([[{ text: '0' }], [{ text: '0' }]]);
    headers.Authorization = 'Bearer second';
    expect(await read()).toMatchObject([{ text: '1' }]);
  });

  test('that change during a read keep its answer out of the cache', async () => {
    const headers = { 'x-user': 'first' };
    const { client } = await mocked(reading('private'), { headers });
    const read = client.readResource('a://1');
    headers['x-user'] = 'second';
    await read;
    headers['x-user'] = 'first';
    expect((await client.readResource('a://1')).contents).toMatchObject([{ text: '1' }]);
  });

  test('that change and change back during a read keep its answer from the first caller', async () => {
    const headers = { 'x-user': 'first' };
    const read = ({ headers: sent }: Exchange) => {
      headers['x-user'] = 'first';
      return { ...complete, ttlMs: 600_000, cacheScope: 'private', contents: [{ uri: 'a://1', text: sent['x-user'] }] };
    };
    const { client } = await mocked({ 'resources/read': read }, { headers });
    const early = client.readResource('a://1');
    headers['x-user'] = 'second';
    expect((await early).contents).toMatchObject([{ text: 'second' }]);
    expect((await client.readResource('a://1')).contents).toMatchObject([{ text: 'first' }]);
  });

  test('cost no listing when they differ in each request', async () => {
    const headers = Object.defineProperty({}, 'x-nonce', { enumerable: true, get: () => crypto.randomUUID() });
    const { client, sent } = await mocked({ 'tools/list': () => listing(tool('t')) }, { headers });
    await client.callTool('t');
    await client.callTool('t');
    expect(sent('tools/list')).toHaveLength(1);
  });

  test("give way to a call's `Headers`, and a function is refused", async () => {
    const { client, sent } = await mocked({}, { headers: { authorization: 'Bearer service' } });
    const callWith = (headers: unknown) => client.callTool('t', {}, { headers: headers as never });
    await callWith(new Headers({ authorization: 'Bearer user' }));
    expect(sent('tools/call')[0]?.headers.authorization).toBe('Bearer user');
    await expect(callWith(() => ({}))).rejects.toThrow('headers must be an object, not a function');
    await expect(callWith(Promise.resolve({}))).rejects.toThrow('or a promise');
    await expect(callWith({ 'x-user': () => '' })).rejects.toThrow('The header "x-user" must be a string');
  });
});
