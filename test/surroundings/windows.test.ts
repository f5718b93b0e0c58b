/** Rules of Windows, which are imitated so that they are tested on any system. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'tenon-mcp/client';
import { readConfig, writeConfigEntry } from 'tenon-mcp/config';
import { fileTokenStore } from 'tenon-mcp/oauth/node';
import { spawnServer } from 'tenon-mcp/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { workspace } from '../config/support.js';
import { tenon } from '../support/tenon.js';

/** The files that someone is reading, which Windows refuses to replace. */
const busy = vi.hoisted(() => new Set<unknown>());

vi.mock('node:fs/promises', async (original) => {
  const fs = await original<typeof import('node:fs/promises')>();
  const refusal = Object.assign(new Error('operation not permitted'), { code: 'EPERM' });
  return {
    ...fs,
    rename: (from: string, to: string) => (busy.delete(to) ? Promise.reject(refusal) : fs.rename(from, to)),
  };
});

function pretendWindows() {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
}

test('a token is saved though its file is being read', async () => {
  const file = join(workspace().folder, 'tokens.json');
  const store = fileTokenStore(file);
  await store.set('token', 'old');
  pretendWindows();
  busy.add(file);
  await store.set('token', 'rotated');
  expect([busy.size, await store.get('token')]).toEqual([0, 'rotated']);
});

test('an entry is written though its host is reading the file', async () => {
  const file = join(workspace().folder, 'mcp.json');
  pretendWindows();
  busy.add(file);
  await writeConfigEntry(file, 'notes', { command: 'node' });
  expect([busy.size, (await readConfig(file)).servers.length]).toEqual([0, 1]);
});

test('a variable replaces the inherited one whose name is in another case', async () => {
  const file = join(workspace().folder, 'env.json');
  // It must see the real platform, or it would look for cmd.exe.
  await import('cross-spawn');
  pretendWindows();
  const script = 'fs.writeFileSync(process.argv[1], JSON.stringify(process.env))';
  const server = spawnServer({ command: process.execPath, args: ['-e', script, file], env: { Path: 'tools' } });
  await expect(connect(server)).rejects.toThrow('exited with code 0');
  const variables = Object.entries(JSON.parse(readFileSync(file, 'utf8')));
  expect(variables.filter(([name]) => /^path$/i.test(name))).toEqual([['Path', 'tools']]);
});

test('a command without its -- is told what PowerShell does to it', async () => {
  const script = `import { isMainThread } from 'node:worker_threads';
    if (isMainThread) Object.defineProperty(process, 'platform', { value: 'win32' });`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` };
  const { code, stderr } = await tenon(['list', 'node', 'server.js'], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining('Write it in quotes, as "--"')]);
});

test('a drive letter is not taken for the scheme of a URL', async () => {
  const { stderr } = await tenon(['generate', 'client', '--out', 'notes.ts', 'C:\\lists\\tools.json']);
  expect(stderr).toContain('--from C:\\lists\\tools.json');
});
