import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { root } from '../support/installed.js';
import { toolCall } from '../support/messages.js';
import { scratchFolder, sourceEnv, tenon, withTsx } from '../support/tenon.js';
import { spawned, start } from './support.js';

vi.setConfig({ testTimeout: 90_000 });
const folder = scratchFolder();
const command = [process.execPath, ...withTsx(join(root, 'src/cli.ts'))];
const menuServer = spawned('test/cli/menu-server.ts');

test.each([
  ['4', /4 CPUs/],
  ['3', /does not fit/],
])('a menu of numbers has no numbers of its own, so %s means itself', async (typed, expected) => {
  const { child, ended } = start([...command, 'call', 'size', ...menuServer]);
  child.stdin.end(`${typed}\n`);
  const { stdout, stderr } = await ended;
  expect(stderr).toContain('- 2\n');
  expect(stdout + stderr).toMatch(expected);
});

test('a menu of decimals keeps its numbers', async () => {
  const { child, ended } = start([...command, 'call', 'version', ...menuServer]);
  child.stdin.end('1\n');
  expect((await ended).stdout).toContain('Version 3.0');
});

test('read --out - writes the resource to stdout, exactly', async () => {
  const { stdout } = await tenon(['read', 'note://a', '--out', '-', ...menuServer], { cwd: folder });
  expect([stdout, readdirSync(folder).includes('-')]).toEqual(['No line end', false]);
});

function startGateway(...flags: string[]) {
  const [, program, ...args] = menuServer;
  const file = join(folder, 'mcp.json');
  const env = { TSX_TSCONFIG_PATH: sourceEnv.TSX_TSCONFIG_PATH };
  writeFileSync(file, JSON.stringify({ mcpServers: { a: { command: program, args, env } } }));
  return start([...command, 'serve', '--config', file, '--wait', '60', ...flags]);
}

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 0],
  ['SIGHUP', 0],
] as const)('serve over stdio ends its children on %s', async (signal, code) => {
  const gateway = startGateway();
  gateway.child.stdin.write(`${JSON.stringify(toolCall('a_pid'))}\n`);
  const pid = Number((await gateway.sees(/"text":"(\d+)"/))[1]);
  gateway.child.kill(signal);
  expect((await gateway.ended).code).toBe(code);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test.each([
  ['SIGINT', 'lets a call finish', 130, true],
  ['SIGTERM', 'exits at once', 143, false],
] as const)(
  'after the end of its input, serve on %s %s, and ends its children',
  async (signal, _, code, isAnswered) => {
    const gateway = startGateway();
    gateway.child.stdin.write(`${JSON.stringify(toolCall('a_slow', {}, { progressToken: 1 }))}\n`);
    const pid = Number((await gateway.sees(/pid (\d+)/))[1]);
    gateway.child.stdin.end();
    await sleep(400);
    gateway.child.kill(signal);
    const ended = await gateway.ended;
    expect([ended.code, ended.stdout.includes('Finished')]).toEqual([code, isAnswered]);
    await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 10_000 });
  },
);

test("an entry's protocolVersion is spoken by the command and by a gateway, and an unknown one is reported", async () => {
  const [, program, ...args] = menuServer;
  const entry = { command: program, args, env: { TSX_TSCONFIG_PATH: sourceEnv.TSX_TSCONFIG_PATH } };
  const file = join(folder, 'pinned.json');
  const mcpServers = { a: { ...entry, protocolVersion: '2025-06-18' }, b: { ...entry, protocolVersion: 'latest' } };
  writeFileSync(file, JSON.stringify({ mcpServers }));
  expect((await tenon(['call', '--config', file, 'a', 'revision'])).stdout).toBe('2025-06-18\n');
  const gateway = start([...command, 'serve', '--config', file, '--wait', '60']);
  gateway.child.stdin.write(`${JSON.stringify(toolCall('a_revision'))}\n`);
  await gateway.sees(/"text":"2025-06-18"/);
  gateway.child.stdin.end();
  expect((await gateway.ended).stderr).toContain('"protocolVersion" is not acted on');
});

test("--timeout bounds the silence of a gateway's call, but not the start of its server", async () => {
  const gateway = startGateway('--timeout', '0.2');
  gateway.child.stdin.write(`${JSON.stringify(toolCall('a_slow'))}\n`);
  await gateway.sees(/"code":-32603/);
  await gateway.sees(/silent for 0\.2 s \(--timeout\)/);
  gateway.child.stdin.end();
  expect((await gateway.ended).stderr).not.toContain('is left out');
});
