import { messageOf } from '../../protocol/errors.js';
import { quote, valueAt } from '../../protocol/json.js';
import { within } from '../../protocol/support/timers.js';
import type { Subscriber } from '../../server/changes/announcer.js';
import { governorOf } from '../../server/changes/governor.js';
import type { Host } from '../../server/composition/backend.js';
import type { Interest } from '../../server/runtime/changes.js';
import type { Followed } from './keep-listening.js';
import { resourceUpdated, UpstreamWatch } from './upstream-watch.js';

/** How long a caller's subscription waits for the upstream's. */
const patienceMs = 2_000;
/** In a listen's `_meta`, the relays that it has come through. Gateways may mount each other. */
const viaKey = 'tenon/via';
const mostRelays = 8;

/**
 * Subscribes to the resources that a host's callers watch. Each caller has a listen of its own, as if it had come to the
 * upstream itself, so it is under the gateway's limits and nothing that it does affects what another hears.
 */
export class UpdateRelay {
  readonly #host: Host;
  readonly #upstream: () => Followed;
  readonly #watches = new Map<Subscriber, UpstreamWatch>();
  /** Made at need, since workerd has no random values at start-up. */
  #id: string | undefined;
  /** Whether the upstream has kept a subscription waiting, and has answered none since. */
  #isStalled = false;
  #hasWarned = false;

  constructor(host: Host, upstream: () => Followed) {
    this.#host = host;
    this.#upstream = upstream;
  }

  /** Replaces what one caller watches. Resolves once the upstream is listening for it, or is no longer waited for. */
  async follow(subscriber: Subscriber, interests: readonly Interest[]): Promise<void> {
    const uris = interests.flatMap(([method, uri]) =>
      method === resourceUpdated && uri && mayBeUpstream(subscriber, uri) ? uri : [],
    );
    if (uris.length === 0) {
      this.#watches.get(subscriber)?.stop();
      this.#watches.delete(subscriber);
      return;
    }
    const watch = this.#watches.get(subscriber) ?? this.#open(subscriber);
    if (!watch) return;
    const answered = watch.change(uris).then(() => {
      this.#isStalled = false;
      return true;
    });
    if (!this.#isStalled && (await within(patienceMs, answered))) return;
    this.#isStalled = true;
    watch.noteGap();
  }

  #open(subscriber: Subscriber): UpstreamWatch | undefined {
    this.#id ??= crypto.randomUUID();
    const via = [valueAt(subscriber.meta, [viaKey]) ?? []].flat().filter((id) => typeof id === 'string');
    if (via.includes(this.#id) || via.length >= mostRelays || via.some((id) => id.length > 36)) return undefined;
    const watch = new UpstreamWatch(this.#upstream(), {
      meta: { [viaKey]: [...via, this.#id] },
      updated: (uri) => {
        this.#host.announce({ method: resourceUpdated, isDelivered: true });
        subscriber.deliver(resourceUpdated, { uri });
      },
      refused: (error) => {
        // Only once, since callers choose the URIs.
        if (!this.#hasWarned)
          this.#host.runtime.log.warn(`An upstream's resource updates are not passed on: ${quote(messageOf(error))}`);
        this.#hasWarned = true;
      },
    });
    this.#watches.set(subscriber, watch);
    return watch;
  }
}

/** What the gateway itself defines, or hides, is none of an upstream's business. */
function mayBeUpstream({ server }: Subscriber, uri: string): boolean {
  const governor = governorOf(server, uri);
  return !governor || Boolean(governor.isUnknown);
}
