/** Streams that all calls share, when the far end hangs or the connection dies without a sign. */
import type { ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { proxy } from 'tenon-mcp/compose';
import { spawnServer } from 'tenon-mcp/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { Received } from '../support/messages.js';
import { listen } from '../support/raw-http.js';
import { connected, failure, tool } from './mock.js';

const timeout = { idleMs: 1_500 };
const patient = { timeout: { idleMs: 30_000 } };
const capabilities = { tools: { listChanged: true } };
const initialized = { protocolVersion: '2024-11-05', capabilities, serverInfo: { name: 'old', version: '1' } };

describe.each(['2026-07-28', '2024-11-05'] as const)('a child that speaks %s', (protocolVersion) => {
  /** Its tool blocks the process for `blockMs`, or with `waits` never answers while the process goes on serving. */
  const program = `
    const result = {
      ...${JSON.stringify({ ...initialized, capabilities: { tools: {} }, tools: [tool('pid')] })},
      resultType: 'complete', ttlMs: 0, cacheScope: 'private', supportedVersions: ['2026-07-28'],
      content: [{ type: 'text', text: String(process.pid) }],
    };
    require('node:readline').createInterface(process.stdin).on('line', (line) => {
      const { id, params } = JSON.parse(line);
      const { blockMs = 0, waits } = params?.arguments ?? {};
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs);
      if (id !== undefined && !waits) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    });`;

  async function start(isProxied = true) {
    const child = spawnServer({ command: process.execPath, args: ['-e', program] });
    const { client: upstream } = await connected(child, { protocolVersion, timeout });
    const gateway = () => connected(defineServer({ name: 'gateway', version: '1' }).mount('', proxy(upstream)));
    const client = isProxied ? (await gateway()).client : upstream;
    const pid = async (args = {}, options = {}) => (await client.callTool('pid', args, options)).content;
    return { upstream, pid, first: await pid() };
  }

  test('is restarted by a gateway once it hangs', async () => {
    const { pid, first } = await start();
    await expect(pid({ blockMs: 1e9 })).rejects.toThrow();
    await expect(pid()).rejects.toThrow();
    expect(await pid()).not.toEqual(first);
  });

  test('is restarted though the callers cancel before the gateway would time out', async () => {
    const { pid, first } = await start();
    const hasty = { timeout: { idleMs: 500 } };
    await expect(pid({ blockMs: 1e9 }, hasty)).rejects.toThrow();
    expect(await vi.waitFor(() => pid({}, hasty), 30_000)).not.toEqual(first);
  });

  test('is kept while a call that blocks it is still awaited', async () => {
    const { upstream, pid, first } = await start();
    const long = upstream.callTool('pid', { blockMs: 5_000 }, patient);
    for (const _ of [1, 2]) await pid().catch(() => {});
    expect([(await long).content, await pid()]).toEqual([first, first]);
  });

  test('is kept if only its calls hang', async () => {
    const { pid, first } = await start();
    for (const _ of [1, 2]) await expect(pid({ waits: true })).rejects.toThrow();
    expect(await pid()).toEqual(first);
  });

  test('is kept by a client that is no gateway', async () => {
    const { pid, first } = await start(false);
    for (const blockMs of [4_000, 0]) await pid({ blockMs }).catch(() => {});
    expect(await pid({}, patient)).toEqual(first);
  });
});

describe('an HTTP+SSE stream', () => {
  /** `forget` makes the open stream carry nothing more, and gives it to the test. POSTs are still accepted. */
  async function start({ limits = {}, refusesPings = false } = {}) {
    const streams: ServerResponse[] = [];
    const calls: unknown[] = [];
    let live: ServerResponse | undefined;
    const url = await listen(async (request, response) => {
      if (request.method === 'GET') {
        live = response.writeHead(200, { 'content-type': 'text/event-stream' });
        streams.push(live);
        return void live.write('event: endpoint\ndata: /messages\n\n');
      }
      if (request.url !== '/messages') return void response.writeHead(405).end();
      const { id, method } = (await json(request)) as Received;
      if (refusesPings && method === 'ping') return void response.writeHead(429).end();
      response.writeHead(202).end();
      if (method === 'tools/call') calls.push(id);
      if (id !== undefined) live?.write(answer(id));
    });
    const { client } = await connected(url, { timeout, limits });
    await client.callTool('t');
    function forget() {
      live = undefined;
      return streams.at(-1) as ServerResponse;
    }
    function keepAlive() {
      const timer = setInterval(() => live?.write(':\n\n'), 1_100);
      onTestFinished(() => clearInterval(timer));
      return sleep(1_500);
    }
    return { client, streams, calls, forget, keepAlive };
  }
  const answer = (id: unknown) =>
    `data: ${JSON.stringify({ jsonrpc: '2.0', id, result: { ...initialized, tools: [tool('t')], content: [] } })}\n\n`;

  test('is no silence while a result is arriving', async () => {
    const { client, calls, forget } = await start();
    const stream = forget();
    const trickle = async () => {
      for (const piece of answer(await vi.waitUntil(() => calls[1], 10_000))) {
        stream.write(piece);
        await sleep(12);
      }
    };
    expect((await Promise.all([client.callTool('t'), trickle()]))[0]).toMatchObject({ content: [] });
  });

  test('is replaced once calls and a ping go unanswered', async () => {
    const { client, forget } = await start();
    forget();
    for (const _ of [1, 2]) await expect(client.callTool('t')).rejects.toMatchObject(failure('timeout'));
    expect(await client.callTool('t')).toMatchObject({ content: [] });
  });

  test('is replaced for a listen once its keep-alives stop', async () => {
    const { client, streams, forget, keepAlive } = await start();
    await client.listen({ toolsListChanged: true });
    await keepAlive();
    forget();
    await vi.waitUntil(() => streams.length === 2, 30_000);
  });

  test('is kept if its ping was refused', async () => {
    const { client, calls, forget } = await start({ refusesPings: true });
    const stream = forget();
    await expect(client.callTool('t')).rejects.toMatchObject(failure('timeout'));
    const [hasty, awaited] = [
      client.callTool('t', {}, { timeout: { idleMs: 2_000 } }),
      client.callTool('t', {}, patient),
    ];
    await expect(hasty).rejects.toMatchObject(failure('timeout'));
    for (const id of calls.slice(2)) stream.write(answer(id));
    expect(await awaited).toMatchObject({ content: [] });
  });

  test('is kept without its keep-alives if no other may be opened', async () => {
    const { client, streams } = await start({ limits: { reconnects: 0 } });
    await sleep(1_100);
    streams[0]?.write(':\n\n');
    await sleep(6_000);
    expect(await client.callTool('t')).toMatchObject({ content: [] });
  });

  test('is kept without its keep-alives while a call is awaited', async () => {
    const { client, calls, forget, keepAlive } = await start();
    await keepAlive();
    const stream = forget();
    const answering = sleep(6_000).then(() => stream.write(answer(calls[1])));
    expect((await Promise.all([client.callTool('t', {}, patient), answering]))[0]).toMatchObject({ content: [] });
  });
});
