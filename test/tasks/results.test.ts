import { expect, onTestFinished, test, vi } from 'vitest';
import { reaches, sharedParts, started, taskClient, taskServer } from './support.js';

test("a task's result is sent as the middleware of tasks/get has left it", async () => {
  const { server, finish } = taskServer();
  server.use(async ({ method }, _, next) => {
    const answer = await next();
    return method === 'tasks/get' && answer.status === 'completed' ? { ...answer, result: { content: [] } } : answer;
  });
  const { jobs } = await taskClient(server);
  const task = await started(jobs.start('job', {}));
  finish(7);
  expect((await reaches(jobs, task, 'completed')).result).toEqual({ content: [] });
});

test("a task's result is held to the revision that it came under", async () => {
  const protocolVersion = '2025-06-18';
  const times = { createdAt: '2026-01-01T00:00:00Z', lastUpdatedAt: '2026-01-01T00:00:00Z', ttlMs: null };
  const capabilities = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
  const results: Record<string, object> = {
    initialize: { protocolVersion, capabilities, serverInfo: { name: 'old', version: '1' } },
    'tasks/get': { taskId: 'a', status: 'completed', ...times, result: { content: [], structuredContent: [1] } },
  };
  const { jobs } = await taskClient('http://localhost/mcp', {
    protocolVersion,
    strict: true,
    async fetch(_, init) {
      const { id, method } = JSON.parse(String(init?.body ?? '{}'));
      if (id === undefined) return new Response(null, { status: init?.method === 'POST' ? 202 : 405 });
      return Response.json({ jsonrpc: '2.0', id, result: results[method] });
    },
  });
  await expect(jobs.wait('a')).rejects.toThrow(`The result of tools/call is not of ${protocolVersion}`);
});

test('a task may live longer than one timer can count', async () => {
  const dayMs = 86_400_000;
  const { server, stopped } = taskServer({ ttlMs: 30 * dayMs, leaseMs: 3 * dayMs });
  const { jobs } = await taskClient(server);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const task = await started(jobs.start('job', {}));
  await vi.advanceTimersByTimeAsync(29 * dayMs);
  expect(await jobs.get(task)).toMatchObject({ status: 'working', ttlMs: 30 * dayMs });
  await vi.advanceTimersByTimeAsync(dayMs);
  expect(await stopped).toBe("The task's life has ended (ttlMs)");
  for (const ttlMs of [0, 1.5, Number.POSITIVE_INFINITY])
    expect(() => taskServer({ ttlMs })).toThrow('tasks(): ttlMs must be an integer above 0');
});

test("content that a later revision's replica has stored is read as a placeholder", async () => {
  const shared = sharedParts();
  const { get } = shared.store;
  shared.store.get = async (key) => (await get(key))?.replace('"content":[', '"content":[{"type":"hologram"},');
  const { server, finish } = taskServer({}, shared);
  const { jobs } = await taskClient(server);
  const task = await started(jobs.start('job', {}));
  finish(7);
  expect(await jobs.wait(task)).toMatchObject({
    content: [{ type: 'text', text: expect.stringContaining('hologram') }, { text: '{"total":7}' }],
    structuredContent: { total: 7 },
  });
});
