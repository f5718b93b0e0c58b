/** Tenon inside another program: its own transports, its service manager, and its timers. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import { defineServer } from 'tenon-mcp';
import type { Transport } from 'tenon-mcp/client';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { start } from '../cli/support.js';
import { connected, failure } from '../client/mock.js';
import { saying } from '../oauth/world.js';
import { root } from '../support/installed.js';
import { parsePage } from '../support/markdown.js';
import { scratchFolder } from '../support/tenon.js';
import { quiet } from '../tasks/support.js';
import { programOf } from './support.js';

const folder = scratchFolder();
const shop = (options = {}) =>
  defineServer({ name: 'shop', version: '1', ...options }).tool('oak', {}, () => 'in stock');

/** Passes the listener's methods as callbacks, with a second argument such as `ws` gives. */
const overPort = (port: MessagePort): Transport => ({
  open({ onMessage, onClose }) {
    port.on('message', (data) => Reflect.apply(onMessage, port, [data, true]));
    port.addEventListener('close', onClose);
    return { send: (text) => port.postMessage(text), close: () => port.close() };
  },
});

test("a listener's methods work as callbacks, whatever else those are given", async () => {
  const server = shop().tool('hang', {}, () => new Promise<string>(() => {}));
  const { port1, port2 } = new MessageChannel();
  port2.on('message', async (text) => {
    port2.postMessage(new TextEncoder().encode(JSON.stringify(await server.handle(text))).buffer);
  });
  const { client } = await connected(overPort(port1));
  expect(await client.callTool('oak')).toMatchObject(saying('in stock'));
  const hanging = client.callTool('hang');
  port2.close();
  await expect(hanging).rejects.toMatchObject(failure('closed', 'the server closed it'));
});

function servingBoth() {
  const source = `import { defineServer } from 'tenon-mcp';
    import { serveHttp } from 'tenon-mcp/node';
    import { serveStdio } from 'tenon-mcp/stdio';
    const server = defineServer({ name: 'shop', version: '1' }).tool('oak', {}, () => 'in stock');
    const { url } = await serveHttp(server, { port: 0 });
    await (await serveStdio(server)).closed;
    console.error(url);`;
  return start(programOf(folder, 'both.mts', source));
}

test('an empty stdin leaves the same server on HTTP', async () => {
  const { child, sees } = servingBoth();
  child.stdin.end();
  const [url] = await sees(/http:\S+/);
  await sleep(1_000);
  expect(await (await connected(url)).client.callTool('oak')).toMatchObject(saying('in stock'));
});

test('a stdio client that leaves ends the process, although it also serves HTTP', async () => {
  const { child } = servingBoth();
  child.stdin.end('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('serveHttp works where a timer is a number', async () => {
  const { setInterval } = globalThis;
  const timers = vi.spyOn(globalThis, 'setInterval');
  timers.mockImplementation(((callback: () => void, ms: number) => Number(setInterval(callback, ms))) as never);
  onTestFinished(() => timers.mockRestore());
  await using server = await serveHttp(shop(), { port: 0 });
  expect(await (await connected(server.url)).client.callTool('oak')).toMatchObject(saying('in stock'));
});

test('serveHttp says which port it took when it was given none', async () => {
  const warn = vi.fn();
  await using server = await serveHttp(shop({ logger: { ...quiet, warn } }), { port: undefined as never });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining(server.url));
});

test('a cluster worker warns if its server has no secret', async () => {
  const source = `import cluster from 'node:cluster';
    import { defineServer } from 'tenon-mcp';
    import { createNodeHandler } from 'tenon-mcp/node';
    const role = cluster.isWorker ? 'worker' : 'primary';
    createNodeHandler(defineServer({ name: role, version: '1' }));
    createNodeHandler(defineServer({ name: 'sealed', version: '1', secret: 's'.repeat(32) }));
    if (cluster.isWorker) cluster.worker.disconnect();
    else cluster.fork();`;
  const { stderr } = await start(programOf(folder, 'cluster.mts', source)).ended;
  expect(stderr).toMatch(/^\[worker\] This is a cluster worker with no `secret`.*\n$/);
});

test("a platform's request need not have a signal", async () => {
  const handler = createFetchHandler(shop());
  const fetch = (url: string, init: RequestInit) =>
    handler(Object.defineProperty(new Request(url, init), 'signal', { value: undefined }));
  const { client } = await connected('https://shop.example.test/mcp', { fetch });
  expect(await client.callTool('oak')).toMatchObject(saying('in stock'));
});

test.each(['2026-07-28', '2025-11-25'] as const)("the manual's own transport serves %s", async (protocolVersion) => {
  const { blocks } = parsePage(readFileSync(join(root, 'docs/transport-reference.md'), 'utf8'));
  writeFileSync(join(folder, 'serve-port.ts'), blocks[0]?.code ?? '');
  const { servePort } = await import(join(folder, 'serve-port.ts'));
  const { port1, port2 } = new MessageChannel();
  const text = 'oak\u2028é'.repeat(20_000);
  servePort(
    shop().tool('long', {}, () => text),
    port2,
  );
  const { client } = await connected(overPort(port1), { protocolVersion });
  const results = await Promise.all(Array.from({ length: 20 }, () => client.callTool('long')));
  expect(results).toMatchObject(Array(20).fill(saying(text)));
});
