import { backgroundTimer, pause } from '../../protocol/support/timers.js';
import type { Limits } from '../../server/api/limits.js';
import type { CallerId } from '../../server/runtime/caller.js';
import type { Shares } from '../../server/runtime/shares.js';
import { EventStream, eventOf } from '../../transports/http/event-stream.js';
import type { Exchange } from '../../transports/http/exchange.js';
import type { HttpSession } from './http-session.js';

interface PastEvent {
  readonly number: number;
  readonly text: string;
  readonly replaceable: boolean;
}

const mostPastEvents = 1_000;
/** The wait that clients are told to keep before they reconnect. */
const retryMs = 1_000;

/** A stream of events that outlives its connection, so that a client can pick it up again by `Last-Event-ID`. */
export class ResumableStream {
  readonly id: string;
  readonly sessionKey: string;
  /** The scopes of the token that opened the stream, which decided the events that it holds. */
  readonly scopes: readonly string[];
  readonly callerId: CallerId;
  /** Called when the reader goes, and when the stream ends. */
  onIdle: () => void = () => {};
  /** Called with each new reader. */
  onReader?: (exchange: Exchange) => void;
  readonly #limits: Limits;
  /** Where the events of all streams are counted. */
  readonly #kept: Shares;
  readonly #primes: boolean;
  readonly #past: PastEvent[] = [];
  #bytes = 0;
  #count = 0;
  #connection: EventStream | undefined;
  #tokenExpiry: ReturnType<typeof setTimeout> | undefined;
  #ended = false;

  constructor(kind: 'post' | 'get', session: HttpSession, { identity }: Exchange, limits: Limits, kept: Shares) {
    this.id = `${kind}-${crypto.randomUUID()}`;
    this.sessionKey = session.key;
    this.scopes = identity?.scopes ?? [];
    this.callerId = session.callerId;
    this.#limits = limits;
    this.#kept = kept;
    this.#primes = session.dialect.gaps.primesStreams;
  }

  get hasEnded(): boolean {
    return this.#ended;
  }

  get isOverfull(): boolean {
    return this.#connection?.isOverfull ?? false;
  }

  /** Whether nothing has followed event number `after`, and nothing will. */
  isSpent(after: number): boolean {
    return this.#ended && after >= this.#count;
  }

  /** Makes `exchange` the reader, in place of any other, and sends it what followed event number `after`. */
  attach(exchange: Exchange, after = 0): void {
    this.#detach();
    this.onReader?.(exchange);
    const connection = new EventStream(exchange, this.#limits);
    this.#connection = connection;
    const opening = this.#primes ? `id: ${this.id}.${after}\nretry: ${retryMs}\ndata: \n\n` : ':\n\n';
    const missed = this.#past.filter(({ number }) => number > after);
    // Sent in one write, since a long replay in several would count as unread output and drop the reader.
    connection.sendRaw(opening + missed.map(({ number, text }) => eventOf(text, `${this.id}.${number}`)).join(''));
    const leave = (): void => {
      if (this.#connection !== connection) return;
      this.#detach();
      this.onIdle();
    };
    const expiresAt = exchange.method === 'GET' ? exchange.identity?.expiresAt : undefined;
    if (this.#ended) connection.end();
    // When the token expires the connection ends but the stream stays, so the client can resume with a new token.
    else if (expiresAt !== undefined) this.#tokenExpiry = backgroundTimer(expiresAt - Date.now(), leave);
    exchange.onDisconnect(leave);
  }

  send(text: string, replaceable: boolean): Promise<void> | undefined {
    if (this.#ended) return undefined;
    const id = this.#remember(text, replaceable);
    if (this.#connection) return this.#connection.send(text, replaceable, id);
    // With no reader to wait for, a sender in a loop would starve every other request.
    return replaceable ? undefined : pause(0);
  }

  end(lastMessage?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    const id = lastMessage && this.#remember(lastMessage, false);
    this.#detach(lastMessage, id);
    this.onIdle();
  }

  /** Gives up the events, once nobody can come back for them. */
  forget(): void {
    while (this.#past.length > 0) this.#drop(this.#past.shift());
  }

  #drop(event: PastEvent | undefined): void {
    this.#book(-(event?.text.length ?? 0));
  }

  #book(bytes: number): void {
    this.#bytes += bytes;
    this.#kept.add(this.callerId, bytes);
  }

  #detach(lastMessage?: string, id?: string): void {
    clearTimeout(this.#tokenExpiry);
    this.#connection?.end(lastMessage, id);
    this.#connection = undefined;
  }

  /** Gives the event's id. The newest event is always kept, and older ones as far as the limits allow. */
  #remember(text: string, replaceable: boolean): string {
    if (replaceable && this.#past.at(-1)?.replaceable) this.#drop(this.#past.pop());
    const isOver = (): boolean =>
      this.#past.length >= mostPastEvents ||
      this.#bytes > this.#limits.unreadBytes ||
      !this.#kept.admits(this.callerId, 0);
    while (this.#past.length > 0 && isOver()) this.#drop(this.#past.shift());
    this.#past.push({ number: ++this.#count, text, replaceable });
    this.#book(text.length);
    return `${this.id}.${this.#count}`;
  }
}
