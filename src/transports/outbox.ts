import { type Refusal, unavailable } from '../protocol/errors.js';
import { pause } from '../protocol/support/timers.js';

/** Where an outbox writes. After `write` returns false, the sink calls the outbox's `drained` when it has room. */
export interface Sink {
  write(text: string): boolean;
}

interface Waiting {
  readonly text: string;
  readonly isReply: boolean;
}

/** How long a sender is held back for a reader that takes nothing. */
const patienceMs = 1_000;

/** The answer to a request that goes on sending to a reader who is too far behind. */
export function tooMuchUnread(unreadBytes: number): Refusal {
  return unavailable(
    `The client left more than ${unreadBytes} bytes unread (limits.unreadBytes), or its share of limits.totalUnreadBytes`,
  );
}

/** Holds what a slow reader has not taken yet, and counts it. */
export class Outbox {
  readonly #sink: Sink;
  /** In sending order. A message that may be replaced is keyed by its sender, any other by itself. */
  readonly #queue = new Map<object | string, Waiting>();
  readonly #count: ((bytes: number) => void) | undefined;
  /** The size of the message that filled the sink. */
  #writing = 0;
  #unread = 0;
  #unreadNotifications = 0;
  #blocked = false;
  #isAbandoned = false;
  #room: { promise: Promise<void>; release(): void } | undefined;
  #whenEmpty: (() => void) | undefined;

  /** @param count Is told of each change in what the queue and the sink hold together. */
  constructor(sink: Sink, count?: (bytes: number) => void) {
    this.#sink = sink;
    this.#count = count;
  }

  /** The size of the queue, counting a character as a byte. */
  get unread(): number {
    return this.#unread;
  }

  /** The part of `unread` that is not replies. */
  get unreadNotifications(): number {
    return this.#unreadNotifications;
  }

  get isBlocked(): boolean {
    return this.#blocked;
  }

  /** @param sender If given, this message replaces the last that was sent with it, should that still be waiting. */
  send(text: string, sender?: object | string): void {
    if (this.#blocked) this.#enqueue({ text, isReply: false }, sender);
    else this.#write(text);
  }

  sendReply(text: string): void {
    if (this.#blocked) this.#enqueue({ text, isReply: true });
    else this.#write(text);
  }

  withdraw(sender: object | string): void {
    const message = this.#queue.get(sender);
    if (message) this.#book(-message.text.length, message.isReply);
    this.#queue.delete(sender);
  }

  /** A promise for a sender to await while the reader is behind. It waits `patienceMs` at most, once for each stall. */
  room(): Promise<void> | undefined {
    // The sender still yields to the event loop, or one in a loop would never see its cancellation.
    if (this.#isAbandoned) return pause(0);
    if (!this.#blocked || this.#room) return this.#room?.promise;
    let release = (): void => {};
    const promise = new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, patienceMs);
      release = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    this.#room = { promise, release };
    return promise;
  }

  drained(): void {
    this.#count?.(-this.#writing);
    this.#writing = 0;
    this.#blocked = false;
    for (const [key, { text }] of this.#queue) {
      this.withdraw(key);
      this.#write(text);
      if (this.#blocked) return;
    }
    const whenEmpty = this.#whenEmpty;
    this.#room?.release();
    this.#room = this.#whenEmpty = undefined;
    whenEmpty?.();
  }

  /** Calls back once the sink has been given everything. */
  whenEmpty(callback: () => void): void {
    if (this.#queue.size === 0) callback();
    else this.#whenEmpty = callback;
  }

  /** The reader has gone: forgets what is queued, releases whoever waits, and drops whatever is sent later. */
  discard(): void {
    this.#isAbandoned = true;
    for (const key of this.#queue.keys()) this.withdraw(key);
    this.drained();
  }

  #enqueue(message: Waiting, key: object | string = message): void {
    this.withdraw(key);
    this.#queue.set(key, message);
    this.#book(message.text.length, message.isReply);
  }

  #book(bytes: number, isReply: boolean): void {
    this.#unread += bytes;
    if (!isReply) this.#unreadNotifications += bytes;
    this.#count?.(bytes);
  }

  #write(text: string): void {
    if (this.#isAbandoned) return;
    const hasRoom = this.#sink.write(text);
    // The write may itself have shown that the reader has gone.
    if (hasRoom || this.#isAbandoned) return;
    this.#blocked = true;
    this.#writing = text.length;
    this.#count?.(text.length);
  }
}
