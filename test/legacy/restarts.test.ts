import { McpError } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testServer } from '../support/server.js';

function started() {
  const { server } = testServer({ subscriptions: true, secret: 'x'.repeat(32) });
  const handler = createFetchHandler(server.resource('note://{id}', { name: 'note' }, () => 'A'));
  onTestFinished(handler.close);
  return { server, handler };
}

test.each(['2025-11-25', '2025-06-18'] as const)(
  'under %s, a listen still hears its resource from a server that has restarted with the same secret',
  async (protocolVersion) => {
    let running = started();
    const notes: string[] = [];
    const client = await connect('http://127.0.0.1/mcp', {
      protocolVersion,
      fetch: async (url, init) => running.handler(new Request(url, init)),
      onDiagnostic: ({ message }) => notes.push(message),
    });
    onTestFinished(client.close);
    const changes = await client.listen({ resourceSubscriptions: ['note://a'] });
    const first = running;
    running = started();
    await first.handler.close();

    const heard = vi.fn();
    changes.next().then(heard);
    const announceAndLook = async () => {
      await running.server.notify.resourceUpdated('note://a');
      expect(heard).toHaveBeenCalled();
    };
    await vi.waitFor(announceAndLook, { timeout: 20_000 });
    expect(heard.mock.calls).toMatchObject([[{ value: { params: { uri: 'note://a' } } }]]);
    // Under 2025-11-25 the server invites polling, where a stream that ends is no news.
    expect(notes).toEqual(protocolVersion === '2025-11-25' ? [] : [expect.stringContaining('may have missed some')]);
  },
);

test('subscribing again repeats only what a rate limit refused, and skips what is no longer wanted', {
  timeout: 60_000,
}, async () => {
  let running = started();
  const client = await connect('http://127.0.0.1/mcp', {
    protocolVersion: '2025-11-25',
    fetch: async (url, init) => running.handler(new Request(url, init)),
  });
  onTestFinished(client.close);
  await client.listen({ resourceSubscriptions: ['note://a', 'note://b'] });
  const ending = await client.listen({ resourceSubscriptions: ['note://c'] });
  const first = running;
  const asked: unknown[] = [];
  running = started();
  running.server.use(async ({ method, params }, _, next) => {
    if (String(method) !== 'resources/subscribe' || asked.push(Object(params).uri) > 1) return next();
    ending.close();
    throw new McpError(429, 'Later');
  });
  await first.handler.close();
  await vi.waitFor(() => expect(asked).toEqual(['note://a', 'note://b', 'note://a']), { timeout: 50_000 });
});

/** A client whose server can be restarted, after which each `resources/subscribe` meets a 503, or that `status`. */
async function meetingOutage(onSubscribe: (headers: Headers) => void, status = 503) {
  const first = started();
  let running = first;
  const client = await connect('http://127.0.0.1/mcp', {
    protocolVersion: '2025-11-25',
    limits: { reconnects: 1 },
    async fetch(url, init) {
      if (running === first || !String(init?.body).includes('resources/subscribe'))
        return running.handler(new Request(url, init));
      onSubscribe(new Headers(init?.headers));
      return new Response('', { status });
    },
  });
  onTestFinished(client.close);
  const restart = () => {
    running = started();
    return first.handler.close();
  };
  return { client, restart };
}

test('subscribing again speaks for a listen that is still open, and fails it on giving up', {
  timeout: 60_000,
}, async () => {
  const users: unknown[] = [];
  const { client, restart } = await meetingOutage((headers) => {
    users.push(headers.get('x-user'));
    leaving.close();
  });
  const listenAs = (user: string) =>
    client.listen({ resourceSubscriptions: ['note://a'] }, { headers: { 'x-user': user } });
  const staying = await listenAs('staying');
  const leaving = await listenAs('leaving');
  await restart();
  await expect(staying.next()).rejects.toThrow('503');
  expect([users[0], new Set(users.slice(1))]).toEqual(['leaving', new Set(['staying'])]);
});

test("subscribing again waits out a gateway's rate limit", { timeout: 60_000 }, async () => {
  const onSubscribe = vi.fn();
  const { client, restart } = await meetingOutage(onSubscribe, 429);
  const ended = vi.fn();
  (await client.listen({ resourceSubscriptions: ['note://a'] })).next().then(ended, ended);
  await restart();
  await vi.waitFor(() => expect(onSubscribe).toHaveBeenCalledTimes(3), { timeout: 50_000 });
  expect(ended).not.toHaveBeenCalled();
});
