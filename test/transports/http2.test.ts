import { once } from 'node:events';
import { connect, constants, createServer, type Http2ServerResponse } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { createNodeHandler } from 'tenon-mcp/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { toolCall } from '../support/messages.js';
import { headersFor, request } from '../support/wire.js';

const listen = request('subscriptions/listen', { notifications: { toolsListChanged: true } });

/** @param whileIdentifying Is awaited for each request, before its body is read. */
async function start(whileIdentifying: (response: NodeJS.EventEmitter) => unknown = () => {}) {
  const signals: AbortSignal[] = [];
  const server = defineServer({ name: 'test', version: '1', subscriptions: true, limits: { listenStreams: 1 } })
    .tool('where', {}, (_, { request }) => `${request?.url}`)
    .tool('large', {}, () => 'oak'.repeat(1_000_000))
    .tool('hang', {}, (_, { signal }) => {
      signals.push(signal);
      return once(signal, 'abort').then(() => '');
    });
  const handler = createNodeHandler(server, {
    allowedHosts: ['127.0.0.1'],
    identify: async (_, response) => void (await whileIdentifying(response)),
  });
  const listener = createServer(handler as never);
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const open = () => {
    const session = connect(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`);
    onTestFinished(() => session.destroy());
    const post = (message: ReturnType<typeof request>) =>
      session
        .request({ ':method': 'POST', ':path': '/mcp', ...headersFor(message) })
        .on('error', () => {})
        .end(JSON.stringify(message));
    return { session, post };
  };
  onTestFinished(() => void listener.close());
  return { open, signals };
}

const statusOf = async (stream: NodeJS.EventEmitter) => (await once(stream, 'response'))[0][':status'];

test('the host of a call over HTTP/2 is its :authority', async () => {
  const { open } = await start();
  expect(await text(open().post(toolCall('where')))).toMatch(/"text":"http:\/\/127\.0\.0\.1:\d+\/mcp"/);
});

test.each(['stream', 'session'])('a call is cancelled when its client ends the %s', async (ended) => {
  const { open, signals } = await start();
  const { session, post } = open();
  const stream = post(toolCall('hang'));
  await vi.waitUntil(() => signals.length === 1, 10_000);
  if (ended === 'stream') stream.close(constants.NGHTTP2_CANCEL);
  else session.destroy();
  await vi.waitFor(() => expect(signals[0]?.aborted).toBe(true), 10_000);
});

test('a listen that is reset gives its place back', async () => {
  const { post } = (await start()).open();
  const first = post(listen);
  expect(await statusOf(first)).toBe(200);
  expect(await statusOf(post(listen))).toBe(503);
  first.close(constants.NGHTTP2_CANCEL);
  await vi.waitFor(async () => expect(await statusOf(post(listen))).toBe(200), 10_000);
});

test('a request that is reset before its body is read takes no place, and runs no handler', async () => {
  const closings: Promise<unknown>[] = [];
  const { open, signals } = await start(
    (response) => closings.length < 2 && closings[closings.push(once(response, 'close')) - 1],
  );
  const { post } = open();
  const streams = [post(listen), post(toolCall('hang'))];
  await vi.waitUntil(() => closings.length === 2, 10_000);
  for (const stream of streams) stream.close(constants.NGHTTP2_CANCEL);
  await Promise.all(closings);
  expect(await statusOf(post(listen))).toBe(200);
  expect(signals).toEqual([]);
});

test('a client that stops reading an answer is dropped', async () => {
  let closed: Promise<unknown> | undefined;
  const { open } = await start((emitter) => {
    const response = emitter as Http2ServerResponse;
    const setTimeout = response.setTimeout.bind(response);
    response.setTimeout = (_minute, callback) => setTimeout(100, callback);
    closed = once(response.stream, 'close');
  });
  expect(await statusOf(open().post(toolCall('large')))).toBe(200);
  await expect(closed).resolves.toEqual([]);
});

test('slow readers that share a session are not dropped', async () => {
  const { open } = await start((emitter) => {
    const response = emitter as Http2ServerResponse;
    const setTimeout = response.setTimeout.bind(response);
    response.setTimeout = (_minute, callback) => setTimeout(1_000, callback);
  });
  const { post } = open();
  const read = async () => {
    let bytes = 0;
    for await (const { length } of post(toolCall('large'))) {
      bytes += length;
      await sleep(length / 600);
    }
    return bytes;
  };
  expect(Math.min(...(await Promise.all([read(), read(), read(), read()])))).toBeGreaterThan(3_000_000);
});
