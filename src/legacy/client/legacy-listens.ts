import type { Link, Listener } from '../../client/connecting/link.js';
import { isRateLimited, RemoteError } from '../../client/errors.js';
import { filterField, model } from '../../client/rows.js';
import type { Operation } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { messageOf } from '../../protocol/errors.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { Resubscriber, type Subscriber } from './resubscriber.js';
import type { SessionCarrier } from './session-carrier.js';

interface Open extends Subscriber {
  readonly granted: JsonRecord;
  readonly listener: Listener;
}

/** Some servers hold a stream's headers back until its first event, so its opening is waited for only briefly. */
const streamPatienceMs = 250;

/** Emulates `subscriptions/listen` with unsolicited list changes and one `resources/subscribe` for each URI. */
export class LegacyListens {
  readonly #link: Link;
  readonly #carrier: SessionCarrier | undefined;
  readonly #runtime: ClientRuntime;
  readonly #resubscriber: Resubscriber;
  readonly #open = new Set<Open>();
  /** How many listens want each URI. */
  readonly #wanted = new Map<string, number>();
  /** The unsubscriptions under way, which a new subscription must not overtake. */
  readonly #leaving = new Map<string, Promise<unknown>>();
  /** While the GET stream is being kept: resolves once it is open, or is no longer waited for. */
  #stream: Promise<void> | undefined;
  #hasNoStream = false;
  /** Why the GET stream was given up, until it is tried again. */
  #streamFault: unknown;
  /** Why the latest attempt to open it failed, while more are to come. */
  #outage: unknown;

  constructor(link: Link, runtime: ClientRuntime, carrier: SessionCarrier | undefined) {
    this.#link = link;
    this.#carrier = carrier;
    this.#runtime = runtime;
    this.#resubscriber = new Resubscriber(link.rpc, runtime, (uri) =>
      [...this.#open].filter((open) => urisOf(open).includes(uri)),
    );
    link.rpc.whenClosed.add((error) => this.#endAll(error));
  }

  /** Over HTTP, changes and some servers' questions come on the GET stream. Never rejects. */
  async openStream(): Promise<void> {
    const { rpc } = this.#link;
    const carrier = this.#carrier;
    if (!carrier) return;
    this.#stream ??= new Promise((resolve) => {
      this.#streamFault = undefined;
      const timer = setTimeout(resolve, streamPatienceMs);
      const opened = (hasGap?: unknown, wasInvited?: boolean): void => {
        this.#outage = undefined;
        if (hasGap) this.#bridgeGap(wasInvited);
        clearTimeout(timer);
        resolve();
      };
      const hasNone = (): void => {
        this.#hasNoStream = true;
        this.#endAll(rpc.closedBy);
      };
      const gaveUp = (error: unknown): void => {
        this.#stream = undefined;
        this.#streamFault = error;
        this.#runtime.config.note(messageOf(error));
        this.#endAll(error);
      };
      const onDown = (failure: unknown): void => {
        this.#outage = failure;
      };
      carrier
        .watch({ onMessage: (data) => rpc.onMessage(data), onOpen: opened, onDown })
        .then(hasNone, gaveUp)
        .then(opened);
    });
    await this.#stream;
  }

  async listen(listener: Listener, operation: Operation): Promise<void> {
    await this.openStream();
    const granted: JsonRecord = {};
    for (const row of this.#hasNoStream ? [] : listener.rows) {
      const isSpoken = row.method in this.#link.spoken.notifications || !(row.method in model.notifications);
      if (isSpoken && this.#link.offers(row)) granted[filterField(row)] = listener.filter[filterField(row)];
    }
    const asked = [...new Set(granted.resourceSubscriptions as string[] | undefined)];
    for (const uri of asked) this.#wanted.set(uri, (this.#wanted.get(uri) ?? 0) + 1);
    let open: Open | undefined;
    try {
      const accepted: string[] = [];
      // A proxy's listens (`endsAtGap`) all use its own credentials, so a URI that one has needs no new subscription.
      const held = new Set(listener.endsAtGap ? [...this.#open].flatMap(urisOf) : []);
      for (const uri of asked) if (held.has(uri) || (await this.#subscribe(uri, operation))) accepted.push(uri);
      if (accepted.length > 0) granted.resourceSubscriptions = accepted;
      else delete granted.resourceSubscriptions;
      if (this.#link.rpc.closedBy) throw this.#link.rpc.closedBy;
      if (this.#streamFault) throw this.#streamFault;
      // The GET stream is down, so a listen that must not miss changes fails now.
      if (this.#outage && listener.endsAtGap) throw this.#outage;
      listener.granted(this.#hasNoStream ? {} : granted);
      if (this.#hasNoStream || Object.keys(granted).length === 0) return;
      const untilEnd = (): Promise<void> =>
        new Promise((resolve, reject) => {
          const { headers } = operation.options;
          open = { granted, listener, headers, end: (error) => (error ? reject(error) : resolve()) };
          this.#open.add(open);
        });
      await operation.race(untilEnd);
    } finally {
      if (open) this.#open.delete(open);
      for (const uri of asked) this.#release(uri, operation);
    }
  }

  deliver(change: NotificationMessage): void {
    for (const { granted, listener } of this.#open) {
      const row = listener.rows.find(({ method }) => method === change.method);
      const wanted = row && granted[filterField(row)];
      const about = row?.filterBy ? String(change.params?.[row.filterBy]) : undefined;
      if (about !== undefined && Array.isArray(wanted) ? wanted.some((each) => concerns(about, String(each))) : wanted)
        listener.changed(change);
    }
  }

  #bridgeGap(wasInvited = false): void {
    for (const open of this.#open) if (open.listener.endsAtGap) open.end();
    const lasting = [...this.#open].filter(({ listener }) => !listener.endsAtGap);
    if (lasting.length > 0 && !wasInvited)
      this.#runtime.config.note('The stream of changes was opened again, and may have missed some');
    this.#resubscriber.add(lasting.flatMap(urisOf));
  }

  /** Says whether the server accepted. An outage or a rate limit is no verdict on the URI, and is thrown. */
  async #subscribe(uri: string, operation: Operation): Promise<boolean> {
    await this.#leaving.get(uri);
    try {
      await this.#link.rpc.call('resources/subscribe', { uri }, operation);
      return true;
    } catch (error) {
      if (!(error instanceof RemoteError) || error.status === 503 || isRateLimited(error)) throw error;
      return false;
    }
  }

  #release(uri: string, { options: { headers } }: Operation): void {
    const others = (this.#wanted.get(uri) ?? 1) - 1;
    if (others > 0) {
      this.#wanted.set(uri, others);
      return;
    }
    this.#wanted.delete(uri);
    if (this.#leaving.has(uri)) return;
    // If this fails, the updates that keep coming find no listen, and are dropped.
    const leaving = this.#runtime
      .run({ headers }, (operation) => this.#link.rpc.call('resources/unsubscribe', { uri }, operation))
      .catch(() => {})
      .then(() => this.#leaving.delete(uri));
    this.#leaving.set(uri, leaving);
  }

  #endAll(error: unknown): void {
    for (const open of this.#open) open.end(error);
  }
}

function urisOf({ granted }: Open): string[] {
  return (granted.resourceSubscriptions ?? []) as string[];
}

/** An update may be of a resource below the one that was subscribed to. */
function concerns(updated: string, subscribed: string): boolean {
  return updated === subscribed || updated.startsWith(subscribed.endsWith('/') ? subscribed : `${subscribed}/`);
}
