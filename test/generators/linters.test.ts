import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkClient, generateClient, generateProtocol, generateServer } from 'tenon-mcp/codegen';
import { beforeAll, expect, test } from 'vitest';
import { treesSchema } from '../codegen/trees-schema.js';
import { run, tool } from '../support/installed.js';
import { scratchFolder } from '../support/tenon.js';

const folder = scratchFolder();
const at = (path: string) => join(folder, path);
const client = { from: at('tools.json'), out: at('out/remote.ts') };
const server = { file: at('notes.ts'), out: at('out/notes.ts') };
const inputSchema = { type: 'object', properties: { text: { type: 'string', minLength: 1 } } };

const sources = () =>
  readdirSync(at('out'), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.ts'))
    .map((path) => readFileSync(at(`out/${path}`), 'utf8'));

beforeAll(async () => {
  writeFileSync(client.from, JSON.stringify({ tools: [{ name: 'count', inputSchema }] }));
  writeFileSync(server.file, '/** @tool */ export const greet = (name: string) => name;');
  writeFileSync(at('trees.json'), JSON.stringify(treesSchema));
  await generateClient(client);
  await generateServer(server);
  await generateProtocol({ schema: at('trees.json'), out: at('out/trees') });
});

test('Biome finds nothing in the output of any generator, and changes nothing', async () => {
  const before = sources();
  for (const source of before) expect(source.split('\n')[1]).toBe('/* eslint-disable */');
  writeFileSync(at('biome.json'), '{}');
  // It fails if it has no file to check.
  await run(folder, tool('biome'), 'check', '--write', '--unsafe', '--error-on-warnings', 'out');
  expect(sources()).toEqual(before);
});

test("with an earlier header, a client's record is still read, and a server is out of date", async () => {
  for (const { out } of [client, server])
    writeFileSync(out, readFileSync(out, 'utf8').replace(/^\/\/ biome-ignore-all .*\n/gm, ''));
  expect(await checkClient(client)).toEqual([]);
  expect(await generateServer({ ...server, check: true })).toMatchObject({ changed: true });
  await generateServer(server);
  expect(await generateServer({ ...server, check: true })).toMatchObject({ changed: false });
});
