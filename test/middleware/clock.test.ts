import { memoryStore } from 'tenon-mcp';
import { rateLimit } from 'tenon-mcp/middleware';
import { afterEach, expect, test, vi } from 'vitest';
import { testServer } from '../support/server.js';

const turnClock = (ms: number) => vi.setSystemTime(Date.now() + ms);
const hourMs = 3_600_000;
afterEach(() => vi.useRealTimers());

test('a clock that is set back does not lengthen the window of a rate limit', async () => {
  const server = testServer().server.tool('t', {}, () => 'ran');
  server.use(rateLimit({ limit: 1, windowMs: 60_000, key: () => 'all' }));
  await server.callTool('t');
  await expect(server.callTool('t')).rejects.toThrow();
  turnClock(-hourMs);
  await server.callTool('t');
  await expect(server.callTool('t')).rejects.toThrow();
});

test('a memory store still makes room after the clock is set back', async () => {
  const store = memoryStore({ limits: { heldBytes: 5_000 } });
  await store.set('first', '', 100);
  turnClock(-hourMs);
  for (let count = 0; count < 20; count++) {
    await store.set(`key ${count}`, 'x'.repeat(1_000), 100);
    turnClock(1_000);
  }
  turnClock(-1_000);
  expect(await store.get('key 19')).toHaveLength(1_000);
});
