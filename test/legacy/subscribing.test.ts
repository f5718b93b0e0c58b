import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { expect, test } from 'vitest';
import { initialize, initialized, oldRequest } from '../support/old-client.js';
import { stdioInProcess } from '../support/raw-stdio.js';

test.each([
  [['subscribe', 'unsubscribe'], false],
  [['subscribe', 'subscribe', 'unsubscribe'], false],
  [['unsubscribe', 'subscribe'], true],
  [['subscribe', 'unsubscribe', 'subscribe'], true],
])('of %j, sent at once, the last one holds', async (steps, isHeard) => {
  const server = defineServer({ name: 'docs', version: '1', subscriptions: true });
  server.resource('doc://{name}', { name: 'doc', authorize: () => sleep(5, true) }, () => 'text');
  const { ask, send, next } = await stdioInProcess(server);
  await ask(initialize());
  const requests = [
    oldRequest('resources/subscribe', { uri: 'doc://other' }, 'other'),
    ...steps.map((step, id) => oldRequest(`resources/${step}`, { uri: 'doc://a' }, id)),
  ];
  send(initialized, ...requests);
  for (const _ of requests) expect(await next()).toHaveProperty('result', {});

  await server.notify.resourceUpdated('doc://a');
  await server.notify.resourceUpdated('doc://other');
  expect((await next()).params).toEqual({ uri: isHeard ? 'doc://a' : 'doc://other' });
});
