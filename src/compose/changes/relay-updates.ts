import { messageOf } from '../../protocol/errors.js';
import { type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import { within } from '../../protocol/support/timers.js';
import type { Subscriber } from '../../server/changes/changing.js';
import { governorOf } from '../../server/changes/governor.js';
import type { Host } from '../../server/composition/backend.js';
import { sentRows } from '../../server/pipeline/notification-rows.js';
import type { Interest } from '../../server/runtime/changes.js';
import type { Followed } from './reopening.js';
import { type SubjectRow, UpstreamWatch } from './upstream-watch.js';

const resourceUpdated = 'notifications/resources/updated';
/** How long a caller's subscription waits for the upstream's. */
const patienceMs = 2_000;
/** In the `_meta` of a listen or an update, the gateways that it has come through. They may mount each other. */
const viaKey = 'tenon/via';
const mostGateways = 8;
/** Made at need, since workerd has no random values at start-up. */
const gatewayIds = new WeakMap<object, string>();

/** The updates of resources, and any other notification with a subject that regenerating has added. */
export const subjectRows = (): SubjectRow[] =>
  Object.values(sentRows).filter((row): row is SubjectRow => Boolean(row.filter && row.filterBy));

export const addedSubjectRows = (): SubjectRow[] => subjectRows().filter(({ method }) => method !== resourceUpdated);

/**
 * Subscribes to the subjects that a host's callers watch. Each caller has a listen of its own, as if it had come to the
 * upstream itself, so it is under the gateway's limits, and on workerd it belongs to that caller's request.
 */
export class UpdateRelay {
  readonly #row: SubjectRow;
  readonly #host: Host;
  readonly #upstream: () => Followed;
  readonly #watches = new Map<Subscriber, UpstreamWatch>();
  /** Whether the upstream has kept a subscription waiting, and has answered none since. */
  #isStalled = false;
  #hasWarned = false;

  constructor(row: SubjectRow, host: Host, upstream: () => Followed) {
    this.#row = row;
    this.#host = host;
    this.#upstream = upstream;
  }

  /** Replaces what one caller watches. Resolves once the upstream is listening for it, or is no longer waited for. */
  async follow(subscriber: Subscriber, interests: readonly Interest[]): Promise<void> {
    const subjects = interests.flatMap(([method, subject]) =>
      method === this.#row.method && subject && mayBeUpstream(subscriber, subject) ? subject : [],
    );
    if (subjects.length === 0) {
      this.#watches.get(subscriber)?.change([]);
      this.#watches.delete(subscriber);
      return;
    }
    const watch = this.#watches.get(subscriber) ?? this.#open(subscriber);
    if (!watch) return;
    const answered = watch.change(subjects).then(() => {
      this.#isStalled = false;
      return true;
    });
    if (!this.#isStalled && (await within(patienceMs, answered))) return;
    this.#isStalled = true;
    watch.noteGap();
  }

  #open(subscriber: Subscriber): UpstreamWatch | undefined {
    const meta = stamped(subscriber.meta, subscriber);
    if (!meta) return undefined;
    const { method, filterBy } = this.#row;
    const isOfResources = method === resourceUpdated;
    const passOn = (subject: string, params?: JsonRecord): void => {
      // An older upstream is sent no `_meta`, so a circle through one shows only in its updates.
      const _meta = stamped(params?._meta, subscriber);
      if (!_meta) return;
      if (isOfResources) this.#host.announce({ method, isDelivered: true });
      subscriber.deliver(method, { ...params, [filterBy]: subject, _meta });
    };
    const watch = new UpstreamWatch(this.#upstream(), {
      row: this.#row,
      meta,
      heard: passOn,
      // A resource's update says only its URI, so one can stand in for any that were missed. Others say more.
      missed: (subject) => isOfResources && passOn(subject),
      failed: (error) => {
        const what = isOfResources ? 'resource updates' : method;
        // Only once, since callers choose the subjects.
        if (!this.#hasWarned)
          this.#host.runtime.log.warn(`An upstream's ${what} are not passed on: ${quote(messageOf(error))}`);
        this.#hasWarned = true;
      },
    });
    this.#watches.set(subscriber, watch);
    return watch;
  }
}

/** What the gateway itself defines is none of an upstream's business. What one mount hides, another may have. */
function mayBeUpstream({ server }: Subscriber, uri: string): boolean {
  const governor = governorOf(server, uri);
  return !governor || Boolean(governor.isUnknown || governor.isHidden);
}

/** The `_meta` with which a message is passed on, or nothing if it has been through this gateway already. */
function stamped(meta: unknown, { server }: Subscriber): JsonRecord | undefined {
  const id = gatewayIds.get(server) ?? crypto.randomUUID();
  gatewayIds.set(server, id);
  const via = [valueAt(meta, [viaKey])].flat().filter((each) => typeof each === 'string' && each.length === id.length);
  return via.includes(id) || via.length >= mostGateways ? undefined : { [viaKey]: [...via, id] };
}
