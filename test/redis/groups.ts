import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createCluster, createSentinel } from 'redis';
import { expect, onTestFinished, vi } from 'vitest';
import { launch, patiently, startRedis } from './redis-server.js';

const host = '127.0.0.1';
const replicating = ['--repl-diskless-sync-delay', '0', '--appendonly', 'no'];

async function freePort() {
  const probe = createServer().listen(0, host);
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

async function startNode(...settings: string[]) {
  const redis = await startRedis(...replicating, ...settings);
  const admin = (await redis.connect()).on('error', () => {});
  const run = async (command: string) => String(await admin.sendCommand(command.split(' ')));
  return { ...redis, port: Number(new URL(redis.url).port), run };
}

type Node = Awaited<ReturnType<typeof startNode>>;

const until = (node: Node, command: string, text: string) =>
  expect.poll(() => node.run(command), patiently).toContain(text);

/** Resolves once the replica has all that the master has. */
async function caughtUp(master: Node, replica: Node) {
  const offset = async (node: Node) => Number(/master_repl_offset:(\d+)/.exec(await node.run('INFO replication'))?.[1]);
  await until(replica, 'INFO replication', 'master_link_status:up');
  const written = await offset(master);
  await expect.poll(() => offset(replica), patiently).toBeGreaterThanOrEqual(written);
}

/** A master, its replica and one Sentinel. */
export async function startSentinel() {
  const master = await startNode();
  const replica = await startNode('--replicaof', host, `${master.port}`);
  await caughtUp(master, replica);
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'tenon-sentinel-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'sentinel.conf');
  const settings = [
    `monitor main ${host} ${master.port} 1`,
    'down-after-milliseconds main 1500',
    'failover-timeout main 3000',
  ];
  writeFileSync(file, [`bind ${host}`, `port ${port}`, ...settings.map((line) => `sentinel ${line}`), ''].join('\n'));
  await launch('redis-server', [file, '--sentinel']).line(/\+slave/);
  return {
    master,
    replicated: () => caughtUp(master, replica),
    async connect() {
      const options = { name: 'main', sentinelRootNodes: [{ host, port }], keyPrefix: 'app:' };
      const client = await createSentinel(options).connect();
      onTestFinished(() => client.destroy());
      return client;
    },
  };
}

/** Three masters, of which the first has a replica, and all slots but two: so it is the one that matters. */
export async function startCluster(ranges = ['2 16383', '0 0', '1 1']) {
  const start = async () => {
    const busPort = await freePort();
    const timing = ['--cluster-node-timeout', '1500', '--cluster-replica-validity-factor', '0'];
    const cluster = [
      '--cluster-enabled',
      'yes',
      '--cluster-port',
      `${busPort}`,
      '--cluster-require-full-coverage',
      'no',
    ];
    return { ...(await startNode(...cluster, ...timing)), busPort };
  };
  const [master, second, third, replica] = [await start(), await start(), await start(), await start()];
  const nodes = [master, second, third, replica];
  for (const [index, node] of nodes.entries()) {
    await node.run(`CLUSTER SET-CONFIG-EPOCH ${index + 1}`);
    if (ranges[index]) await node.run(`CLUSTER ADDSLOTSRANGE ${ranges[index]}`);
  }
  for (const [index, node] of nodes.entries())
    for (const other of nodes.slice(0, index)) await node.run(`CLUSTER MEET ${host} ${other.port} ${other.busPort}`);
  const id = await master.run('CLUSTER MYID');
  await vi.waitFor(() => replica.run(`CLUSTER REPLICATE ${id}`), patiently);
  for (const node of nodes) {
    await until(node, 'CLUSTER INFO', 'cluster_slots_ok:16384');
    await until(node, 'CLUSTER INFO', 'cluster_state:ok');
    await until(node, 'CLUSTER NODES', `slave ${id}`);
  }
  return {
    master,
    nodes,
    replicated: () => caughtUp(master, replica),
    async connect() {
      const client = await createCluster({ rootNodes: [{ url: second.url }], keyPrefix: 'app:' }).connect();
      onTestFinished(() => client.destroy());
      return client;
    },
  };
}
