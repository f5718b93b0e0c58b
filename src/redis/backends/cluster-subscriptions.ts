import type { ClusterNode, RedisCluster } from '../client.js';
import type { Subscriber } from './backend.js';

type Receiver = (message: unknown) => void;

/**
 * The subscriptions that a Cluster client should have. The `redis` package forgets them all if it closes its listening
 * connection during an outage, or fails to move it to another node.
 */
export class ClusterSubscriptions implements Subscriber {
  readonly #cluster: RedisCluster;
  /** The channel of each receiver. */
  readonly #wanted = new Map<Receiver, string>();
  /** The listening connection that has been given them all, or is being given them. */
  #holder: ClusterNode | undefined;

  constructor(cluster: RedisCluster) {
    this.#cluster = cluster;
  }

  async subscribe(channel: string, receive: Receiver): Promise<void> {
    await this.#cluster.subscribe(channel, receive);
    this.#wanted.set(receive, channel);
  }

  unsubscribe(channel: string, receive: Receiver): Promise<unknown> {
    this.#wanted.delete(receive);
    return this.#cluster.unsubscribe(channel, receive);
  }

  /** Subscribes again if the listening connection is gone or new. That changes nothing for a receiver that it has. */
  restore(): void {
    if (this.#holder && this.#holder === this.#cluster.pubSubNode) return;
    const renewals = [...this.#wanted].map(async ([receive, channel]) => {
      await this.#cluster.subscribe(channel, receive);
      if (!this.#wanted.has(receive)) await this.#cluster.unsubscribe(channel, receive);
    });
    this.#holder = this.#cluster.pubSubNode;
    Promise.all(renewals).catch(() => {
      this.#holder = undefined;
    });
  }
}
