import type { JsonRecord } from '../../protocol/json.js';
import { pauseAfter } from '../../protocol/support/timers.js';
import type { NotificationRow, RequestRow } from '../../protocol/table.js';
import { GaveUp, isServersFault, isUnreached, SessionExpired } from '../errors.js';
import { Backoff } from '../running/backoff.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import { timeoutOf } from '../timeout.js';
import { HangWatch } from './hang-watch.js';
import { type Link, mostRetries } from './link.js';
import { type Dialer, openLink } from './negotiate.js';

/** Keeps a link open: one that has died is replaced when next needed, once for all who wait, within a budget. */
export class Supervisor {
  readonly dialer: Dialer;
  readonly runtime: ClientRuntime;
  /** The newest link, which may have died. */
  latest: Link;
  readonly #backoff: Backoff;
  readonly #hangWatch: HangWatch;
  #renewing: Promise<Link> | undefined;
  /** Why the last attempt to replace the newest link failed. */
  #failure: Error | undefined;

  constructor(dialer: Dialer, first: Link, runtime: ClientRuntime) {
    this.dialer = dialer;
    this.latest = first;
    this.runtime = runtime;
    this.#backoff = new Backoff(runtime.config.limits.reconnects);
    this.#hangWatch = new HangWatch(timeoutOf(undefined, runtime.config.options.timeout).idleMs);
  }

  get canRenew(): boolean {
    return this.dialer.reopens && this.runtime.config.limits.reconnects > 0 && !this.runtime.isClosed;
  }

  /** Records a successful request, which resets the count of consecutive connection losses. */
  noteSuccess(): void {
    this.latest.hasServed = true;
    this.#backoff.reset();
  }

  link(operation: Operation): Link | Promise<Link> {
    // A closed link that cannot be renewed is given too: its requests fail with the reason that it closed.
    if ((this.latest.rpc.isOpen && !this.latest.hasExpired) || !this.canRenew) return this.latest;
    this.#renewing ??= this.#renew().finally(() => {
      this.#renewing = undefined;
    });
    const renewing = this.#renewing;
    // Avoids an unhandled rejection, since an operation that has already stopped does not await the renewal.
    renewing.catch(() => {});
    return operation.race(() => renewing);
  }

  /**
   * Sends a message on a working link that suits it. It is sent again if it is known not to have run, or if running it
   * twice does no harm.
   */
  async send<Result>(
    row: RequestRow | NotificationRow,
    params: JsonRecord,
    operation: Operation,
    send: (link: Link) => Promise<Result>,
  ): Promise<Result> {
    const { readOnly, paged }: Partial<RequestRow> = row;
    let earlier: Link | undefined;
    for (let retries = 0; ; retries++) {
      const link = await this.link(operation);
      let suited = earlier ?? link;
      try {
        const preparing = 'result' in row && link.prepare(row, operation);
        if (preparing) await preparing;
        if (!earlier) suited = link.suiting(row, params, operation.options);
        return await send(suited);
      } catch (error) {
        if (operation.isStopped && this.#mayReplace(link, operation)) this.#hangWatch.noteGivenUp(link, operation);
        // One item over a later revision's limits fails the whole list, so an earlier revision is tried.
        earlier = paged && readOnly && isServersFault(error) ? link.before(suited, row, params) : undefined;
        if (earlier || (link.mend(error) && retries < mostRetries)) continue;
        const hasExpired = error instanceof SessionExpired;
        link.hasExpired ||= hasExpired;
        const mayRepeat = hasExpired
          ? retries === 0
          : isUnreached(error, operation.retryAfter) && readOnly && retries < mostRetries;
        if (!mayRepeat || !this.canRenew) throw suited.errorInModel(error);
        if (!hasExpired) await operation.sleep(pauseAfter(retries));
      }
    }
  }

  /** Whether a link that hangs may be replaced. A child may hold state, so it is restarted only for a proxy. */
  #mayReplace({ rpc }: Link, { options }: Operation): boolean {
    const isHttpSse = this.dialer.url !== undefined && !rpc.hasResponses;
    return this.canRenew && rpc.isOpen && (rpc.child ? options.restartsHungChild === true : isHttpSse);
  }

  async #renew(): Promise<Link> {
    const { runtime } = this;
    const { rpc, protocolVersion } = this.latest;
    const cause = this.#failure ?? rpc.closedBy;
    const delay = this.#backoff.next();
    if (delay === undefined) {
      const message = `The connection was lost ${runtime.config.limits.reconnects} times in a row (limits.reconnects)`;
      throw new GaveUp(`${message}. ${cause?.message ?? ''}`.trim(), cause);
    }
    await runtime.sleep(delay);
    runtime.config.note(`Reconnecting. ${cause?.message ?? 'The server has ended the session'}`);
    // Requests that are under way on an expired session are left to find that out themselves.
    rpc.closeWhenIdle();
    // A child that is still ending may hold a port or a lock that its successor needs.
    for (const connection of runtime.connections) if (connection.isEndingChild) await connection.close();
    this.latest = await openLink(this.dialer, runtime, protocolVersion).catch((error) => {
      this.#failure = error;
      throw error;
    });
    this.#failure = undefined;
    runtime.outdate();
    return this.latest;
  }
}
