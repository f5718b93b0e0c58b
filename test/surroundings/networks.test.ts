/** Connections that die without a sign, links that are slow, and failures whose cause `fetch` hides. */
import { once } from 'node:events';
import { type AddressInfo, createConnection, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connected, done, type Exchange, failure, mocked, notification } from '../client/mock.js';
import { issuerMetadata, World } from '../oauth/world.js';
import { listen } from '../support/raw-http.js';
import { started, taskClient, taskServer } from '../tasks/support.js';

/** Serves through a router that can forget its open connections, which then carry nothing and never close. */
async function behindRouter(server: Parameters<typeof serveHttp>[0]) {
  const served = await serveHttp(server, { port: 0 });
  const sockets: Socket[] = [];
  const router = createServer((near) => {
    const far = createConnection(Number(new URL(served.url).port), '127.0.0.1');
    near.pipe(far).pipe(near);
    sockets.push(...[near, far].map((socket) => socket.on('error', () => {})));
  });
  await once(router.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(async () => {
    router.close();
    for (const socket of sockets) socket.destroy();
    await served.close();
  });
  return {
    url: `http://127.0.0.1:${(router.address() as AddressInfo).port}/mcp`,
    forget() {
      for (const socket of sockets) socket.unpipe();
    },
  };
}

describe('a connection that has gone silent', () => {
  const timeout = { idleMs: 4_500 };

  test('does not cost a task its result', async () => {
    const { server, finish } = taskServer({ pollIntervalMs: 200 });
    const { url, forget } = await behindRouter(server);
    const { client } = await taskClient<typeof server>(url, { timeout });
    const onProgress = () => {
      forget();
      finish(7);
    };
    expect(await client.callTool('job', {}, { onProgress })).toMatchObject({ structuredContent: { total: 7 } });
  });

  test('does not end a watch', async () => {
    const { server, finish } = taskServer({}, { limits: { keepAliveMs: 1_100 } });
    const { url, forget } = await behindRouter(server);
    const { jobs } = await taskClient<typeof server>(url, { timeout });
    const updates = jobs.watch([await started(jobs.start('job'))]);
    await updates.next();
    await sleep(1_500);
    forget();
    finish(7);
    const statuses = [];
    for await (const { status } of updates) statuses.push(status);
    expect(statuses.at(-1)).toBe('completed');
  });

  test.each(['2026-07-28', '2025-11-25'] as const)('does not leave a listen deaf under %s', async (protocolVersion) => {
    const server = defineServer({ name: 'shop', version: '1', subscriptions: true, limits: { keepAliveMs: 1_100 } });
    const { url, forget } = await behindRouter(server.tool('oak', {}, () => ''));
    const { client } = await connected(url, { protocolVersion, timeout });
    const changes = await client.listen({ toolsListChanged: true });
    // This also leaves a kept connection, which the first attempt to reopen the listen then takes.
    await Promise.all([client.callTool('oak'), sleep(1_500)]);
    forget();
    const announcing = setInterval(() => server.notify.toolsListChanged(), 200);
    onTestFinished(() => clearInterval(announcing));
    expect((await changes.next()).value).toMatchObject({ method: 'notifications/tools/list_changed' });
  });

  test('is not inferred from comments that only open a stream', async () => {
    const granted = notification('subscriptions/acknowledged', { notifications: { toolsListChanged: true } });
    const acknowledge = ({ emit }: Exchange) => {
      emit();
      emit(granted);
    };
    const { client, sent } = await mocked({ 'subscriptions/listen': acknowledge }, { timeout: { idleMs: 1_000 } });
    await client.listen({ toolsListChanged: true });
    await sleep(1_500);
    expect(sent('subscriptions/listen')).toHaveLength(1);
  });
});

describe('a server that takes over a third of the idle timeout', () => {
  const timeout = { idleMs: 3_000 };
  const slowly = (method: string) => async (url: string, init: RequestInit) => {
    if (String(init.body).includes(method)) await sleep(1_200);
    return fetch(url, init);
  };

  test.each([0, 5])('still gives a task its result, with %i reconnects', async (reconnects) => {
    const { server, finish } = taskServer();
    const { url } = await behindRouter(server);
    const { client } = await taskClient(url, { timeout, limits: { reconnects }, fetch: slowly('tasks/get') });
    finish(7);
    expect(await client.callTool('job')).toMatchObject({ structuredContent: { total: 7 } });
  });

  test('still has its listen reopened', async () => {
    const granted = notification('subscriptions/acknowledged', { notifications: { toolsListChanged: true } });
    const acknowledge = ({ emit, turn, response }: Exchange) => {
      emit(granted);
      if (turn === 0) response.end();
      else emit(notification('tools/list_changed'));
    };
    const options = { timeout, fetch: slowly('subscriptions/listen') };
    const { client } = await mocked({ 'subscriptions/listen': acknowledge }, options);
    const changes = await client.listen({ toolsListChanged: true });
    expect((await changes.next()).value).toMatchObject({ method: 'notifications/tools/list_changed' });
  });
});

describe('on a slow link', () => {
  const timeout = { idleMs: 1_000 };
  const trickling = (type: string, frame: (text: string) => string[]) => ({
    async 'tools/call'({ id, response }: Exchange) {
      response.writeHead(200, { 'content-type': type });
      for (const piece of frame(JSON.stringify({ jsonrpc: '2.0', id, result: done }))) {
        response.write(piece);
        await sleep(25);
      }
      response.end();
    },
  });

  test.each([
    ['application/json', (text: string) => [...text]],
    ['text/event-stream', (text: string) => [...`data: ${text}\n\n`]],
  ])('a result in %s that is still arriving is no silence', async (type, frame) => {
    const { client } = await mocked(trickling(type, frame));
    expect(await client.callTool('t', {}, { timeout })).toEqual(done);
  });

  test.each([
    ['application/json', ' '],
    ['text/event-stream', ':\n\n'],
  ])('keep-alives alone in %s are a silence', async (type, keepAlive) => {
    const { client } = await mocked(trickling(type, () => Array(200).fill(keepAlive)));
    await expect(client.callTool('t', {}, { timeout })).rejects.toMatchObject(failure('timeout', 'silent'));
  });
});

test('a sign-in names the cause when every address of the issuer refuses', async () => {
  const world = new World();
  const cause = Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' });
  world.routes[issuerMetadata] = vi.fn().mockRejectedValue(new TypeError('fetch failed', { cause }));
  await expect(world.connect()).rejects.toThrow('fetch failed (ECONNREFUSED)');
});

test('https: to a port without TLS is told apart', async () => {
  const url = await listen(() => {});
  await expect(connect(url.replace('http:', 'https:'))).rejects.toThrow('That port may expect http:');
});
