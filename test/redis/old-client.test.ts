import { redisBus, redisStore } from 'tenon-mcp/redis';
import { expect, test, vi } from 'vitest';

test.each([redisStore, redisBus])('%o refuses a client of node-redis 4 before using it', (make) => {
  const used = vi.fn();
  // These are the members of a connected client of 4.7.1, which has `disconnect` in place of `destroy`.
  const methods = ['sendCommand', 'subscribe', 'unsubscribe', 'duplicate', 'connect', 'disconnect', 'on'];
  const client = { isOpen: true, isReady: true, ...Object.fromEntries(methods.map((name) => [name, used])) };
  expect(() => make(client as never)).toThrow('"redis" package, 6.4 or later');
  expect(used).not.toHaveBeenCalled();
});
