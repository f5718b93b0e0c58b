import type {
  PromptListChangedNotification,
  ResourceListChangedNotification,
  ResourceUpdatedNotification,
  SubscriptionFilter,
  ToolListChangedNotification,
} from '../../../generated/types.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { ClientError } from '../errors.js';
import type { ClientLimits } from '../limits.js';
import { disposeKey } from './dispose.js';

const asyncDispose: typeof Symbol.asyncDispose = /* @__PURE__ */ disposeKey();

/** A notification that a list or a resource has changed. */
export type Change =
  | ToolListChangedNotification
  | PromptListChangedNotification
  | ResourceListChangedNotification
  | ResourceUpdatedNotification;

/** An open listen. Iterating ends when it is closed or the server ends it, and throws if it cannot be kept open. */
export interface Subscription extends AsyncIterableIterator<Change>, AsyncDisposable {
  /** The part of the filter that the server honours. */
  readonly granted: SubscriptionFilter;
  close(): void;
}

/** Holds a listen's notifications until they are read. */
export class ChangeQueue implements Subscription {
  granted: SubscriptionFilter = {};
  readonly #most: number;
  readonly #mostBytes: number;
  readonly #stop = new AbortController();
  /** As text, so that repeats are cheap to find and the size is known. */
  #unread: string[] = [];
  #bytes = 0;
  #readers: (() => void)[] = [];
  #ending: { readonly error?: unknown } | undefined;

  constructor({ unreadNotifications, heldBytes }: ClientLimits) {
    this.#most = unreadNotifications;
    this.#mostBytes = heldBytes;
  }

  /** Fires once nothing more is wanted. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  push(change: NotificationMessage): void {
    if (this.#ending) return;
    const text = JSON.stringify(change);
    this.#unread.push(text);
    this.#bytes += text.length;
    // Past a limit, repeats are merged first, since a repeated change tells the reader nothing new.
    if (this.#unread.length > this.#most || this.#bytes > this.#mostBytes) {
      this.#unread = [...new Set(this.#unread)];
      this.#bytes = this.#unread.reduce((sum, each) => sum + each.length, 0);
    }
    if (this.#unread.length > this.#most) {
      this.end(new ClientError('closed', `Over ${this.#most} changes were left unread (limits.unreadNotifications)`));
    } else if (this.#bytes > this.#mostBytes) {
      this.end(
        new ClientError('closed', `Over ${this.#mostBytes} bytes of changes were left unread (limits.heldBytes)`),
      );
    }
    this.#wake();
  }

  /** Takes no more notifications. The reader still gets those that are waiting. */
  end(error?: unknown): void {
    this.#ending ??= { error };
    this.#stop.abort();
    this.#wake();
  }

  close(): void {
    this.#unread = [];
    this.end();
  }

  async next(): Promise<IteratorResult<Change, undefined>> {
    while (this.#unread.length === 0 && !this.#ending)
      await new Promise<void>((resolve) => this.#readers.push(resolve));
    const change = this.#unread.shift();
    this.#bytes -= change?.length ?? 0;
    if (change) return { done: false, value: JSON.parse(change) };
    const error = this.#ending?.error;
    this.#ending = {};
    if (error) throw error;
    return { done: true, value: undefined };
  }

  async return(): Promise<IteratorResult<Change, undefined>> {
    this.close();
    return { done: true, value: undefined };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async [asyncDispose](): Promise<void> {
    this.close();
  }

  #wake(): void {
    for (const resolve of this.#readers.splice(0)) resolve();
  }
}
