import { once } from 'node:events';
import { memoryStore } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { httpSession, oldCall } from '../support/old-client.js';
import { httpPeer } from '../support/raw-http.js';
import { gate } from '../support/server.js';
import { cuttable, reaches, sharedParts, started, taskClient, taskServer } from './support.js';

test.each([
  ['a memory store', { store: memoryStore({ limits: { heldBytes: 5_000 } }) }],
  ['another store', { store: cuttable(memoryStore()).store, limits: { storeBytes: 5_000 } }],
])('a caller who has filled %s can still cancel a task', async (_, options) => {
  const auth = bearer({ verify: (subject) => ({ subject }) });
  const { server, finish } = taskServer({}, { ...sharedParts(), auth, ...options });
  const stopped = gate<string>();
  // It has no status message, which a cancellation would drop and so make room for itself.
  server.tool('quiet', { task: 'required' }, async (_, ctx) => {
    await ctx.startTask();
    if (!ctx.signal.aborted) await once(ctx.signal, 'abort');
    stopped.open(String(ctx.signal.reason));
    return '';
  });
  const { url, close } = await serveHttp(server, { port: 0 });
  onTestFinished(close);
  onTestFinished(() => finish(0));
  const [ann, bob] = await Promise.all([taskClient(url, { auth: 'ann' }), taskClient(url, { auth: 'bob' })]);
  const first = await started(ann.jobs.start('quiet'));
  await expect(async () => {
    for (let count = 0; count < 100; count++) await ann.jobs.start('job');
  }).rejects.toThrow('full');
  await started(bob.jobs.start('job'));

  await ann.jobs.cancel(first);
  await reaches(ann.jobs, first, 'cancelled');
  expect(await stopped.opened).toMatch(/cancel/i);
});

test("a DELETE stops a session's calls although the store has no room to record it", async () => {
  const { server } = taskServer({}, { ...sharedParts(), store: memoryStore({ limits: { heldBytes: 1 } }) });
  const running = gate<AbortSignal>();
  server.tool('wait', {}, (_, { signal }) => {
    running.open(signal);
    return new Promise<string>((resolve) => signal.addEventListener('abort', () => resolve('')));
  });
  const { url, close } = await serveHttp(server, { port: 0 });
  onTestFinished(close);
  const session = await httpSession(httpPeer(url));
  session.post(oldCall('wait')).catch(() => {});
  const signal = await running.opened;
  expect((await session.end()).status).toBe(503);
  await expect.poll(() => signal.aborted).toBe(true);
});
