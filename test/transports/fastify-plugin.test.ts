import Fastify from 'fastify';
import { createNodeHandler } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { toolCall } from '../support/messages.js';
import { probeServer } from '../support/probe-server.js';
import { httpPeer, outcomeOf } from '../support/raw-http.js';

test("the manual's Fastify plug-in keeps the headers of hooks, and leaves the body to Tenon's limits", async () => {
  const mcp = createNodeHandler(probeServer({ limits: { messageBytes: 3_000_000 } }).server);
  const app = Fastify({ forceCloseConnections: true });
  onTestFinished(() => app.close());
  app.addHook('onRequest', async (_, reply) => void reply.header('x-request-id', '7'));
  app.post('/other', (request) => request.body);
  app.register(async (scope) => {
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser('*', async () => undefined);
    scope.addHook('preClose', () => mcp.close());
    scope.all('/mcp', (request, reply) => {
      for (const [name, value] of Object.entries(reply.getHeaders())) reply.raw.setHeader(name, value ?? '');
      mcp(request.raw, reply.hijack().raw);
    });
  });
  const origin = await app.listen({ port: 0, host: '127.0.0.1' });
  const echo = (length: number) => httpPeer(`${origin}/mcp`).post(toolCall('echo', { text: 'x'.repeat(length) }));

  const response = await echo(2_000_000);
  expect(response.headers.get('x-request-id')).toBe('7');
  expect((await outcomeOf(response)).text).toHaveLength(2_000_000);
  expect(await outcomeOf(echo(3_000_000))).toMatchObject({ status: 413, message: expect.stringMatching(/limits/) });
  expect((await app.inject({ method: 'POST', url: '/other', payload: { a: 1 } })).json()).toEqual({ a: 1 });
});
