/** What test runners do to a program: they give it a realm of its own, and fake its timers. */
import { PassThrough } from 'node:stream';
import { runInNewContext } from 'node:vm';
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import { parseMessage } from 'tenon-mcp/protocol';
import { serveStdio, spawnServer } from 'tenon-mcp/stdio';
import { testClient } from 'tenon-mcp/testing';
import { afterEach, expect, test, vi } from 'vitest';
import { isRunning } from '../support/dev.js';
import { unruly } from './support.js';

afterEach(() => void vi.useRealTimers());

const foreignBytes = (text: string): Uint8Array =>
  runInNewContext('Uint8Array.from(bytes)', { bytes: Buffer.from(text) });

test("another realm's bytes are a message, a secret and a resource", async () => {
  expect(parseMessage(foreignBytes('{"jsonrpc":"2.0","id":1,"method":"ping"}'))).toMatchObject({ kind: 'request' });
  const server = defineServer({ name: 'shop', version: '1', secret: foreignBytes('s'.repeat(32)) });
  await using client = await testClient(server.resource('shop://oak', { name: 'oak' }, () => foreignBytes('oak')));
  expect((await client.readResource('shop://oak')).contents).toMatchObject([{ blob: 'b2Fr' }]);
});

test("another realm's error is logged by its message, and names its cause", async () => {
  const error = runInNewContext('new TypeError("fetch failed", { cause: new Error("ECONNREFUSED") })');
  const server = defineServer({ name: 'shop', version: '1' }).tool('log', {}, async (_, ctx) => {
    await ctx.log('error', error);
    return '';
  });
  await using client = await testClient(server);
  await client.callTool('log');
  expect(client.recorded.logs).toMatchObject([{ data: 'fetch failed' }]);
  await expect(connect('https://shop.example.test', { fetch: () => Promise.reject(error) })).rejects.toThrow(
    'fetch failed (ECONNREFUSED)',
  );
});

test('an idle HTTP server and a child close under fake timers', async () => {
  const listening = await serveHttp(defineServer({ name: 'shop', version: '1' }), { port: 0 });
  await (await connect(listening.url)).close();
  const client = await connect(spawnServer(unruly));
  const pid = (await client.callTool('pid')).structuredContent as number;
  vi.useFakeTimers();
  await Promise.all([listening.close(), client.close()]);
  expect(isRunning(pid)).toBe(false);
});

test('a module that is evaluated again cannot serve stdio beside its earlier self', async () => {
  const serve = () => serveStdio(defineServer({ name: 'shop', version: '1' }), { input: new PassThrough() });
  const first = await serve();
  await expect(serve().finally(first.close)).rejects.toThrow('stdio is already being served');
  await using _second = await serve();
  await first.close();
  await expect(serve()).rejects.toThrow('stdio is already being served');
});
