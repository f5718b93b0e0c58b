import { setTimeout as sleep } from 'node:timers/promises';
import { redisBus, redisStore } from 'tenon-mcp/redis';
import { expect, test } from 'vitest';
import { busContract, storeContract } from '../shared/contract.js';
import { failoverTests } from './failover.js';
import { startCluster } from './groups.js';
import { patiently } from './redis-server.js';

const evenly = ['0 5000', '5001 11000', '11001 16383'];
const clients = () => startCluster(evenly).then(({ connect }) => Promise.all([connect(), connect()]));
storeContract('redisStore in a Cluster', () => clients().then(([a, b]) => [redisStore(a), redisStore(b)]));
busContract('redisBus in a Cluster', () => clients().then(([a, b]) => [redisBus(a), redisBus(b)]));
failoverTests(() => startCluster());

test("a silent master holds up no other master's keys", async () => {
  const { master, connect } = await startCluster(evenly);
  const client = await connect();
  const [hasty, patient] = [redisStore(client, { timeoutMs: 50 }), redisStore(client, { timeoutMs: 60_000 })];
  // These are in the slots 3300 and 15495.
  const [lost, other] = ['{b}', '{a}'];
  master.freeze();
  await expect(hasty.get(lost)).rejects.toThrow('did not answer');
  await expect(patient.get(lost)).rejects.toThrow('has stopped answering');
  expect(await patient.increment(other, 1, 1_000)).toBe(1);
});

/** A subscription in a Cluster, the node that it listens on, and a wait until it hears what another publishes. */
async function listening() {
  const { nodes, connect } = await startCluster(evenly);
  const client = await connect();
  const bus = redisBus(client);
  const heard: string[] = [];
  await bus.subscribe('kept', (message) => heard.push(message));
  const node = nodes.find(({ port }) => client.pubSubNode?.address.endsWith(`:${port}`)) as (typeof nodes)[0];
  const others = nodes.filter((each) => each !== node);
  const hears = (message: string) =>
    expect.poll(() => others[0]?.run(`PUBLISH app:kept ${message}`).then(() => heard), patiently).toContain(message);
  return { nodes, node, others, bus, hears };
}

test('a subscription outlives others that come and go while its node is down', async () => {
  const { node, bus, hears } = await listening();
  const leave = await bus.subscribe('passing', () => {});
  node.freeze();
  leave();
  await sleep(100);
  await node.kill();
  await sleep(100);
  (await bus.subscribe('passing', () => {}).catch(() => undefined))?.();
  await node.start();
  await hears('after');
});

test('a subscription leaves a node that is taken out of the Cluster and runs on', async () => {
  const { nodes, node, others, hears } = await listening();
  const id = await node.run('CLUSTER MYID');
  await node.run('CLUSTER RESET');
  // The replica of the removed node refuses to forget it.
  await Promise.allSettled(others.map((each) => each.run(`CLUSTER FORGET ${id}`)));
  const heir = others[0] as typeof node;
  await heir.run(`CLUSTER ADDSLOTSRANGE ${evenly[nodes.indexOf(node)]}`);
  await heir.run('CLUSTER BUMPEPOCH');
  await hears('after');
});

test('a silent master does not end the roll call of the others', async () => {
  const { nodes, node } = await listening();
  nodes
    .slice(0, 3)
    .find((each) => each !== node)
    ?.freeze();
  const asked = async () =>
    Number(/cluster(?:\|info)?:calls=(\d+)/.exec(`${await node.run('INFO commandstats')}`)?.[1]);
  const before = await asked();
  await expect.poll(asked, patiently).toBeGreaterThan(before + 1);
});
