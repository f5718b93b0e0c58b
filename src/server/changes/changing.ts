import type { Governor } from '../define/entries.js';
import type { Registry } from '../define/registry.js';
import type { Round } from '../pipeline/round.js';
import type { Deliver, Interest } from '../runtime/changes.js';
import type { Runtime } from '../runtime/runtime.js';

/** What announcing and listening need of a server. */
export interface Changing {
  readonly runtime: Runtime;
  readonly registry: Registry;
  /** Whether it has the `subscriptions` option. */
  readonly announces: boolean;
  /** One for each of its mounts. */
  readonly mounted: Governing[];
  /** Whether the caller may watch a URI; `undefined` if it is not defined for them. Throws if scopes are missing. */
  mayWatch(uri: string, round: Round): Promise<boolean | undefined>;
  /** Tells every proxy mounted on the server, at any depth, what a subscriber is listening for. */
  readonly follow: Follower;
}

/** One client's listen, or one older client's session. */
export interface Subscriber {
  /** The server that the client is connected to. */
  readonly server: Changing;
  readonly deliver: Deliver;
  /** The `_meta` of its listen. */
  readonly meta: object | undefined;
}

/** Takes a subscriber's full, current interests. Resolves once they are being listened for, and never rejects. */
export type Follower = (subscriber: Subscriber, interests: readonly Interest[]) => Promise<unknown>;

/** Where `governorOf` looks a URI up: in a server's definitions, or by a mounted source's own function. */
export type Governing = Changing | ((uri: string) => Governor | undefined) | undefined;
