import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Server } from 'tenon-mcp';
import { type Client, type ClientOptions, connect } from 'tenon-mcp/client';
import { proxy, transform } from 'tenon-mcp/compose';
import { createNodeHandler, serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { gate, testServer } from '../support/server.js';
import { changesTo, clientOf, loggingServer, namesIn, soon, textOf } from './support.js';

/** An upstream that counts its open listens. */
function listenedTo() {
  const listens = { open: 0 };
  const server = testServer({ subscriptions: true }).server.tool('t', {}, () => 'ran');
  server.use(async ({ method }, _, next) => {
    if (method !== 'subscriptions/listen') return next();
    listens.open++;
    return next().finally(() => listens.open--);
  });
  return { server, listens };
}

function connecting(upstream: Server) {
  const made: Client[] = [];
  const source = proxy(async () => {
    const client = await clientOf(upstream);
    made.push(client);
    return client;
  });
  return { made, source };
}

async function served(server: Server) {
  const listening = await serveHttp(server, { port: 0 });
  onTestFinished(listening.close);
  return listening;
}

const isOpen = (client: Client | undefined) => client?.callTool('t').then(Boolean, () => false);

test("a client that the proxy made is closed with the gateway's last transport, at any depth", async () => {
  const { server: upstream, listens } = listenedTo();
  const { made, source } = connecting(upstream);
  const inner = loggingServer().server.mount('up', transform(source, {}));
  const first = await served(loggingServer().server.mount('in', inner));
  const second = await served(loggingServer().server.mount('in', inner));
  await soon(() => expect(listens.open).toBe(1));
  await first.close();
  expect(await isOpen(made[0])).toBe(true);
  await second.close();
  expect(await isOpen(made[0])).toBe(false);
  await soon(() => expect(listens.open).toBe(0));
  expect(made).toHaveLength(1);
});

test('a gateway that is served again connects and listens again', async () => {
  const { server: upstream, listens } = listenedTo();
  const { made, source } = connecting(upstream);
  const gateway = loggingServer().server.mount('up', source);
  const first = await served(gateway);
  await soon(() => expect(listens.open).toBe(1));
  await first.close();
  await soon(() => expect(listens.open).toBe(0));
  const client = await clientOf((await served(gateway)).url);
  const heard = await changesTo(client);
  await soon(() => expect(listens.open).toBe(1));
  upstream.tool('new', {}, () => '');
  await soon(() => expect(heard.count).toBe(1));
  expect([made.length, await namesIn(client)]).toEqual([2, ['up_t', 'up_new']]);
});

test('a client that was given stays open, and only its listen ends', async () => {
  const { server: upstream, listens } = listenedTo();
  const link = await clientOf(upstream);
  const gateway = loggingServer().server;
  const { close } = await served(gateway);
  gateway.mount('up', proxy(link));
  await soon(() => expect(listens.open).toBe(1));
  await close();
  await soon(() => expect(listens.open).toBe(0));
  expect(await isOpen(link)).toBe(true);
  expect(textOf(await (await clientOf(gateway)).callTool('up_t'))).toBe('ran');
});

test('closing does not wait for a connection that is being made, which is closed when it is there', async () => {
  const slow = gate();
  const link = await clientOf(listenedTo().server);
  const source = proxy(() => slow.opened.then(() => link));
  await (await served(loggingServer().server.mount('up', source))).close();
  slow.open();
  await soon(async () => expect(await isOpen(link)).toBe(false));
});

test('an optional mount that was left out does not connect again once its gateway has closed', async () => {
  let attempts = 0;
  const source = proxy(() => Promise.reject(new Error(`Down, ${++attempts} times`)));
  const { url, close } = await served(testServer().server.mount('up', source, { optional: true }));
  await (await clientOf(url)).listTools();
  await soon(() => expect(attempts).toBeGreaterThan(1));
  await close();
  const before = attempts;
  // The next two probes are due within this time.
  await sleep(1_000);
  expect(attempts).toBe(before);
});

test('an older upstream that stays down is logged once, and no change is announced', async () => {
  const upstream = await served(testServer({ subscriptions: true }).server.tool('t', {}, () => ''));
  const notes: string[] = [];
  const options: ClientOptions = {
    protocolVersion: '2025-11-25',
    limits: { reconnects: 3 },
    onDiagnostic: ({ message }) => notes.push(message),
  };
  const link = await connect(upstream.url, options);
  onTestFinished(link.close);
  const { server, warnings } = loggingServer();
  const heard = await changesTo(await clientOf(server.mount('up', proxy(link))));
  await upstream.close();
  await soon(() => expect(notes.filter((note) => note.includes('keeps ending')).length).toBeGreaterThan(2));
  expect([warnings.length, heard.count]).toEqual([1, 0]);
});

test('a gateway does not say that it is shutting down when its upstream is', async () => {
  const handler = createNodeHandler(testServer().server.tool('t', {}, () => ''));
  const http = createServer(handler).listen(0, '127.0.0.1');
  onTestFinished(() => void http.close().closeAllConnections());
  await once(http, 'listening');
  const link = await clientOf(`http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`);
  const { server, masked } = testServer();
  const client = await clientOf(server.mount('up', proxy(link)));
  await handler.close();
  await expect(client.listTools()).rejects.toMatchObject({ message: 'Internal error' });
  expect(masked).toMatchObject([{ message: 'The server is shutting down' }]);
});
