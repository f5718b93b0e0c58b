import type { Client } from '../client/calling/client.js';
import type { Host } from '../server/composition/backend.js';
import type { Round } from '../server/pipeline/round.js';
import { relayChanges } from './changes/relay-changes.js';
import { subjectRows, UpdateRelay } from './changes/relay-updates.js';
import { UpstreamLists } from './upstream-lists.js';

export type GivenUpstream = Client | (() => Promise<Client>);

/**
 * A proxy's hold on its upstream. When the last transport that serves the proxy closes, it stops listening and closes a
 * client that it had made, so that the process can end. It starts again when it is next served or used.
 */
export class Upstream {
  readonly lists = new UpstreamLists((round) => this.client(round));
  readonly #given: GivenUpstream;
  /** The hosts that are told of its changes. */
  readonly #announcing: Host[] = [];
  #transports = 0;
  #hold: Hold | undefined;

  constructor(given: GivenUpstream) {
    this.#given = typeof given === 'function' ? given : clientIn(given);
  }

  get isReleased(): boolean {
    return !this.#hold;
  }

  /** Connecting outlasts a request that gives up on it, since the next one waits for the same attempt. */
  async client({ lifetime, link }: Round): Promise<Client> {
    // A request that shutdown has cancelled would make a client that nothing closes.
    if (!this.#hold && link.isCancelled) throw link.signal.reason;
    const client = this.#held().client();
    lifetime?.waitUntil(client.catch(() => {}));
    return client;
  }

  attach(host: Host): void {
    this.#held();
    if (host.runtime.isFleeting) return;
    if (host.announces) this.#tell(host);
    const relays = subjectRows().map((row) => new UpdateRelay(row, host, () => this.#held()));
    host.addFollower((subscriber, interests) => {
      // A host without `subscriptions` has listeners if it is mounted on one with them.
      if (interests.length > 0 && !this.#announcing.includes(host)) this.#tell(host);
      return Promise.all(relays.map((relay) => relay.follow(subscriber, interests)));
    });
    host.runtime.transports.watch((change) => this.#count(change));
  }

  #tell(host: Host): void {
    relayChanges(this.#held(), this.lists, host);
    this.#announcing.push(host);
  }

  async #count(change: number): Promise<void> {
    this.#transports += change;
    const hold = this.#hold;
    if (change > 0) this.#held();
    if (change >= 0 || this.#transports > 0) return;
    this.#hold = undefined;
    this.lists.outdate();
    await hold?.release();
  }

  #held(): Hold {
    if (this.#hold) return this.#hold;
    const hold = new Hold(this.#given);
    this.#hold = hold;
    for (const host of this.#announcing) relayChanges(hold, this.lists, host);
    return hold;
  }
}

/** One stretch of use of an upstream. */
class Hold {
  readonly #released = new AbortController();
  readonly #given: GivenUpstream;
  #connecting: Promise<Client> | undefined;
  #made: Client | undefined;

  constructor(given: GivenUpstream) {
    this.#given = given;
  }

  /** Fires when it is released. */
  get signal(): AbortSignal {
    return this.#released.signal;
  }

  /** Each waiter forgets a failed attempt. On workerd, only a waiter learns of one that was stopped with its request. */
  async client(): Promise<Client> {
    if (this.#made) return this.#made;
    this.#connecting ??= this.#connect();
    const attempt = this.#connecting;
    try {
      return await attempt;
    } catch (error) {
      if (this.#connecting === attempt) this.#connecting = undefined;
      throw error;
    }
  }

  /** A connection that is still being made is not waited for. It is closed when it is there. */
  async release(): Promise<void> {
    this.#released.abort();
    await this.#made?.close();
  }

  async #connect(): Promise<Client> {
    if (typeof this.#given !== 'function') return this.#given;
    this.#made = clientIn(await this.#given());
    if (this.signal.aborted) await this.#made.close();
    return this.#made;
  }
}

function clientIn(given: Client): Client {
  if (typeof given?.request !== 'function') throw new TypeError('proxy takes a connected client: await connect(…)');
  return given;
}
