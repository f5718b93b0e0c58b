import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from 'tenon-mcp';
import type { Client } from 'tenon-mcp/client';
import { proxy } from 'tenon-mcp/compose';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { expect, test, vi } from 'vitest';
import { requests } from '../../generated/skills/methods.js';
import { gate, testServer } from '../support/server.js';
import { clientOf, loggingServer } from './support.js';

test("a mounted server's extensions are stopped with its own last transport, and with its hosts'", async () => {
  const stop = vi.fn();
  const inner = testServer({ extensions: [{ id: 'com.example/poller', stop }] }).server;
  const outer = testServer().server.mount('a', testServer().server.mount('b', inner));
  const counts = [];
  inner.tool('poll', {}, () => '');
  for (const handler of [inner, outer, outer].map((server) => createFetchHandler(server))) {
    await outer.callTool('a_b_poll', {});
    await handler.close();
    counts.push(stop.mock.calls.length);
  }
  expect(counts).toEqual([1, 1, 2]);
  expect(stop).toHaveBeenLastCalledWith(inner);
});

test.each([
  [20, 0],
  [0, 20],
])('they are stopped once if both close together, in %i ms and %i ms', async (innerMs, hostMs) => {
  const stop = vi.fn(() => sleep(innerMs));
  const inner = testServer({ extensions: [{ id: 'com.example/poller', stop }] }).server;
  const host = testServer({ extensions: [{ id: 'com.example/host', stop: () => sleep(hostMs) }] }).server;
  const handlers = [inner, host.mount('a', inner)].map((server) => createFetchHandler(server));
  await Promise.all(handlers.map(({ close }) => close()));
  expect(stop).toHaveBeenCalledOnce();
});

test.each(['itself', 'a host'])('a server that is served by %s while it stops is stopped again', async (by) => {
  const [flushing, flushed] = [gate(), gate()];
  let isPolling = false;
  const flush = () => {
    isPolling = false;
    flushing.open();
    return flushed.opened;
  };
  const { server } = testServer({ extensions: [{ id: 'com.example/poller', stop: flush }] });
  server.tool('poll', {}, () => {
    isPolling = true;
    return '';
  });
  const host = testServer().server.mount('', server);
  const hosting = by === 'a host' && createFetchHandler(host);
  const first = createFetchHandler(server).close();
  await flushing.opened;
  const second = hosting || createFetchHandler(server);
  await (hosting ? host : server).callTool('poll', {});
  expect(isPolling).toBe(true);
  const closed = second.close();
  await sleep(20);
  flushed.open();
  await Promise.all([first, closed]);
  expect(isPolling).toBe(false);
});

test('a direct call after its own stop has a mounted server stopped again with its host', async () => {
  const stop = vi.fn();
  const inner = testServer({ extensions: [{ id: 'com.example/poller', stop }] }).server.tool('poll', {}, () => '');
  const host = createFetchHandler(testServer().server.mount('a', inner));
  await createFetchHandler(inner).close();
  await inner.callTool('poll');
  await host.close();
  expect(stop).toHaveBeenCalledTimes(2);
});

test('mounts are stopped side by side', async () => {
  const bothBegun = gate();
  const { server } = testServer();
  for (const [prefix, stop] of Object.entries({ a: () => bothBegun.opened, b: () => bothBegun.open() }))
    server.mount(prefix, testServer({ extensions: [{ id: 'com.example/slow', stop }] }).server);
  await expect(createFetchHandler(server).close()).resolves.toBeUndefined();
});

test('an extension can still call a proxied tool as it stops, and the upstream is let go afterwards', async () => {
  const upstream = testServer().server.tool('flush', {}, () => 'flushed');
  const made: Client[] = [];
  const results: unknown[] = [];
  async function connecting() {
    made.push(await clientOf(upstream));
    return made.at(-1) as Client;
  }
  async function stop(server: Server) {
    results.push(await server.callTool('flush', {}));
  }
  const { server } = testServer({ extensions: [{ id: 'com.example/flusher', stop }] });
  await createFetchHandler(server.mount('', proxy(connecting))).close();
  expect(results).toMatchObject([{ content: [{ text: 'flushed' }] }]);
  expect(await Promise.allSettled(made.map((client) => client.listTools()))).toMatchObject([{ status: 'rejected' }]);
});

test("a mount whose custom list is hidden by another's is logged, once", () => {
  const listing = () => testServer().server.method(requests['skills/list'], {}, () => ({ skills: [] }));
  const { server, warnings } = loggingServer();
  const [first, second] = [listing(), listing()];
  server.mount('a', first).mount('b', second);
  for (const each of [first, second]) each.prompt('later', {}, () => '');
  expect(warnings).toEqual([expect.stringContaining('The mount "b" is left out of skills/list')]);
});
