/** Rules of browsers, which are imitated so that they are tested without each one. */
import { defineServer } from 'tenon-mcp';
import { ClientError, connect } from 'tenon-mcp/client';
import { createFetchHandler } from 'tenon-mcp/http';
import { afterEach, expect, test, vi } from 'vitest';

afterEach(() => void vi.unstubAllGlobals());

const url = 'https://mcp.example.test/mcp';
const shop = () => defineServer({ name: 'shop', version: '1' });
const blocked = () => Promise.reject(new TypeError('Load failed'));

test('a page reaches an older server whose CORS settings refuse the newer headers', async () => {
  vi.stubGlobal('location', new URL('https://app.example.test'));
  const handler = createFetchHandler(shop());
  await using client = await connect(url, {
    fetch: (target, init) =>
      new Headers(init.headers).has('mcp-method') ? blocked() : handler(new Request(target, init)),
  });
  expect(client.protocolVersion).toBe('2025-11-25');
});

test('one lost request does not leave a page on an older revision', async () => {
  vi.stubGlobal('location', new URL('https://app.example.test'));
  const handler = createFetchHandler(shop());
  let requests = 0;
  await using client = await connect(url, {
    fetch: (target, init) => (requests++ === 0 ? blocked() : handler(new Request(target, init))),
  });
  expect(client.protocolVersion).toBe('2026-07-28');
});

test("a failure that has its own reason, like the playground's relay's, is not blamed on CORS", async () => {
  vi.stubGlobal('location', new URL('https://app.example.test'));
  const error = new ClientError('closed', 'The relay has stopped');
  await expect(connect(url, { fetch: () => Promise.reject(error) })).rejects.toBe(error);
});

test.each([
  ['https://app.example.test', /does not allow the origin https:\/\/app\.example\.test \(CORS\)$/],
  ['https://mcp.example.test', /Load failed$/],
])('a failure names CORS only for another origin (%s)', async (page, message) => {
  vi.stubGlobal('location', new URL(page));
  await expect(connect(url, { fetch: blocked })).rejects.toMatchObject({
    kind: 'closed',
    message: expect.stringMatching(message),
  });
});

test('without Symbol.asyncDispose, a client has the key that compilers fall back on', async () => {
  await (await connect(shop())).close();
  const real = Symbol;
  const get = (_: unknown, name: string) => (name === 'asyncDispose' ? undefined : Reflect.get(real, name));
  vi.stubGlobal('Symbol', new Proxy((description?: string) => real(description), { get }));
  const client = await connect(shop());
  vi.unstubAllGlobals();
  await Reflect.get(client, Symbol.for('Symbol.asyncDispose'))();
  await expect(client.listTools()).rejects.toThrow('The client is closed');
});
