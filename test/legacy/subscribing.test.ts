import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { expect, test } from 'vitest';
import { httpSession, initialize, initialized, oldRequest } from '../support/old-client.js';
import { eventsOf, httpForms } from '../support/raw-http.js';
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

test.each(httpForms)('over $form, an unsubscribe withdraws only its own session', async ({ mount }) => {
  let checks = 0;
  let allow = (_: boolean) => {};
  const allowed = new Promise<boolean>((resolve) => (allow = resolve));
  const server = defineServer({ name: 'docs', version: '1', subscriptions: true, secret: 'x'.repeat(32) });
  server.resource(
    'doc://{name}',
    { name: 'doc', authorize: ({ name }) => name !== 'a' || (++checks > 0 && allowed) },
    () => 'text',
  );
  const peer = await mount(server);
  const sessions = [await httpSession(peer), await httpSession(peer)];
  const subscribeAll = (uri: string) => sessions.map(({ post }) => post(oldRequest('resources/subscribe', { uri })));
  await Promise.all(subscribeAll('doc://other'));

  const subscribing = subscribeAll('doc://a');
  await expect.poll(() => checks).toBe(2);
  await sessions[0]?.post(oldRequest('resources/unsubscribe', { uri: 'doc://a' }, 2));
  allow(true);
  for (const response of await Promise.all(subscribing)) await response.text();

  const streams = await Promise.all(sessions.map(async ({ get }) => eventsOf(await get())));
  await server.notify.resourceUpdated('doc://a');
  await server.notify.resourceUpdated('doc://other');
  const heard = await Promise.all(streams.map(async (stream) => (await stream.next()).value?.params.uri));
  expect(heard).toEqual(['doc://other', 'doc://a']);
});
