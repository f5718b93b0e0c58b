import { bearer } from 'tenon-mcp/auth';
import { responseCache } from 'tenon-mcp/middleware';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { toolCall } from '../support/messages.js';
import { httpSession, oldHttp, oldRequest } from '../support/old-client.js';
import { eventsOf } from '../support/raw-http.js';
import { authWith, holding, inSeconds, serve, sign } from './support.js';

test("a resumed GET stream is judged by the new token's claims", async () => {
  const { server, peer } = await serve(authWith());
  server.resource('team://{team}', { name: 'team', authorize: ({ team }, ctx) => ctx.claims.team === team }, () => '');
  const [red, blue] = await Promise.all([sign({ team: 'red' }), sign({ team: 'blue' })]);
  const { id } = await httpSession(holding(peer, red));
  const using = (token: string) => oldHttp(holding(peer, token), id);
  await using(red).post(oldRequest('resources/subscribe', { uri: 'team://red' }));
  const first = await ((await using(red).get()).body as ReadableStream<Uint8Array>).getReader().read();
  const [, lastEventId] = /^id: (.+)$/m.exec(new TextDecoder().decode(first.value)) ?? [];

  const resumed = await using(blue).get({ 'last-event-id': lastEventId });
  await using(blue).post(oldRequest('resources/subscribe', { uri: 'team://blue' }));
  for (const uri of ['team://red', 'team://blue']) await server.notify.resourceUpdated(uri);
  expect((await eventsOf(resumed).next()).value.params.uri).toBe('team://blue');
});

test.each([
  ['a Set', (text: string) => new Set([text]), 2],
  ['a bigint', (text: string) => BigInt(text), 2],
  ['a Date', (text: string) => new Date(Number(text)), 1],
  [
    'a secret that hides from JSON',
    (text: string) =>
      new (class {
        text = text;
        toJSON = () => '<redacted>';
      })(),
    2,
  ],
])('responseCache keeps apart claims that a schema makes %s', async (_, transform, runsEach) => {
  const { server, ask } = await serve(
    authWith({ claims: z.object({ level: z.string().transform<unknown>(transform) }) }),
  );
  let runs = 0;
  server.use(responseCache({ ttlMs: 60_000, tools: ['count'] })).tool('count', {}, () => String(++runs));
  const told = [];
  for (const level of ['1', '1', '2', '2']) told.push((await ask(await sign({ level }), toolCall('count'))).text);
  expect(told.slice(1, 3)).toEqual([`${runsEach}`, `${runsEach + 1}`]);
});

test('scopeClaims takes paths, and names with dots in them', async () => {
  const { whoami } = await serve(
    authWith({ scopeClaims: ['realm.roles', 'example.com/roles', 'apps.example.com.roles'] }),
  );
  const apps = { example: { roles: ['other'] }, 'example.com': { roles: ['admin'] } };
  const token = await sign({ realm: { roles: ['read'] }, 'example.com/roles': 'write', apps });
  expect((await whoami(token)).scopes).toEqual(['read', 'write', 'admin']);
});

test("users' tokens with no subject are warned of, once", async () => {
  const byJwt = await serve(authWith());
  await byJwt.ask(await sign({ sub: undefined, azp: 'machine' }));
  expect(byJwt.warnings).toEqual([]);
  for (const sid of ['1', '2']) await byJwt.ask(await sign({ sub: undefined, azp: 'app', sid }));

  const byVerify = await serve(bearer({ verify: (sub) => ({ sub, clientId: 'app' }) }));
  for (const token of ['ann', 'bob']) await byVerify.ask(token);
  for (const { warnings } of [byJwt, byVerify])
    expect(warnings).toEqual([expect.stringContaining('all users of one client count as one caller')]);
});

test.each([
  ['seconds', inSeconds(60)],
  ['a Date', new Date(Date.now() + 60_000)],
])('an expiry that verify gives as %s is explained', async (_, time) => {
  const { ask, warnings } = await serve(bearer({ verify: () => ({ subject: 'ann', expiresAt: time as number }) }));
  for (const token of ['one', 'two']) expect((await ask(token)).status).toBe(401);
  expect(warnings).toEqual([expect.stringContaining('expiresAt in milliseconds')]);
});
