/** A machine that lacks a home folder, disk space, file descriptors or a reader of its logs, or that manages processes. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { defineServer } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { serveHttp } from 'tenon-mcp/node';
import { memoryTokenStore } from 'tenon-mcp/oauth';
import { expect, onTestFinished, test, vi } from 'vitest';
import { start } from '../cli/support.js';
import { connected } from '../client/mock.js';
import { saying, tokenUrl, World } from '../oauth/world.js';
import { root } from '../support/installed.js';
import { scratchFolder, sourceEnv, tenon, withTsx } from '../support/tenon.js';
import { programOf, unruly } from './support.js';

const folder = scratchFolder();
const onLinux = test.runIf(process.platform === 'linux');
const shop = () =>
  serveHttp(
    defineServer({ name: 'shop', version: '1' }).tool('oak', {}, () => 'in stock'),
    { port: 0 },
  );

test('an HTTP server outlives the reader of its logs', async () => {
  const source = `import { defineServer } from 'tenon-mcp';
    import { serveHttp } from 'tenon-mcp/node';
    const server = defineServer({ name: 'shop', version: '1' }).tool('fail', {}, () => { throw new Error('No oak'); });
    console.log((await serveHttp(server, { port: 0 })).url);`;
  const { child, sees } = start(programOf(folder, 'logging.mts', source));
  const [url] = await sees(/http:\S+/);
  child.stderr.destroy();
  const { client } = await connected(url);
  for (const _ of [1, 2, 3, 4]) expect(await client.callTool('fail')).toMatchObject({ isError: true });
});

onLinux('a child that gets no file descriptors fails its connection alone', async () => {
  const source = `import { closeSync, openSync } from 'node:fs';
    import { connect } from 'tenon-mcp/client';
    import { spawnServer } from 'tenon-mcp/stdio';
    const server = spawnServer(${JSON.stringify(unruly)});
    await (await connect(server)).close();
    const taken = [];
    try { for (;;) taken.push(openSync('/dev/null', 'r')); } catch {}
    const error = await connect(server).catch((error) => error);
    taken.forEach(closeSync);
    console.log(error.message);`;
  const { ended } = start([
    'sh',
    '-c',
    'ulimit -n 256 && exec "$@"',
    'sh',
    ...programOf(folder, 'crowded.mts', source),
  ]);
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/could not be started: .*EMFILE/) });
});

onLinux('a URL that needs no sign-in needs no home folder', async () => {
  await using server = await shop();
  const env = { HOME: '/dev/null', XDG_CONFIG_HOME: undefined };
  expect(await tenon(['call', server.url, 'oak'], { env })).toEqual({ code: 0, stdout: 'in stock\n', stderr: '' });
});

onLinux('a recording that cannot be written fails the command, after its call', async () => {
  await using server = await shop();
  expect(await tenon(['call', '--record', '/dev/full', server.url, 'oak'])).toEqual({
    code: 1,
    stdout: 'in stock\n',
    stderr: expect.stringMatching(/^error: The recording \/dev\/full is incomplete: ENOSPC.*\n$/),
  });
});

test('a full disk does not cost the refresh token', async () => {
  const world = new World();
  const kept = memoryTokenStore();
  const store = { ...kept };
  const client = await world.connect({ auth: world.oauth({ store }) });
  world.live.clear();
  store.set = () => Promise.reject(new Error('ENOSPC'));
  await expect(client.callTool('whoami')).rejects.toThrow('ENOSPC');
  store.set = kept.set;
  expect(await client.callTool('whoami')).toMatchObject(saying('first'));
  expect(world.pages).toHaveLength(1);
});

test.each(['get', 'set'] as const)('one failed %s does not lose the tokens of a refresh', async (method) => {
  const world = new World();
  const store = memoryTokenStore();
  const client = await world.connect({ auth: world.oauth({ store }) });
  world.live.clear();
  world.routes[tokenUrl] = () => void vi.spyOn(store, method).mockRejectedValueOnce(new Error('Too many requests'));
  expect(await client.callTool('whoami')).toMatchObject(saying('first'));
  expect(world.grantTypes).toEqual(['authorization_code', 'refresh_token']);
});

test('a health check needs no token and no allowed host', async () => {
  const auth = bearer({ verify: () => undefined });
  const server = defineServer({ name: 'shop', version: '1', auth });
  await using http = await serveHttp(server, { port: 0, healthPath: '/healthz' });
  const statusOf = async (path: string) => {
    const [response] = await once(get(new URL(path, http.url), { headers: { host: '10.0.0.7:3000' } }), 'response');
    return response.resume().statusCode;
  };
  expect(await Promise.all(['/healthz', '/healthz/?a', '/mcp', '/'].map(statusOf))).toEqual([200, 200, 403, 404]);
  await expect(serveHttp(server, { port: 0, healthPath: '/mcp/' })).rejects.toThrow('healthPath must');
});

test("`tenon serve` exits on a process manager's signal, though that listens on a channel", async () => {
  const config = join(folder, 'managed.json');
  writeFileSync(config, JSON.stringify({ openapi: '3.0.3', paths: {} }));
  const args = [...withTsx(join(root, 'src/cli.ts')), 'serve', '--openapi', config, '--port', '0'];
  const child = spawn(process.execPath, ['--import', 'data:text/javascript,process.on("message",()=>{})', ...args], {
    env: sourceEnv,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child.stderr as Readable, 'data');
  child.kill('SIGTERM');
  expect(await once(child, 'exit')).toEqual([0, null]);
});
