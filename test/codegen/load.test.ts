import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { loadSchemas } from '../../codegen/load.js';
import { saveSchema, scratchProject, text } from './small-schema.js';

const revision = '2026-07-28';
const file = JSON.stringify({ definitions: { A: text, B: { $ref: '#/definitions/A' } } }, null, 2);
const loaded = [{ revision, definitions: { A: text, B: { $ref: '#/$defs/A' } } }];

/** Options whose downloads go to a local server that always gives this answer. */
async function setUp(status = 200, body = file) {
  const asked: unknown[] = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(status, { connection: 'close' }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/{commit}/{path}`;
  const sources = { url, commit: 'abc', schemas: { [revision]: createHash('sha256').update(file).digest('hex') } };
  const folder = scratchProject();
  return { asked, from: join(folder, 'upstream'), options: { sources, cache: join(folder, 'cache') } };
}

test('downloads once, and again if the cached copy is damaged', async () => {
  const { asked, options } = await setUp();
  expect(await loadSchemas(options)).toEqual(loaded);
  expect(await loadSchemas(options)).toEqual(loaded);
  expect(asked).toEqual([`/abc/${revision}/schema.json`]);
  saveSchema(join(options.cache, 'abc'), revision, file.slice(0, 9));
  expect(await loadSchemas(options)).toEqual(loaded);
  expect(asked).toHaveLength(2);
});

test.each([
  [404, file, /Cannot download .*HTTP 404.*--from/],
  [200, '{}', /has SHA-256 .* but schema\/sources\.json pins/],
])('a bad download (%i) is refused and not kept', async (status, body, complaint) => {
  const { options } = await setUp(status, body);
  await expect(loadSchemas(options)).rejects.toThrow(complaint);
  expect(existsSync(options.cache)).toBe(false);
});

test('a folder is read instead, and a BOM and CRLF change nothing', async () => {
  const { asked, from, options } = await setUp();
  saveSchema(from, revision, `\uFEFF${file.replaceAll('\n', '\r\n')}`);
  saveSchema(from, '2031-01-01', file);
  expect(await loadSchemas({ ...options, from })).toEqual(loaded);
  expect(asked).toEqual([]);
});

test('a changed file needs --unpinned, which takes every dated folder', async () => {
  const { from, options } = await setUp();
  for (const name of [revision, '2031-01-01', 'tasks']) saveSchema(from, name, { A: text });
  await expect(loadSchemas({ ...options, from })).rejects.toThrow('--unpinned');
  const schemas = await loadSchemas({ ...options, from, unpinned: true });
  expect(schemas.map((schema) => schema.revision)).toEqual(['2031-01-01', revision]);
});

test('a missing folder is named', async () => {
  const { from, options } = await setUp();
  await expect(loadSchemas({ ...options, from })).rejects.toThrow(`Cannot read ${from}`);
  await expect(loadSchemas({ ...options, from, unpinned: true })).rejects.toThrow(`Cannot read ${from}`);
  await expect(loadSchemas({ ...options, unpinned: true })).rejects.toThrow('needs a folder');
});

test("the names that upstream's tool derives from TypeScript become names of types", async () => {
  const { from, options } = await setUp();
  const refs = ['Record%3Cstring%2Cunknown%3E', 'Meta_1'].map((name) => ({ $ref: `#/$defs/${name}` }));
  const $defs = { A: { anyOf: refs }, 'Record<string,unknown>': { type: 'object' }, Meta_1: text };
  saveSchema(from, revision, JSON.stringify({ $defs }));
  const [schema] = await loadSchemas({ ...options, from, unpinned: true });
  expect(schema?.definitions).toEqual({
    A: { anyOf: [{ $ref: '#/$defs/RecordStringUnknown' }, { $ref: '#/$defs/Meta1' }] },
    RecordStringUnknown: { type: 'object' },
    Meta1: text,
  });
});

test.each([
  ['', 'is not JSON'],
  ['null', 'has neither'],
  ['{"$defs":{"A":{"type":"strnig"}}}', 'is not a JSON Schema'],
  ['{"$defs":{"a b":{}}}', 'cannot be the name of a type'],
  ['{"$defs":{"class":{}}}', 'cannot be the name of a type'],
  ['{"$defs":{"A":{"$ref":"#/$defs/B"}}}', 'not one of its definitions'],
  ['{"$defs":{"A":{"$ref":"other.json#/$defs/B"},"B":{}}}', 'not one of its definitions'],
  ['{"$defs":{"A":{"$ref":"#/$defs/A"}}}', 'only as itself'],
])('the schema %j is refused', async (contents, complaint) => {
  const { from, options } = await setUp();
  saveSchema(from, revision, contents);
  await expect(loadSchemas({ ...options, from, unpinned: true })).rejects.toThrow(
    new RegExp(`^${revision}/schema.json .*${complaint}`),
  );
});
