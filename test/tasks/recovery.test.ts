import { createFetchHandler } from 'tenon-mcp/http';
import { expect, onTestFinished, test, vi } from 'vitest';
import { collect } from '../support/messages.js';
import { gate } from '../support/server.js';
import { cuttable, reaches, sharedParts, started, taskClient, taskServer } from './support.js';

test('a long result stays off the bus, and still reaches a watch on another replica at once', async () => {
  const shared = sharedParts();
  const published = vi.spyOn(shared.bus, 'publish');
  const [text, go] = ['x'.repeat(1_000_000), gate()];
  const replica = () =>
    taskServer({ leaseMs: 600_000 }, shared).server.tool('long', { task: 'required' }, async (_, ctx) => {
      await ctx.startTask();
      return go.opened.then(() => text);
    });
  const task = await started((await taskClient(replica())).jobs.start('long'));
  const updates = (await taskClient(replica())).jobs.watch([task]);
  await updates.next();
  go.open();
  expect(await collect(updates)).toMatchObject([{ status: 'completed', result: { content: [{ text }] } }]);
  expect(Math.max(...published.mock.calls.map(([, message]) => message.length))).toBeLessThan(1_000);
});

test('a watch moves to another replica when its own shuts down', async () => {
  const shared = sharedParts();
  const staying = taskServer({}, shared);
  const [leaving, other] = [createFetchHandler(taskServer({}, shared).server), createFetchHandler(staying.server)];
  onTestFinished(() => other.close());
  let handler = leaving;
  const { jobs } = await taskClient('http://localhost/mcp', {
    fetch: async (url, init) => handler(new Request(url, init)),
  });
  const updates = jobs.watch([await started((await taskClient(staying.server)).jobs.start('job', {}))]);
  await updates.next();
  handler = other;
  await leaving.close();
  staying.finish(3);
  expect((await collect(updates)).at(-1)).toMatchObject({ status: 'completed' });
});

test('the cancellation of an aborted call is sent again after an outage', async () => {
  const shared = sharedParts();
  const line = cuttable(shared.store);
  const { server, stopped } = taskServer({}, { ...shared, store: line.store });
  const { client } = await taskClient(server, {
    onDiagnostic({ message }) {
      if (message.startsWith('Sending tasks/cancel again')) line.isCut = false;
    },
  });
  const controller = new AbortController();
  const onProgress = () => {
    line.isCut = true;
    controller.abort();
  };
  await expect(client.callTool('job', {}, { signal: controller.signal, onProgress })).rejects.toThrow('aborted');
  expect(await stopped).toBe('The task is cancelled');
});

test('a watch reads its tasks at once when its stream has been cut', async () => {
  const { server, finish } = taskServer({ leaseMs: 600_000 });
  const handler = createFetchHandler(server);
  onTestFinished(() => handler.close());
  const [cut, ended] = [new AbortController(), gate()];
  const { jobs } = await taskClient('http://localhost/mcp', {
    async fetch(url, init) {
      if (!`${init.body}`.includes('subscriptions/listen')) return handler(new Request(url, init));
      if (cut.signal.aborted) return ended.opened.then(() => handler(new Request(url, init)));
      const response = await handler(new Request(url, init));
      return new Response(response.body?.pipeThrough(new TransformStream(), cut), response);
    },
  });
  const task = await started(jobs.start('job'));
  const updates = jobs.watch([task]);
  await updates.next();
  cut.abort();
  finish(1);
  await reaches(jobs, task, 'completed');
  ended.open();
  let last: unknown;
  collect(updates).then((all) => (last = all.at(-1)));
  await expect.poll(() => last, { timeout: 20_000 }).toMatchObject({ status: 'completed' });
});
