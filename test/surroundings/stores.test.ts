/** Stores that people write on their own databases, whose drivers give other things than the contract asks for. */
import { inputRequired, memoryStore, type Store } from 'tenon-mcp';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { rateLimit } from 'tenon-mcp/middleware';
import { expect, test } from 'vitest';
import { loggedServer, round } from '../server/asking-support.js';
import { httpSession, oldCall } from '../support/old-client.js';
import { fetchPeer, outcomeOf } from '../support/raw-http.js';

const serverOn = (slip: Partial<Record<keyof Store, () => Promise<unknown>>>) =>
  loggedServer({ secret: 'a secret for tests, of 32 bytes or more', store: { ...memoryStore(), ...slip } as Store });

test('an increment that gives no sum does not lift a rate limit', async () => {
  const { server } = serverOn({ increment: async () => null });
  server.use(rateLimit({ limit: 2, key: () => 'everyone' })).tool('t', {}, () => 'Ran');
  expect((await round(server)).error).toMatchObject({ code: -32603 });
});

test("a driver's result, given for a boolean, does not let a single-use state through", async () => {
  const { server, warnings } = serverOn({ compareAndSet: async () => ({ rowCount: 0 }) });
  server.tool('t', { singleUse: true }, (_, ctx) => ctx.requestState ?? inputRequired({ requestState: 'kept' }));
  const { requestState } = await round(server);
  expect((await round(server, { requestState })).error).toMatchObject({ code: -32603 });
  expect(warnings).toEqual(['The store failed: compareAndSet must give a boolean']);
});

test('a key that reads as null is absent', async () => {
  const { server } = serverOn({ get: async () => null });
  const { post } = await httpSession(fetchPeer(createFetchHandler(server.tool('t', {}, () => 'Ran'))));
  expect((await outcomeOf(post(oldCall('t')))).result).toEqual({ content: [{ type: 'text', text: 'Ran' }] });
});
