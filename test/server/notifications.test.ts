import { McpError, quietContext } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import { describe, expect, expectTypeOf, onTestFinished, test } from 'vitest';
import { toolCall } from '../support/messages.js';
import { gate, resultOf, testServer } from '../support/server.js';
import { loggedServer } from './asking-support.js';

type Level = { level: number; pier?: string };
const params = (value: unknown): value is Level => typeof Object(value).level === 'number';
const tide = { method: 'notifications/acme/tide', direction: 'serverToClient', params } as const;
const gauge = { ...tide, method: 'notifications/acme/gauge', filter: 'piers', filterBy: 'pier' } as const;
const reading = { method: 'notifications/acme/reading', direction: 'clientToServer', params } as const;

const routes = (['2026-07-28', '2025-11-25'] as const).flatMap((protocolVersion) =>
  ['in process', 'over HTTP'].map((way) => ({ protocolVersion, way })),
);

describe.each(routes)('under $protocolVersion, $way', ({ protocolVersion, way }) => {
  async function connected(server: ReturnType<typeof testServer>['server']) {
    const http = way === 'over HTTP' ? await serveHttp(server, { port: 0 }) : undefined;
    const client = await connect(http?.url ?? server, { protocolVersion });
    onTestFinished(() => client.close().then(http?.close));
    return client;
  }

  test("a listen hears a custom notification, a mounted server's too", async () => {
    const inner = testServer().server.announces(tide);
    const client = await connected(testServer({ subscriptions: true }).server.mount('sea', inner));
    const changes = await client.listen({ [tide.method]: true }, { notifications: [tide] });
    await inner.notify.send(tide, { level: 3 });
    expect((await changes.next()).value).toMatchObject({ method: tide.method, params: { level: 3 } });
  });

  test("a handler sends one on its request's stream, and a bad one goes to onError", async () => {
    const { server, masked } = testServer();
    server.tool('measure', {}, async (_, { notify }) => {
      // @ts-expect-error The level is a number.
      await notify(tide, { level: 'high' });
      await notify(tide, { level: 4 });
      return 'Done.';
    });
    const client = await connected(server);
    const heard: unknown[] = [];
    client.onNotification(tide, (each) => heard.push(each));
    await client.callTool('measure');
    expect(heard).toEqual([{ level: 4 }]);
    expect(masked).toMatchObject([{ message: expect.stringContaining(tide.method) }]);
  });

  test("the server hears a client's, through middleware, with the sender's facts", async () => {
    const { open, opened } = gate<unknown>();
    const { server, warnings } = loggedServer();
    server
      .use(({ method, params }, _ctx, next) => {
        if (method === reading.method && params.level === 0) throw new McpError(7, 'Too low');
        return next({ checked: true });
      })
      .onNotification(reading, ({ level }, ctx) => {
        expectTypeOf(level).toEqualTypeOf<number>();
        open([level, ctx.locals.checked, ctx.protocolVersion, ctx.operation]);
      });
    const client = await connected(server);
    await client.notify(reading, { level: 0 });
    await client.notify(reading, { level: 5 });
    expect(await opened).toEqual([5, true, protocolVersion, reading.method]);
    expect(warnings).toEqual([expect.stringContaining('Too low')]);
  });
});

test('a filter that is a list admits only its subjects', async () => {
  const server = testServer({ subscriptions: true }).server.announces(gauge);
  await using client = await connect(server);
  const changes = await client.listen({ piers: ['north'] }, { notifications: [gauge] });
  await server.notify.send(gauge, { level: 1, pier: 'south' });
  await server.notify.send(gauge, { level: 2, pier: 'north' });
  expect((await changes.next()).value.params).toMatchObject({ level: 2 });
});

test('scopes guard a custom notification', async () => {
  const server = testServer({ subscriptions: true }).server.announces(tide, { scopes: ['sea'] });
  const listenAs = async (scopes: string[]) => {
    const client = await connect(server, { identity: { subject: 'ann', scopes } });
    onTestFinished(client.close);
    await client.listen({ [tide.method]: true }, { notifications: [tide] });
  };
  await expect(listenAs([])).rejects.toThrow('the scopes sea');
  await expect(listenAs(['sea'])).resolves.toBeUndefined();
});

test("one of the protocol's is sent by name", async () => {
  const server = testServer({ subscriptions: true, capabilities: { resources: {} } }).server;
  await using client = await connect(server);
  const changes = await client.listen({ resourceSubscriptions: ['a://b'] });
  await server.notify.send('notifications/resources/updated', { uri: 'a://b' });
  expect((await changes.next()).value.params).toMatchObject({ uri: 'a://b' });
});

test('a mistake in sending or defining says what it is', async () => {
  const { server } = testServer({ subscriptions: true });
  await expect(server.notify.send(tide, { level: 1 })).rejects.toThrow('announces()');
  await expect(server.announces(tide).notify.send(tide, {} as never)).rejects.toThrow('Invalid params');
  await expect(server.notify.send(reading, { level: 1 })).rejects.toThrow('no notification that a server sends');
  expect(() => server.announces(reading)).toThrow('no notification that a server sends');
  expect(() => server.onNotification(tide, () => {})).toThrow("a notification's row");
});

test('a bad notification is logged, and one is never served as a request', async () => {
  const { server, warnings } = loggedServer();
  const heard: unknown[] = [];
  server.onNotification(reading, (each) => heard.push(each));
  await server.handle({ jsonrpc: '2.0', method: reading.method, params: { level: 'low' } });
  await server.handle({ jsonrpc: '2.0', method: reading.method, params: { level: 1 } });
  await expect(resultOf(server, reading.method, { level: 2 })).rejects.toThrow('Method not found');
  expect(heard).toEqual([{ level: 1 }]);
  expect(warnings).toEqual([expect.stringContaining('Invalid params')]);
});

test('a notification that its handler does not wait for is sent ahead of the answer', async () => {
  const { server } = testServer();
  server.tool('measure', {}, (_, { notify }) => {
    notify(tide, { level: 2 });
    return 'Done.';
  });
  const emitted: unknown[] = [];
  await server.handle(toolCall('measure'), { emit: (each) => emitted.push(each) });
  expect(emitted).toEqual([{ jsonrpc: '2.0', method: tide.method, params: { level: 2 } }]);
});

test("a quiet context gives a handler's notifications to emit", async () => {
  const emitted: unknown[] = [];
  await quietContext({}, { emit: (each) => emitted.push(each) }).notify(tide, { level: 1 });
  expect(emitted).toEqual([{ jsonrpc: '2.0', method: tide.method, params: { level: 1 } }]);
});
