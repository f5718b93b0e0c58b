import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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

test('read --out - writes the resource to stdout, exactly', async () => {
  const { stdout } = await tenon(['read', 'note://a', '--out', '-', ...menuServer], { cwd: folder });
  expect([stdout, readdirSync(folder).includes('-')]).toEqual(['No line end', false]);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 0],
  ['SIGHUP', 0],
] as const)('serve over stdio ends its children on %s', async (signal, code) => {
  const [, program, ...args] = menuServer;
  const file = join(folder, 'mcp.json');
  const env = { TSX_TSCONFIG_PATH: sourceEnv.TSX_TSCONFIG_PATH };
  writeFileSync(file, JSON.stringify({ mcpServers: { a: { command: program, args, env } } }));
  const gateway = start([...command, 'serve', '--config', file, '--wait', '60']);
  gateway.child.stdin.write(`${JSON.stringify(toolCall('a_pid'))}\n`);
  const pid = Number((await gateway.sees(/"text":"(\d+)"/))[1]);
  gateway.child.kill(signal);
  expect((await gateway.ended).code).toBe(code);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});
