import { Refusal } from '../../protocol/errors.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { ResponseMessage } from '../../protocol/wire/parse-message.js';
import type { CallerId } from '../../server/runtime/caller.js';
import type { SharedState } from '../../server/runtime/shared-state.js';
import type { Call } from '../../server/serving/call.js';
import type { LegacyDialect } from '../server/dialect.js';
import type { Handshake, ServedSession, SessionMemory, SessionSettings, Subscribing } from '../server/session.js';
import { type OpenTicket, unknownSession } from './session-ids.js';
import type { Signal, Switchboard } from './switchboard.js';

/** What the store holds of a session, once it has set something or has ended. */
export interface SessionRecord extends SessionSettings {
  /** A version number, since signals about changes may arrive out of order. */
  readonly changes?: number;
  readonly ended?: true;
}

/** One HTTP request's view of its session: the sealed handshake, and the settings as they were when it arrived. */
export class HttpSession implements ServedSession, SessionMemory {
  readonly key: string;
  readonly callerId: CallerId;
  readonly dialect: LegacyDialect;
  readonly handshake: Handshake;
  readonly memory = this;
  readonly awaited = new Map<unknown, (response: ResponseMessage) => void>();
  readonly expiresAt: number;
  settings: SessionRecord = {};
  readonly #shared: SharedState;
  readonly #switchboard: Switchboard;
  /** Why the store or bus could not be used when the request arrived. */
  #outage: Refusal | undefined;

  constructor(
    ticket: OpenTicket,
    dialect: LegacyDialect,
    callerId: CallerId,
    shared: SharedState,
    switchboard: Switchboard,
  ) {
    this.key = ticket.key;
    this.handshake = ticket.handshake;
    this.expiresAt = ticket.expiresAt;
    this.dialect = dialect;
    this.callerId = callerId;
    this.#shared = shared;
    this.#switchboard = switchboard;
  }

  get subscribing(): Set<Subscribing> {
    return this.#switchboard.subscribing;
  }

  /**
   * Throws a 404 if the session has ended. While the store or bus is down it opens all the same, from its id alone:
   * a plain call needs neither, and whatever does need one fails when it gets there.
   */
  async open(): Promise<this> {
    const endure = (error: unknown): undefined => {
      if (!(error instanceof Refusal)) throw error;
      this.#outage = error;
    };
    this.settings = (await this.read().catch(endure)) ?? {};
    if (this.settings.ended) throw unknownSession();
    await this.#switchboard.ready().catch(endure);
    return this;
  }

  /** A handshake always starts a new session, so it never reaches this one. */
  begin(): false {
    return false;
  }

  async change(update: (settings: SessionSettings) => SessionSettings): Promise<void> {
    const settings = await this.#shared
      .for(this.callerId)
      .update<SessionRecord>(`session:${this.key}`, this.#lifeLeft(), (record = {}) =>
        record.ended ? undefined : { ...update(record), changes: (record.changes ?? 0) + 1 },
      );
    await this.signal({ kind: 'settings', settings: settings ?? {} });
    await this.#switchboard.following.get(this.key);
  }

  /** Tells the session's other requests and streams, on any replica. */
  signal(signal: Signal): Promise<void> {
    return this.#switchboard.send(this.key, signal, this.callerId);
  }

  newId(): Awaitable<string> {
    return this.#switchboard.newAskId(this.key);
  }

  /** The record as it is now, if there is one. */
  read(): Promise<SessionRecord | undefined> {
    return this.#shared.read(`session:${this.key}`);
  }

  /** In an outage no answer could come back, so the call fails now instead of waiting for one. */
  send(call: Call, text: string): void {
    if (this.#outage) call.fail(this.#outage);
    else if (!call.isSettled) call.channel.send(text, false);
  }

  async end(): Promise<void> {
    await this.#shared.for(this.callerId).write(`session:${this.key}`, { ended: true }, this.#lifeLeft());
    await this.signal({ kind: 'end' });
  }

  /** The record's lifetime: a minute longer than the session id is valid, since the clocks of replicas differ. */
  #lifeLeft(): number {
    return this.expiresAt - Date.now() + 60_000;
  }
}
