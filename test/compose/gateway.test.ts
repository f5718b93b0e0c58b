/** Gateways over real processes. */
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStore } from 'tenon-mcp';
import { proxy } from 'tenon-mcp/compose';
import { serveHttp } from 'tenon-mcp/node';
import { tasks } from 'tenon-mcp/tasks';
import { expect, onTestFinished, test, vi } from 'vitest';
import { start } from '../cli/support.js';
import { confirm } from '../server/asking-support.js';
import { root } from '../support/installed.js';
import { toolCall } from '../support/messages.js';
import { testServer } from '../support/server.js';
import { scratchFolder, sourceEnv, tenon, withTsx } from '../support/tenon.js';
import { changesTo, clientOf, loggingServer, namesIn, soon, textOf } from './support.js';

const program = withTsx(join(root, 'test/compose/upstream-program.ts'));
const command = withTsx(join(root, 'src/cli.ts'));
const folder = scratchFolder();

async function upstream(env: object = { PORT: '0' }) {
  const started = start([process.execPath, ...program], { env });
  onTestFinished(() => void started.child.kill('SIGKILL'));
  const [url] = await started.sees(/http:\S+/);
  return { ...started, url };
}

test('calls to two upstreams go on while a third is stalled, killed and restarted', { timeout: 180_000 }, async () => {
  const [a, b, c] = await Promise.all([upstream(), upstream(), upstream()]);
  const { server, warnings } = loggingServer();
  for (const [name, { url }] of Object.entries({ a, b, c })) {
    const link = await clientOf(url, name === 'b' ? { protocolVersion: '2025-11-25' } : {});
    server.mount(name, proxy(link), { optional: true, waitMs: name === 'c' ? 1_000 : 30_000 });
  }
  const client = await clientOf(server);
  const heard = await changesTo(client);
  const others = ['a_pid', 'a_grow', 'b_pid', 'b_grow'];
  await soon(async () => expect(await namesIn(client)).toEqual([...others, 'c_pid', 'c_grow']));

  let isDone = false;
  const pids = new Set<string>();
  const traffic = (async () => {
    for (; !isDone; await sleep(20))
      for (const name of ['a_pid', 'b_pid']) pids.add(textOf(await client.callTool(name)));
  })();

  c.child.kill('SIGSTOP');
  expect(await namesIn(client)).toEqual(others);
  expect(warnings).toContainEqual(expect.stringMatching(/mount "c" is left out of tools\/list.*1000 ms/));
  heard.count = 0;
  c.child.kill('SIGCONT');
  await soon(() => expect(heard.count).toBeGreaterThan(0));
  await soon(async () => expect(await namesIn(client)).toContain('c_pid'));

  c.child.kill('SIGKILL');
  await c.ended;
  const fresh = await clientOf(server);
  expect(textOf(await fresh.callTool('a_pid'))).toBe(String(a.child.pid));
  expect(await namesIn(fresh)).toEqual(others);
  await expect(fresh.callTool('c_pid')).rejects.toMatchObject({ code: -32603 });

  heard.count = 0;
  await upstream({ PORT: new URL(c.url).port, EXTRA: 'new' });
  await soon(() => expect(heard.count).toBeGreaterThan(0));
  await soon(async () => expect(await namesIn(client)).toContain('c_new'));

  isDone = true;
  await traffic;
  expect([...pids]).toEqual([a, b].map(({ child }) => String(child.pid)));
});

test('serve --config serves what it can of a file, searches it, and ends its children', {
  timeout: 180_000,
}, async () => {
  const file = join(folder, 'mcp.json');
  const entry = { command: process.execPath, args: program, env: { TSX_TSCONFIG_PATH: sourceEnv.TSX_TSCONFIG_PATH } };
  const mcpServers = {
    'my notes': { ...entry, excludeTools: ['grow'] },
    missing: { command: join(folder, 'no-such-program') },
    faulty: {},
    itself: { ...entry, args: [...command, 'serve', '--config', file] },
  };
  writeFileSync(file, JSON.stringify({ mcpServers }));
  const gateway = start([process.execPath, ...command, 'serve', '--config', file, '--search', '--port', '0']);
  const client = await clientOf((await gateway.sees(/http:\S+/))[0]);
  expect(await namesIn(client)).toEqual(['search_tools', 'call_tool']);
  await soon(async () => {
    const { structuredContent } = await client.callTool('search_tools', { query: 'process number' });
    expect(structuredContent).toMatchObject({ tools: [{ name: 'my_notes_pid' }] });
  });
  const pid = async () => Number(textOf(await client.callTool('call_tool', { name: 'my_notes_pid' })));
  const first = await pid();
  process.kill(first, 'SIGKILL');
  await soon(async () => expect(await pid()).not.toBe(first));
  const second = await pid();
  await gateway.sees(/lists its own gateway/);

  await client.close();
  gateway.child.kill();
  const { stderr } = await gateway.ended;
  for (const text of ['excludeTools', '"faulty"', 'mount "missing" is left out']) expect(stderr).toContain(text);
  expect(() => process.kill(second, 0)).toThrow('ESRCH');
});

