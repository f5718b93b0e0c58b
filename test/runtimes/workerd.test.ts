import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import { defineServer } from 'tenon-mcp';
import { type ClientOptions, connect } from 'tenon-mcp/client';
import { createNodeHandler } from 'tenon-mcp/node';
import { afterAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { folder, start } from './runtimes.js';

const schema = { type: 'object', properties: { ok: { type: 'boolean' } } } as const;
const cancelled = vi.fn();
const upstream = createNodeHandler(
  defineServer({ name: 'upstream', version: '1.0.0' })
    .tool('hello', {}, () => 'Hello')
    .tool('ask', { replay: true }, async (_, ctx) => (await ctx.elicit('ok', { message: 'Sure?', schema })).action)
    .tool('long', {}, async (_, ctx) => {
      ctx.signal.addEventListener('abort', cancelled);
      for (let step = 1; step < 300 && !ctx.isCancelled; step++) await sleep(100, ctx.reportProgress(step));
      return '';
    }),
);
/** By path, how long an answer takes. */
const delays: Record<string, number> = { '/allowed': 50, '/cold': 1_000, '/slow': 2_500 };
const listener = createServer(async (request, response) => {
  await sleep(delays[request.url ?? ''] ?? 0);
  if (request.url === '/allowed') response.end();
  else upstream(request, response);
});
await once(listener.listen(0, '127.0.0.1'), 'listening');
const worker = await startWorker(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`);
afterAll(() => {
  worker.kill('SIGKILL');
  listener.close().closeAllConnections();
});

/** Bundled against the installed package, with a network that ends at loopback. */
async function startWorker(origin: string) {
  const contents = readFileSync(join(import.meta.dirname, 'gateway-worker.ts'));
  await build({
    stdin: { contents, loader: 'ts', resolveDir: inject('consumer') },
    outfile: join(folder, 'gateway.js'),
    bundle: true,
    format: 'esm',
    define: { UPSTREAM: JSON.stringify(origin) },
  });
  const modules = '[(name = "worker", esModule = embed "gateway.js")]';
  const settings = 'compatibilityDate = "2026-01-01", compatibilityFlags = ["enable_request_signal"]';
  writeFileSync(
    join(folder, 'gateway.capnp'),
    `const config :import "/workerd/workerd.capnp".Config = (
      services = [(name = "main", worker = (modules = ${modules}, ${settings})), (name = "internet", network = (allow = ["local"]))],
      sockets = [(name = "http", address = "127.0.0.1:0", service = "main")],
    );`,
  );
  return start({
    command: createRequire(import.meta.url)('workerd').default,
    args: ['serve', 'gateway.capnp', '--control-fd=1'],
  });
}

async function clientOf(path: string, options: ClientOptions = {}) {
  const client = await connect(`http://127.0.0.1:${(await worker.said).port}/${path}`, options);
  onTestFinished(client.close);
  return client;
}

const patiently = { timeout: 40_000, interval: 500 };

test('a search is defined in the global scope', async () => {
  const found = await (await clientOf('search')).callTool('search_tools', { query: 'plane' });
  expect(found.structuredContent).toMatchObject({ tools: [{ name: 'plane' }] });
});

test.each(['2026-07-28', '2025-11-25'] as const)(
  'under %s, a change whose authorize outlasts the announcing request is heard',
  async (protocolVersion) => {
    const client = await clientOf('notes', { protocolVersion });
    const changes = await client.listen({ resourceSubscriptions: ['note://a'] });
    for (const _ of [1, 2]) {
      await client.callTool('touch');
      expect((await changes.next()).value).toMatchObject({ params: { uri: 'note://a' } });
    }
  },
);

test("an older upstream's question is answered in a later request", async () => {
  const client = await clientOf('older', { onElicit: () => sleep(300, { action: 'decline' as const }) });
  expect((await client.callTool('ask')).content).toMatchObject([{ text: 'decline' }]);
});

test('a cancellation reaches an older upstream', async () => {
  const client = await clientOf('older');
  const stop = new AbortController();
  await expect(client.callTool('long', {}, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow();
  await vi.waitFor(() => expect(cancelled).toHaveBeenCalled(), { timeout: 15_000 });
});

test('a proxy recovers from a first connection that outlasted its request', async () => {
  const client = await clientOf('hurried');
  await expect(client.listTools()).rejects.toThrow();
  delays['/cold'] = 0;
  await vi.waitFor(async () => expect(await client.listTools({ cache: false })).toHaveLength(3), patiently);
});

test('an optional mount that stalled returns, though it stays slower than a stalled one may be', async () => {
  const client = await clientOf('optional');
  expect(await client.listTools()).toEqual([]);
  delays['/slow'] = 300;
  await vi.waitFor(async () => expect(await client.listTools({ cache: false })).toHaveLength(3), patiently);
});
