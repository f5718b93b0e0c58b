import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mockServer } from '../client/mock.js';
import { scratchFolder, tenon } from '../support/tenon.js';
import { spawned } from './support.js';

const cwd = scratchFolder();

async function warnedOf(...args: string[]) {
  const { code, stderr } = await tenon(args, { cwd, env: { XDG_CONFIG_HOME: cwd } });
  expect(code, stderr).toBe(0);
  return stderr.match(/--\S+(?= does nothing)/g);
}

test('flags that a command has no use for are warned of', { timeout: 60_000 }, async () => {
  const flags = ['--config', 'none.json', '--sign-in', '--client-id', 'a'];
  expect(await warnedOf('list', ...flags, ...spawned('test/cli/menu-server.ts'))).toEqual([
    '--config',
    '--sign-in',
    '--client-id',
  ]);
});

test('so are those that a URL or a token has no use for', { timeout: 60_000 }, async () => {
  const { url } = await mockServer({
    'server/discover': { resultType: 'complete', supportedVersions: ['2026-07-28'], capabilities: {} },
  });
  expect(await warnedOf('list', url, '--scope', 'a')).toBeNull();
  expect(await warnedOf('list', url, '--config', 'none.json', '--scope', 'a', '-H', 'Authorization: Bearer a')).toEqual(
    ['--config', '--scope'],
  );
});

test('so are those that a file has no use for', { timeout: 60_000 }, async () => {
  writeFileSync(join(cwd, 'a.jsonl'), '{"jsonrpc":"2.0","id":1,"method":"ping"}');
  writeFileSync(join(cwd, 'tools.json'), '[]');
  const revision = ['--protocol-version', '2025-06-18'];
  expect(await warnedOf('check', 'a.jsonl', '--record', 'copy.jsonl', ...revision)).toEqual(['--record']);
  expect(await warnedOf('generate', 'client', '--from', 'tools.json', '--out', 'a.ts', ...revision)).toEqual([
    '--protocol-version',
  ]);
});
