import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, mkdirSync, readdirSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { lock } from 'proper-lockfile';
import { fileTokenStore } from 'tenon-mcp/oauth/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { workspace } from '../config/support.js';

const longAgo = new Date(Date.now() - 60_000);

test.skipIf(process.platform === 'win32')("signals stay the program's own, and an exit leaves no lock", async () => {
  const { folder } = workspace();
  const file = join(folder, 'tokens.json');
  const program = fileURLToPath(new URL('closing-program.ts', import.meta.url));
  const child = spawn(process.execPath, ['--import', 'tsx', program, file], { env: { ...process.env, NO_COLOR: '1' } });
  onTestFinished(() => void child.kill('SIGKILL'));
  expect(String(await once(child.stdout, 'data')).trim()).toBe('1 0');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(await fileTokenStore(file).get('state')).toBe('closed');
  expect(readdirSync(folder)).toEqual(['tokens.json']);
});

test("a killed writer's lock is taken over, and its copy alone is removed", async () => {
  const { folder, save } = workspace();
  const others = [`other.json.${crypto.randomUUID()}.tmp`, 'tokens.json.mine.tmp'];
  for (const name of [...others, `tokens.json.${crypto.randomUUID()}.tmp`]) save('secret', name);
  mkdirSync(join(folder, 'tokens.json.lock'));
  utimesSync(join(folder, 'tokens.json.lock'), longAgo, longAgo);
  await fileTokenStore(join(folder, 'tokens.json')).set('a', 'b');
  expect(readdirSync(folder).sort()).toEqual([...others, 'tokens.json'].sort());
});

// Version 0.1.0 locks with proper-lockfile.
test('a write waits for a process of the first release', async () => {
  const file = join(workspace().folder, 'tokens.json');
  const store = fileTokenStore(file);
  const release = await lock(file, { realpath: false });
  const written = store.set('a', 'b');
  await sleep(200);
  expect(await store.get('a')).toBeUndefined();
  await release();
  await written;
  expect(await store.get('a')).toBe('b');
});

test('a process of the first release is kept out, however long the work takes', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const { folder } = workspace();
  await fileTokenStore(join(folder, 'tokens.json')).lock('key', async () => {
    const path = join(folder, 'tokens.json.2c70e12b7a0646f9');
    vi.advanceTimersByTime(30_000);
    expect(Date.now() - statSync(`${path}.lock`).mtimeMs).toBeLessThan(5_000);
    await expect(lock(path, { realpath: false })).rejects.toMatchObject({ code: 'ELOCKED' });
  });
  expect(readdirSync(folder)).toEqual([]);
});

test('links to a file that does not exist yet are followed, and kept', async () => {
  const { folder } = workspace();
  symlinkSync('second', join(folder, 'first'));
  symlinkSync(join('vault', 'tokens.json'), join(folder, 'second'));
  await fileTokenStore(join(folder, 'first')).set('key', 'value');
  expect(await fileTokenStore(join(folder, 'vault', 'tokens.json')).get('key')).toBe('value');
  expect(['first', 'second'].map((name) => lstatSync(join(folder, name)).isSymbolicLink())).toEqual([true, true]);
});

test('a link that leads back to itself through a missing folder is not followed for ever', async () => {
  const file = join(workspace().folder, 'tokens.json');
  symlinkSync('missing/../tokens.json', file);
  await expect(fileTokenStore(file).set('key', 'value')).rejects.toThrow('ELOOP');
});
