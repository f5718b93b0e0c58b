import { bearer } from 'tenon-mcp/auth';
import { expect, test, vi } from 'vitest';
import { toolCall } from '../support/messages.js';
import { audience, authWith, inSeconds, issuer, jwk, keyServer, serve, sign, signer, skip } from './support.js';

async function start(auth: Parameters<typeof serve>[0]) {
  const { server, ask } = await serve(auth);
  server.tool('mark', {}, (_, { claims }) => {
    const seen = JSON.stringify(Object(claims).marked ?? false);
    Object.assign(claims, { marked: true });
    return seen;
  });
  return { call: (token: string) => ask(token, toolCall('mark')) };
}

test("a signature is checked once a minute, and no request sees another's changes to its claims", async () => {
  const verify = vi.spyOn(crypto.subtle, 'verify');
  const [{ call }, token] = [await start(authWith()), await sign({ exp: inSeconds(600) })];
  for (let count = 0; count < 3; count++) expect((await call(token)).text).toBe('false');
  expect(verify).toHaveBeenCalledTimes(1);
  skip(60_000);
  await call(token);
  expect(verify).toHaveBeenCalledTimes(2);
  verify.mockRestore();
});

test('a clock that is set back does not lengthen a verdict', async () => {
  const verify = vi.fn(() => ({ subject: 'ann' }));
  const { call } = await start(bearer({ verify, rememberMs: 60_000 }));
  await call('key');
  skip(-3_600_000);
  await call('key');
  expect(verify).toHaveBeenCalledTimes(2);
});

test('a verdict ends with its token', async () => {
  const [{ call }, token] = [await start(authWith()), await sign({ exp: inSeconds(20) })];
  expect((await call(token)).status).toBe(200);
  skip(21_000);
  expect((await call(token)).status).toBe(401);
});

test('and with its key', async () => {
  const { origin, documents } = await keyServer();
  const next = await signer('next');
  documents.set('/keys', { keys: [jwk] });
  const { call } = await start(bearer({ issuer, audience, jwks: `${origin}/keys` }));
  const token = await sign();
  for (let count = 0; count < 2; count++) expect((await call(token)).status).toBe(200);
  documents.set('/keys', { keys: [next.jwk] });
  skip(6_000);
  expect((await call(await next.sign())).status).toBe(200);
  expect((await call(token)).status).toBe(401);
});

test.each([
  [undefined, 3],
  [1_000, 1],
])('with rememberMs %s, verify runs %i times for three calls', async (rememberMs, times) => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const verify = vi.fn(() => ({ subject: 'ann' }));
  const { call } = await start(bearer({ verify, rememberMs }));
  for (let count = 0; count < 3; count++) await call('key');
  expect(verify).toHaveBeenCalledTimes(times);
  vi.useRealTimers();
});

test('no verdict may be kept for over a minute', () => {
  expect(() => authWith({ rememberMs: 60_001 })).toThrow('rememberMs must be an integer from 0 to 60000');
});
