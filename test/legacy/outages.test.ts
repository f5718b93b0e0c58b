import { type Bus, memoryBus, memoryStore, type Store } from 'tenon-mcp';
import { createFetchHandler } from 'tenon-mcp/http';
import { rateLimit } from 'tenon-mcp/middleware';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connected } from '../client/mock.js';
import { httpSession, oldCall, oldHttp, oldRequest } from '../support/old-client.js';
import { eventsOf, fetchPeer, messagesOf } from '../support/raw-http.js';
import { gate } from '../support/server.js';
import { cuttable } from '../tasks/support.js';
import { askingServer } from './servers.js';

afterEach(() => void vi.useRealTimers());

const subscribe = (uri: string) => oldRequest('resources/subscribe', { uri }, uri);
const url = 'http://localhost/mcp';

async function replica(store: Store, bus: Bus = memoryBus()) {
  const { server } = askingServer({ store, bus, subscriptions: true });
  const handler = createFetchHandler(server);
  const peer = fetchPeer(handler);
  const fetch = async (url: string, init: RequestInit) => handler(new Request(url, init));
  return { server, peer, fetch, session: await httpSession(peer, '2025-11-25', { elicitation: {} }) };
}

describe("a session's subscriptions", () => {
  test('all hold when they are made at once', async () => {
    const fast = memoryStore();
    const slowly = <Value>(value: Value) => new Promise<Value>((resolve) => setTimeout(resolve, 1, value));
    const { server, session } = await replica({ ...fast, get: (key) => fast.get(key).then(slowly) });
    const uris = Array.from({ length: 120 }, (_, index) => `doc://${index}`);
    const answers = await Promise.all(uris.map((uri) => messagesOf(session.post(subscribe(uri)))));
    expect(answers.flat().filter(({ error }) => error)).toEqual([]);
    const stream = await session.get();
    for (const uri of uris) await server.notify.resourceUpdated(uri);
    await session.end();
    expect(await messagesOf(stream)).toHaveLength(uris.length);
  });

  test('are heard when they follow the loss of its record', async () => {
    const store = memoryStore();
    const written = vi.spyOn(store, 'compareAndSet');
    const { server, session } = await replica(store);
    const stream = await session.get();
    for (const uri of ['doc://a', 'doc://b']) await session.post(subscribe(uri));
    await store.delete(`${written.mock.lastCall?.[0]}`);
    vi.setSystemTime(Date.now() + 1_000);
    await session.post(subscribe('doc://c'));
    await server.notify.resourceUpdated('doc://c');
    await session.end();
    expect(await messagesOf(stream)).toMatchObject([{ params: { uri: 'doc://c' } }]);
  });

  test('reach a stream whose replica missed their signal', async () => {
    const store = memoryStore();
    const [here, there] = [await replica(store), await replica(store)];
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const stream = await here.session.get();
    await oldHttp(there.peer, here.session.id).post(subscribe('doc://a'));
    await vi.advanceTimersByTimeAsync(30_000);
    await here.server.notify.resourceUpdated('doc://a');
    await here.session.end();
    expect(await messagesOf(stream)).toMatchObject([{ params: { uri: 'doc://a' } }]);
  });
});

test('a call that began in an outage can ask once that is over', async () => {
  const line = cuttable(memoryStore());
  const { server, session } = await replica(line.store);
  const [begun, mended] = [gate(), gate()];
  server.use(async (_request, _ctx, next) => {
    begun.open();
    await mended.opened;
    return next();
  });
  line.isCut = true;
  const response = session.post(oldCall('deploy'));
  await begun.opened;
  line.isCut = false;
  mended.open();
  expect((await eventsOf(await response).next()).value).toMatchObject({ method: 'elicitation/create' });
  await session.end();
});

describe('a client of 2025-11-25', () => {
  const protocolVersion = '2025-11-25';

  test('is told of an outage or a rate limit when it listens, and is not just granted less', async () => {
    const line = cuttable(memoryStore());
    const { server, fetch } = await replica(line.store);
    const { client } = await connected(url, { protocolVersion, fetch });
    await client.listen({ resourceSubscriptions: ['doc://a'] });
    line.isCut = true;
    await expect(client.listen({ resourceSubscriptions: ['doc://b'] })).rejects.toMatchObject({ status: 503 });
    line.isCut = false;
    server.use(rateLimit({ limit: 1, methods: ['resources/subscribe'], key: () => 'all' }));
    const resourceSubscriptions = ['doc://c', 'doc://d'];
    await expect(client.listen({ resourceSubscriptions })).rejects.toMatchObject({ code: 429 });
  });

  test('goes on trying to resume a stream after it has met a replica without it', async () => {
    const [store, bus] = [memoryStore(), memoryBus()];
    const [own, other] = [await replica(store, bus), await replica(store, bus)];
    const resumed = gate();
    own.server.tool('slow', {}, async (_, ctx) => {
      await ctx.reportProgress(1);
      return resumed.opened.then(() => 'done');
    });
    const cut = new AbortController();
    const resumptions: number[] = [];
    const { client } = await connected(url, {
      protocolVersion,
      async fetch(url, init) {
        if (new Headers(init.headers).has('last-event-id')) {
          const response = await (resumptions.length === 0 ? other : own).fetch(url, init);
          if (resumptions.push(response.status) === 2) resumed.open();
          return response;
        }
        const response = await own.fetch(url, init);
        if (!`${init.body}`.includes('tools/call')) return response;
        return new Response(response.body?.pipeThrough(new TransformStream(), cut), response);
      },
    });
    const result = await client.callTool('slow', {}, { onProgress: () => cut.abort() });
    expect(result.content).toMatchObject([{ text: 'done' }]);
    expect(resumptions).toEqual([400, 200]);
  });
});

test('an HTTP+SSE session that the server has forgotten is replaced, though its stream is still open', async () => {
  const streams: ReadableStreamDefaultController<string>[] = [];
  const serverInfo = { name: 'old', version: '1' };
  const fetch = async (address: string, { method, body }: RequestInit) => {
    const session = Number(new URL(address).searchParams.get('session') ?? Number.NaN);
    if (method === 'GET') {
      const events = new ReadableStream<string>({ start: (controller) => void streams.push(controller) });
      streams.at(-1)?.enqueue(`event: endpoint\ndata: /messages?session=${streams.length - 1}\n\n`);
      return new Response(events.pipeThrough(new TextEncoderStream()), {
        headers: { 'content-type': 'text/event-stream' },
      });
    }
    const { id, method: asked } = JSON.parse(`${body}`);
    if (!streams[session]) return new Response(null, { status: 405 });
    if (session === 0 && asked === 'prompts/get') return new Response('Could not find session', { status: 404 });
    const greeting = { protocolVersion: '2024-11-05', capabilities: { prompts: {} }, serverInfo };
    const result = asked === 'initialize' ? greeting : { messages: [], description: `From ${session}` };
    if (id !== undefined) streams[session].enqueue(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result })}\n\n`);
    return new Response(null, { status: 202 });
  };
  const { client } = await connected(url, { fetch });
  expect(await client.getPrompt('any')).toMatchObject({ description: 'From 1' });
});
