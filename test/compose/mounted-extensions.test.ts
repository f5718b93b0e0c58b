import { createFetchHandler } from 'tenon-mcp/fetch';
import { expect, test, vi } from 'vitest';
import { requests } from '../../generated/skills/methods.js';
import { testServer } from '../support/server.js';
import { loggingServer } from './support.js';

test("a mounted server's extensions are stopped once nothing serves it", async () => {
  const stop = vi.fn();
  const inner = testServer({ extensions: [{ id: 'com.example/poller', stop }] }).server;
  const outer = testServer().server.mount('a', testServer().server.mount('b', inner));
  const [own, outers] = [createFetchHandler(inner), createFetchHandler(outer)];
  await own.close();
  expect(stop).not.toHaveBeenCalled();
  await outers.close();
  expect(stop.mock.calls).toEqual([[inner]]);
});

test("a mount whose custom list is hidden by another's is logged, once", () => {
  const listing = () => testServer().server.method(requests['skills/list'], {}, () => ({ skills: [] }));
  const { server, warnings } = loggingServer();
  const [first, second] = [listing(), listing()];
  server.mount('a', first).mount('b', second);
  for (const each of [first, second]) each.prompt('later', {}, () => '');
  expect(warnings).toEqual([expect.stringContaining('The mount "b" is left out of skills/list')]);
});
