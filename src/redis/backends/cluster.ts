import { backgroundTimer } from '../../protocol/support/timers.js';
import type { ClusterNode, RedisCluster } from '../client.js';
import { Connection } from '../connection.js';
import { type Backend, prefixOf, subscribeOn } from './backend.js';
import { ClusterSubscriptions } from './cluster-subscriptions.js';

/** How often the nodes' health is looked at, and how long the subscribing connection has to answer a `PING`. */
const checkMs = 1_000;
/** How often each node is asked whether it is still in the Cluster. */
const rollCallMs = 3_000;

/** The `redis` package has no public way to have a client read the Cluster's layout again. */
interface Rediscovering {
  readonly replicas: readonly ClusterNode[];
  readonly _slots: { rediscover(startWith: undefined, excludedAddresses: Set<string>): Promise<void> };
}

/** A Cluster. Each node's health is its own, so one that is lost holds up only its own keys. */
export function clusterBackend(cluster: RedisCluster): Backend {
  const whole = Connection.of(cluster);
  const subscriptions = new ClusterSubscriptions(cluster);
  watchNodes(cluster, subscriptions);
  return {
    prefix: prefixOf(cluster),
    async send(key, args, timeoutMs) {
      whole.assertUp();
      const master = await whole.race(timeoutMs, cluster.getNodeClientForKey(key));
      const node = Connection.of(master);
      node.assertUp();
      return node.within(timeoutMs, (abortSignal) => {
        const options = { abortSignal, typeMapping: {} };
        // The Cluster client follows a key that has moved. `PUBLISH` bypasses it, since it would spread one channel's
        // messages over several nodes, which loses their order.
        return args[0] === 'PUBLISH'
          ? master.sendCommand(args, options)
          : cluster.sendCommand(key, false, args, options);
      });
    },
    async subscribe(channel, listener, timeoutMs) {
      whole.assertUp();
      const timedOut = new AbortController();
      return whole.race(timeoutMs, subscribeOn(subscriptions, channel, listener, timedOut.signal), () =>
        timedOut.abort(),
      );
    },
  };
}

/**
 * Asks the other nodes for the layout while one is down, silent or removed, for as long as the client is open. By itself
 * the client asks only after seconds of failing to reconnect, and never if a node's sockets stay open.
 */
function watchNodes(cluster: RedisCluster, subscriptions: ClusterSubscriptions): void {
  const rediscoverWithout = (lost: readonly ClusterNode[]): void => {
    const addresses = new Set(lost.map(({ address }) => address));
    if (addresses.size > 0)
      (cluster as unknown as Rediscovering)._slots.rediscover(undefined, addresses).catch(() => {});
  };
  repeat(cluster, checkMs, () => {
    const { masters, pubSubNode } = cluster;
    const nodes = pubSubNode ? [...masters, pubSubNode] : masters;
    rediscoverWithout(nodes.filter(({ client }) => client && !Connection.of(client).isUp));
    subscriptions.restore();
    // A connection that only listens would not notice its node's silence.
    const listening = pubSubNode?.client;
    if (listening?.isReady) {
      Connection.of(listening)
        .within(checkMs, (abortSignal) => listening.sendCommand(['PING'], { abortSignal, typeMapping: {} }))
        .catch(() => {});
    }
  });
  repeat(cluster, rollCallMs, async () => {
    const nodes = [...cluster.masters, ...(cluster as unknown as Rediscovering).replicas];
    const removed = await Promise.all(nodes.map((node) => isRemoved(node).catch(() => false)));
    rediscoverWithout(nodes.filter((_, index) => removed[index]));
  });
}

/** The clients whose node has yet to answer a roll call. A silent one is asked only once. */
const awaited = /* @__PURE__ */ new WeakSet<object>();

/** A node that was taken out of the Cluster runs on alone and still answers, but hears none of its messages. */
async function isRemoved({ client }: ClusterNode): Promise<boolean> {
  if (!client?.isReady || awaited.has(client)) return false;
  const abortSignal = AbortSignal.timeout(checkMs);
  const asking = client.sendCommand(['CLUSTER', 'INFO'], { abortSignal, typeMapping: {} });
  awaited.add(client);
  // The signal does not end a command that has been sent, and a silent node must not hold up the others' roll call.
  const info = await Connection.of(client).race(
    checkMs,
    asking.finally(() => awaited.delete(client)),
  );
  return /^cluster_slots_assigned:0\b/m.test(String(info));
}

/** Runs `task` again and again while the client is open, with a pause of `ms` after each run has ended. */
function repeat(cluster: RedisCluster, ms: number, task: () => void | Promise<void>): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const schedule = (): void => {
    clearTimeout(timer);
    if (cluster.isOpen) timer = backgroundTimer(ms, () => Promise.resolve(task()).then(schedule));
  };
  cluster.on('connect', schedule);
  schedule();
}
