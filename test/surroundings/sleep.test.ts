/** A process that is frozen for a while, and a clock that jumps. */
import { mkdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { generateKeyPair, jwtVerify } from 'jose';
import { clientCredentials, memoryTokenStore, type OAuth } from 'tenon-mcp/oauth';
import { fileTokenStore } from 'tenon-mcp/oauth/node';
import { spawnServer } from 'tenon-mcp/stdio';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { connected, listing, mocked, tool } from '../client/mock.js';
import { workspace } from '../config/support.js';
import { issuer, saying, serverUrl, tokenUrl, World } from '../oauth/world.js';
import { freeze, unruly } from './support.js';

afterEach(() => void vi.useRealTimers());

test('an answer that came during a freeze is not taken for silence', async () => {
  const { client } = await connected(spawnServer(unruly));
  const { structuredContent } = await client.callTool('pid');
  const called = client.callTool('pid', {}, { timeout: { idleMs: 100 } });
  await setImmediate();
  freeze(1_500);
  expect(await called).toMatchObject({ structuredContent });
});

test('a kept answer ages while the machine sleeps', async () => {
  const { client, sent } = await mocked({ 'tools/list': { ...listing(tool('t')), ttlMs: 600_000 } });
  await client.listTools();
  await client.listTools();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  await client.listTools();
  expect(sent('tools/list')).toHaveLength(2);
});

test("a client's signed assertion is valid at an issuer whose clock is behind", async () => {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const world = new World();
  await world.connect({ auth: world.oauth({ grant: clientCredentials({ id: 'robot', privateKey }), issuer }) });
  const assertion = world.sentTo(tokenUrl)[0]?.form.get('client_assertion') ?? '';
  const { payload } = await jwtVerify(assertion, publicKey, { currentDate: new Date(Date.now() - 50_000) });
  expect(payload.sub).toBe('robot');
});

describe('a refresh that has lost its lock', () => {
  /** Makes a call whose refresh is overtaken by another process with the same store. */
  async function overtaken(world: World, before?: (auth: OAuth) => Promise<void>) {
    const store = { ...memoryTokenStore(), lock: <Result>(_: string, work: () => Promise<Result>) => work() };
    const client = await world.connect({ auth: world.oauth({ store }) });
    world.live.clear();
    world.routes[tokenUrl] = async () => {
      delete world.routes[tokenUrl];
      const auth = world.oauth({ store });
      await before?.(auth);
      await world.connect({ auth });
      return undefined;
    };
    return client.callTool('whoami');
  }

  test('keeps the sign-in that was made meanwhile', async () => {
    const world = new World();
    const result = await overtaken(world, (auth) => {
      world.user = 'second';
      return auth.signOut(serverUrl);
    });
    expect(result).toMatchObject(saying('second'));
  });

  test('uses the tokens of the other refresh', async () => {
    const world = new World();
    await overtaken(world);
    expect(world.pages).toHaveLength(1);
  });
});

test("a dead writer's lock is taken over after the clock was set back", async () => {
  const file = join(workspace().folder, 'tokens.json');
  const later = new Date(Date.now() + 3_600_000);
  mkdirSync(`${file}.lock`);
  utimesSync(`${file}.lock`, later, later);
  vi.useFakeTimers({ toFake: ['performance'] });
  const passing = setInterval(() => vi.advanceTimersByTime(2_000), 50);
  await fileTokenStore(file)
    .set('a', 'b')
    .finally(() => clearInterval(passing));
  expect(await fileTokenStore(file).get('a')).toBe('b');
});