test.skipIf(process.platform === 'win32')(
  'serve --config lets its children save when its host ends it',
  { timeout: 60_000 },
  async () => {
    const [file, saving, saved] = ['saving.json', 'saving.cjs', 'saved'].map((name) => join(folder, name)) as [
      string,
      string,
      string,
    ];
    const save = `() => { require('fs').writeFileSync(${JSON.stringify(saved)}, ''); process.exit(); }`;
    writeFileSync(saving, `process.on('SIGTERM', ${save}); setInterval(() => {}, 1000);`);
    const up = { command: process.execPath, args: ['--require', saving, join(root, 'test/client/unruly-server.js')] };
    writeFileSync(file, JSON.stringify({ mcpServers: { up } }));
    const gateway = start([process.execPath, ...command, 'serve', '--config', file, '--wait', '50']);
    gateway.child.stdin.write(`${JSON.stringify(toolCall('up_pid'))}\n`);
    await gateway.sees(/structuredContent/);
    gateway.child.stdin.end();
    await sleep(200);
    gateway.child.kill('SIGTERM');
    await gateway.ended;
    expect(existsSync(saved)).toBe(true);
  },
);

test('serve --config names a server that gives no answer, and logs why', { timeout: 60_000 }, async () => {
  const file = join(folder, 'unruly.json');
  const up = { command: process.execPath, args: [join(root, 'test/client/unruly-server.js')] };
  writeFileSync(file, JSON.stringify({ mcpServers: { up } }));
  const flags = ['--port', '0', '--wait', '50', '--timeout', '3'];
  const gateway = start([process.execPath, ...command, 'serve', '--config', file, ...flags]);
  const client = await clientOf((await gateway.sees(/http:\S+/))[0]);
  await expect(client.callTool('up_hang')).rejects.toThrow('The server "up" did not answer in time');
  await expect(client.callTool('up_crash')).rejects.toMatchObject({
    code: -32603,
    message: 'The server "up" has ended, or cannot be reached. The request may have run',
  });
  await gateway.sees(/exited with code 9: Out of oak/);
});

test('serve --config starts a task only for a tool that requires one', { timeout: 60_000 }, async () => {
  const upstream = testServer({
    extensions: [tasks({ pollIntervalMs: 10 })],
    store: memoryStore(),
    secret: 'x'.repeat(32),
  }).server;
  for (const task of ['optional', 'required'] as const) {
    upstream.tool(task, { task, replay: true, singleUse: true }, async (_, ctx) => {
      await ctx.elicit('sure', confirm);
      await ctx.startTask();
      await ctx.reportProgress(1, 2);
      return 'done';
    });
  }
  const { url, close } = await serveHttp(upstream, { port: 0 });
  onTestFinished(close);
  const file = join(folder, 'tasks.json');
  writeFileSync(file, JSON.stringify({ mcpServers: { up: { url, headers: { authorization: 'Bearer any' } } } }));
  const gateway = start([process.execPath, ...command, 'serve', '--config', file, '--port', '0']);
  const client = await clientOf((await gateway.sees(/http:\S+/))[0], { onElicit: () => ({ action: 'decline' }) });
  await soon(async () => expect(await namesIn(client)).toHaveLength(2));
  const onProgress = vi.fn();
  expect(textOf(await client.callTool('up_optional', {}, { onProgress }))).toBe('done');
  expect(onProgress.mock.calls).toMatchObject([[{ progress: 1, total: 2 }]]);
  expect(textOf(await client.callTool('up_required'))).toBe('done');
});

test('serve refuses a flag that would do nothing', { timeout: 60_000 }, async () => {
  const { code, stderr } = await tenon(['serve', '--config', 'mcp.json', '--read-only']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('--read-only cannot be used with --config')]);
});
