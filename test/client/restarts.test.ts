import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { connect } from 'tenon-mcp/client';
import { anthropicTools } from 'tenon-mcp/models';
import { spawnServer } from 'tenon-mcp/stdio';
import { expect, test } from 'vitest';
import { isRunning } from '../support/dev.js';
import { scratchFolder } from '../support/tenon.js';
import { connected, failure } from './mock.js';

const command = process.execPath;
const program = fileURLToPath(new URL('unruly-server.js', import.meta.url));
const folder = scratchFolder();

/** The unruly server, after a script of the test's own. */
function after(name: string, script: string) {
  writeFileSync(join(folder, name), script);
  return spawnServer({ command, args: ['--require', join(folder, name), program] });
}

test('a child is started only once the one before it has ended', async () => {
  const lingering = after('lingering.cjs', 'setInterval(() => {}, 1000)');
  const { client } = await connected(lingering, { limits: { messageBytes: 100_000 } });
  const first = (await client.callTool('pid')).structuredContent as number;
  await expect(client.callTool('flood')).rejects.toMatchObject(failure('invalid', 'limits.messageBytes'));
  await client.callTool('pid');
  expect(isRunning(first)).toBe(false);
});

test('a child whose start has failed ends before the next one starts', async () => {
  const { client } = await connected(after('flaky.cjs', ''), { limits: { messageBytes: 100_000 } });
  await expect(client.callTool('crash')).rejects.toThrow();
  const pidFile = join(folder, 'flaky.pid');
  const once = `fs.writeFileSync(__filename, ''); fs.writeFileSync(${JSON.stringify(pidFile)}, String(process.pid));`;
  const flooding = `process.stdout.write('x'.repeat(200_000)); setInterval(() => {}, 1000);`;
  writeFileSync(join(folder, 'flaky.cjs'), `const fs = require('node:fs'); ${once} ${flooding}`);
  await expect(client.callTool('pid')).rejects.toMatchObject(failure('invalid', 'limits.messageBytes'));
  await client.callTool('pid');
  expect(isRunning(Number(readFileSync(pidFile, 'utf8')))).toBe(false);
});

test('a child that says on stdout why it cannot start is quoted', async () => {
  const target = after('usage.cjs', 'console.log("Usage: server FOLDER"); process.exit(2)');
  await expect(connect(target)).rejects.toMatchObject(failure('closed', 'code 2: "Usage: server FOLDER"'));
});

test('messages are not quoted as the cause of a death', async () => {
  const { client } = await connected(after('hushed.cjs', 'process.stderr.write = (_, done) => done()'));
  await expect(client.callTool('crash')).rejects.toThrow(/exited with code 9$/);
});

test.each(['stderr', 'stdout'])('a child that waits at its start is quoted from its %s', async (stream) => {
  const args = ['-e', `process.${stream}.write('Sign in first'); process.stdin.resume()`];
  await expect(connect(spawnServer({ command, args }), { timeout: { totalMs: 3_000 } })).rejects.toMatchObject(
    failure('timeout', `(timeout.totalMs). The server ${JSON.stringify(command)} last wrote: "Sign in first"`),
  );
});

test('giving up names why the restarts fail, and not the crash before them', async () => {
  const { client } = await connected(after('settings.cjs', ''), { limits: { reconnects: 1 } });
  await expect(client.callTool('crash')).rejects.toMatchObject(failure('closed', 'Out of oak'));
  writeFileSync(join(folder, 'settings.cjs'), 'console.error("No database"); process.exit(3)');
  await expect(client.callTool('pid')).rejects.toMatchObject(failure('closed', 'No database'));
  await expect(client.callTool('pid')).rejects.toMatchObject(
    failure('closed', `(limits.reconnects). The server ${JSON.stringify(command)} exited with code 3: "No database"`),
  );
});

test("a model is told of a crash, but not of the child's stderr", async () => {
  const { client } = await connected(spawnServer({ command, args: [program] }));
  const { run } = await anthropicTools(client);
  const told = JSON.stringify(await run({ type: 'tool_use', id: '1', name: 'crash', input: {} }));
  expect(told).toContain('exited with code 9');
  expect(told).not.toContain('Out of oak');
});

test('a working folder that is missing, or is a file, is named as the cause', async () => {
  for (const cwd of [join(folder, 'gone'), program])
    await expect(connect(spawnServer({ command, cwd }))).rejects.toMatchObject(failure('closed', 'no such folder'));
});

test.skipIf(process.platform === 'win32')("a script's missing interpreter is named as the cause", async () => {
  writeFileSync(join(folder, 'script'), '#!/no/python\n', { mode: 0o755 });
  const start = () => connect(spawnServer({ command: './script', cwd: folder }));
  await expect(start()).rejects.toMatchObject(failure('closed', 'interpreter'));
  rmSync(join(folder, 'script'));
  await expect(start()).rejects.toMatchObject(failure('closed', 'ENOENT'));
});
