import { setTimeout as sleep } from 'node:timers/promises';
import { rateLimit } from 'tenon-mcp/middleware';
import { serveHttp } from 'tenon-mcp/node';
import { expect, test } from 'vitest';
import { sharedParts, started, taskClient, taskServer } from './support.js';

test.each([
  ['in memory', () => ({})],
  ['in a store', sharedParts],
])('polls that are over a rate limit %s hold up neither calls nor cancelling', async (_, parts) => {
  const { server, stopped } = taskServer({}, parts());
  server.tool('quick', {}, () => '').use(rateLimit({ limit: 3, key: () => 'all' }));
  const { client, jobs } = await taskClient(server);
  const task = await started(jobs.start('job'));
  for (let polls = 0; polls < 3; polls++) await jobs.get(task);
  await expect(jobs.get(task)).rejects.toMatchObject({ code: 429 });
  await client.listTools({ cache: false });
  await expect(client.listTools({ cache: false })).rejects.toMatchObject({ code: 429 });
  await jobs.cancel(task);
  expect(await stopped).toBe('The task is cancelled');
});

test.each(['failed', 'completed'])('closing waits until a slow bus has taken the news of a %s task', async (status) => {
  const shared = sharedParts();
  const taken: string[] = [];
  const publish = (_topic: string, text: string) => sleep(100).then(() => void taken.push(text));
  const { server, finish } = taskServer({}, { ...shared, bus: { ...shared.bus, publish } });
  const { close } = await serveHttp(server, { port: 0 });
  const { jobs } = await taskClient(server);
  const task = await started(jobs.start('job'));
  if (status === 'completed') {
    finish(1);
    await jobs.wait(task);
  }
  await close();
  expect(taken).toContainEqual(expect.stringContaining(`"${status}"`));
});
