import { backgroundTimer } from '../../protocol/support/timers.js';
import type { RedisCluster } from '../client.js';
import { Connection } from '../connection.js';
import { type Backend, prefixOf, subscribeOn } from './backend.js';

/** How often the nodes' health is looked at, and how long the subscribing connection has to answer a `PING`. */
const checkMs = 1_000;

/** The `redis` package has no public way to have a client read the Cluster's layout again. */
interface Rediscovering {
  readonly _slots: { rediscover(startWith: undefined, excludedAddresses: Set<string>): Promise<void> };
}

/** A Cluster. Each node's health is its own, so one that is lost holds up only its own keys. */
export function clusterBackend(cluster: RedisCluster): Backend {
  const whole = Connection.of(cluster);
  watchNodes(cluster);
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
      return whole.race(timeoutMs, subscribeOn(cluster, channel, listener, timedOut.signal), () => timedOut.abort());
    },
  };
}

/**
 * Asks the other nodes for the layout while one is down or silent, for as long as the client is open. By itself the
 * client asks only after seconds of failing to reconnect, and never if a master's host vanishes with its sockets open.
 */
function watchNodes(cluster: RedisCluster): void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const schedule = (): void => {
    clearTimeout(timer);
    if (cluster.isOpen) timer = backgroundTimer(checkMs, check);
  };
  const check = (): void => {
    const { masters, pubSubNode } = cluster;
    const lost = [...masters, pubSubNode].flatMap((node) =>
      node?.client && !Connection.of(node.client).isUp ? [node.address] : [],
    );
    if (lost.length > 0)
      (cluster as unknown as Rediscovering)._slots.rediscover(undefined, new Set(lost)).catch(() => {});
    // A connection that only listens would not notice its node's silence.
    const listening = pubSubNode?.client;
    if (listening?.isReady) {
      Connection.of(listening)
        .within(checkMs, (abortSignal) => listening.sendCommand(['PING'], { abortSignal, typeMapping: {} }))
        .catch(() => {});
    }
    schedule();
  };
  cluster.on('connect', schedule);
  schedule();
}
