import type { Limits } from '../../server/api/limits.js';
import { alwaysSent } from '../../server/serving/call.js';
import { Outbox } from '../outbox.js';
import type { Exchange, ResponseStream } from './exchange.js';

const headers = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
  'x-accel-buffering': 'no',
};

/** A reader that takes nothing for this many keep-alive periods is dropped. */
const mostStalledPeriods = 4;

/** A response of server-sent events. A reader that stalls is dropped, which reads as a disconnect. */
export class EventStream {
  readonly #response: ResponseStream;
  readonly #outbox: Outbox;
  readonly #unreadBytes: number;
  readonly #hasShare: (bytes: number) => boolean;
  readonly #keepAlive: ReturnType<typeof setInterval>;
  #stalledPeriods = 0;
  #ended = false;

  constructor(exchange: Exchange, { unreadBytes, keepAliveMs }: Limits) {
    const { unread, callerId } = exchange;
    this.#unreadBytes = unreadBytes;
    this.#hasShare = (bytes) => unread?.passes(callerId, bytes) ?? true;
    this.#response = exchange.stream(headers, () => {
      this.#stalledPeriods = 0;
      this.#outbox.drained();
    });
    this.#outbox = new Outbox(this.#response, (bytes) => unread?.add(callerId, bytes));
    this.#keepAlive = setInterval(() => this.#tick(), keepAliveMs);
    exchange.onDisconnect(() => this.#release());
  }

  /** Whether the reader is so far behind that another `send` would drop it. */
  get isOverfull(): boolean {
    const { unread } = this.#outbox;
    return unread > this.#unreadBytes || (unread > 0 && !this.#hasShare(0));
  }

  /** Sends one message. See `Channel.send`. */
  send(text: string, replaceable: boolean, id?: string): Promise<void> | undefined {
    if (this.isOverfull) this.#drop();
    if (!this.#ended && this.#admits(text)) this.#outbox.send(eventOf(text, id), replaceable ? this : undefined);
    return replaceable ? undefined : this.#outbox.room();
  }

  /** Sends text that is already in the form of an event or a comment. */
  sendRaw(text: string): void {
    if (this.#admits(text)) this.#outbox.send(text);
  }

  /** Ends the response once the reader has taken all of it. */
  end(lastMessage?: string, id?: string): void {
    if (this.#ended || !this.#admits(lastMessage ?? '')) return;
    this.#ended = true;
    if (lastMessage !== undefined) this.#outbox.send(eventOf(lastMessage, id));
    this.#outbox.whenEmpty(() => {
      // From here on the response itself counts what is unread.
      this.#release();
      this.#response.end();
    });
  }

  /** Whether `text` fits the caller's share of `limits.totalUnreadBytes`. If it does not, the reader is dropped. */
  #admits({ length }: string): boolean {
    const hasRoom = length <= alwaysSent || this.#hasShare(length);
    if (!hasRoom) this.#drop();
    return hasRoom;
  }

  #tick(): void {
    if (!this.#outbox.isBlocked) this.#outbox.send(':\n\n');
    else if (++this.#stalledPeriods >= mostStalledPeriods) this.#drop();
  }

  #drop(): void {
    this.#response.abort();
    this.#release();
  }

  #release(): void {
    this.#ended = true;
    clearInterval(this.#keepAlive);
    this.#outbox.discard();
  }
}

export function eventOf(message: string, id: string | undefined): string {
  return `${id ? `id: ${id}\n` : ''}event: message\ndata: ${message}\n\n`;
}
