import { defineServer, type Server } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';

const anything = (_: unknown): _ is object => true;
const row = { method: 'acme/things', direction: 'clientToServer', params: anything, result: anything } as const;
const bare = () => defineServer({ name: 'acme', version: '1' });

async function clientOf(server: Server) {
  const served = await serveHttp(server, { port: 0 });
  const client = await connect(served.url);
  onTestFinished(() => client.close().then(() => served.close()));
  return client;
}

test('a name that the params leave out is not mirrored', async () => {
  const named = { ...row, nameHeader: 'id' };
  const client = await clientOf(bare().method(named, {}, (_, { headers }) => ({ name: headers['mcp-name'] ?? null })));
  expect(await client.request(named, { id: 'a' })).toMatchObject({ name: 'a' });
  expect(await client.request(named, {})).toMatchObject({ name: null });
});

test('a list whose row has a key may hold null, if its check allows that', async () => {
  const paged = { ...row, paged: { field: 'things', item: anything, key: 'id' } } as const;
  const client = await clientOf(bare().method(paged, {}, () => ({ things: [{ id: 1 }, null] })));
  expect(await client.list(paged, {})).toEqual([{ id: 1 }, null]);
});

test("a caller's own row for one of the protocol's methods says whether to cache", async () => {
  let reads = 0;
  const client = await clientOf(bare().resource('n://a', { name: 'n', cache: { ttlMs: 60_000 } }, () => `${++reads}`));
  const uncached = { ...row, method: 'resources/read', nameHeader: 'uri' };
  await client.request(uncached, { uri: 'n://a' });
  await client.request(uncached, { uri: 'n://a' });
  expect(reads).toBe(2);
});
