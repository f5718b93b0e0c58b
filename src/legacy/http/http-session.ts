import { Refusal } from '../../protocol/errors.js';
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
  /**
   * Orders the signals about changes. It follows the clock, so that it still rises after the store has lost the record.
   */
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
  /** Why the store or bus could not be used when it was last tried. */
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
    this.#outage = undefined;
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
    const changed = (record: SessionRecord = {}): SessionRecord | undefined =>
      record.ended ? undefined : { ...update(record), changes: Math.max((record.changes ?? 0) + 1, Date.now()) };
    const settings = await this.#shared.for(this.callerId).update(`session:${this.key}`, this.#lifeLeft(), changed);
    await this.signal({ kind: 'settings', settings: settings ?? {} });
    await this.#switchboard.following.get(this.key);
  }

  /** Tells the session's other requests and streams, on any replica. */
  signal(signal: Signal): Promise<void> {
    return this.#switchboard.send(this.key, signal, this.callerId);
  }

  async newId(): Promise<string> {
    // The outage may be over by the time that a long call asks.
    if (this.#outage) await this.open();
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

  /** The session's calls are stopped even if the store has no room for the record. */
  async end(): Promise<void> {
    const written = this.#shared.for(this.callerId).write(`session:${this.key}`, { ended: true }, this.#lifeLeft());
    await written.finally(() => this.signal({ kind: 'end' }));
  }

  /** The record's lifetime: a minute longer than the session id is valid, since the clocks of replicas differ. */
  #lifeLeft(): number {
    return this.expiresAt - Date.now() + 60_000;
  }
}
