import { once } from 'node:events';
import { Agent, createServer, type RequestListener, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { createNodeHandler, serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf } from '../compose/support.js';
import { gate, testServer } from '../support/server.js';

async function listening(listener: RequestListener) {
  const http = createServer(listener).listen(0, '127.0.0.1');
  await once(http, 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${(http.address() as AddressInfo).port}/mcp`;
}

test('a draining server closes the connections that a load balancer keeps, and finishes its call', async () => {
  const [entered, slow] = [gate(), gate()];
  const server = testServer({ limits: { graceMs: 60_000 } }).server.tool('slow', {}, async () => {
    entered.open();
    return slow.opened.then(() => 'done');
  });
  const { url, close } = await serveHttp(server, { port: 0 });
  const [response] = await once(request(url, { agent: new Agent({ keepAlive: true }) }).end(), 'response');
  const kept = response.socket;
  await once(response.resume(), 'end');
  const call = (await clientOf(url)).callTool('slow');
  await entered.opened;
  const closing = close();
  await expect.poll(() => kept.destroyed, { timeout: 20_000 }).toBe(true);
  slow.open();
  expect((await call).content).toMatchObject([{ text: 'done' }]);
  await closing;
});

test("while a server drains, an older client's kept connection can still cancel its call", async () => {
  const [entered, cancelled] = [gate(), gate()];
  const server = testServer({ limits: { graceMs: 600_000 } }).server.tool('slow', {}, async (_, { signal }) => {
    entered.open();
    await once(signal, 'abort');
    cancelled.open();
    return '';
  });
  const { url, close } = await serveHttp(server, { port: 0 });
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const kept = new Agent({ keepAlive: true });
  const post = (agent: Agent | false, message: object) =>
    request(url, { method: 'POST', agent, headers }).end(JSON.stringify({ jsonrpc: '2.0', ...message }));
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'c', version: '1' } };
  const [handshake] = await once(post(kept, { id: 0, method: 'initialize', params }), 'response');
  Object.assign(headers, { 'mcp-session-id': handshake.headers['mcp-session-id'] });
  await once(handshake.resume(), 'end');
  const call = post(false, { id: 1, method: 'tools/call', params: { name: 'slow' } }).on('error', () => {});
  await entered.opened;
  call.destroy();
  const closing = close();
  await sleep(100);
  const [answer] = await once(post(kept, { method: 'notifications/cancelled', params: { requestId: 1 } }), 'response');
  expect(answer.resume().statusCode).toBe(202);
  await cancelled.opened;
  await closing;
});

test("a read is sent again after a gateway's 502, but not a tool call, whose error has the page's title", async () => {
  const server = testServer().server.tool('t', {}, () => '');
  const mcp = createNodeHandler(server.resource('a://doc', { name: 'doc' }, () => 'text'));
  const failing = new Set(['resources/read', 'tools/call']);
  const url = await listening((incoming, outgoing) => {
    if (!failing.delete(String(incoming.headers['mcp-method']))) return mcp(incoming, outgoing);
    outgoing.writeHead(502).end('<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n</html>');
  });
  const client = await clientOf(url);
  expect((await client.readResource('a://doc')).contents).toMatchObject([{ text: 'text' }]);
  await expect(client.callTool('t')).rejects.toThrow('HTTP 502: "502 Bad Gateway"');
});

test('a call is cancelled when a framework answers in its place', async () => {
  const stopped = gate();
  let timeOut = () => {};
  const server = testServer().server.tool('slow', {}, async (_, { signal }) => {
    timeOut();
    await once(signal, 'abort');
    stopped.open();
    return '';
  });
  const mcp = createNodeHandler(server);
  const url = await listening((incoming, outgoing) => {
    timeOut = () => void outgoing.writeHead(503).end('Response timeout');
    mcp(incoming, outgoing);
  });
  await expect((await clientOf(url)).callTool('slow')).rejects.toThrow('Response timeout');
  await stopped.opened;
});

test("CORS adds to the application's own lists", async () => {
  const mcp = createNodeHandler(testServer().server, { allowedOrigins: ['https://app.example'] });
  const url = await listening((incoming, outgoing) =>
    mcp(incoming, outgoing.setHeader('vary', 'cookie').setHeader('access-control-expose-headers', 'x-request-id')),
  );
  const { headers } = await fetch(url, { method: 'POST', headers: { origin: 'https://app.example' } });
  expect(headers.get('vary')).toBe('cookie, origin');
  expect(headers.get('access-control-expose-headers')).toMatch(/^x-request-id, mcp-session-id/);
});

test('an older client can still answer the questions of a draining server', async () => {
  const server = testServer({ limits: { graceMs: 60_000 } }).server.tool('ask', { replay: true }, async (_, ctx) => {
    for (const key of ['first', 'second'])
      await ctx.elicit(key, { message: 'Go on?', schema: { type: 'object', properties: {} } });
    return 'done';
  });
  const { url, close } = await serveHttp(server, { port: 0 });
  const client = await clientOf(url, {
    protocolVersion: '2025-11-25',
    async onElicit() {
      // This leaves the client a kept connection for its answers.
      if (!closing) await client.listTools({ cache: false });
      closing ??= close();
      await sleep(100);
      return { action: 'accept', content: {} };
    },
  });
  let closing: Promise<void> | undefined;
  expect((await client.callTool('ask')).content).toMatchObject([{ text: 'done' }]);
  await closing;
});
