import type { MessageGaps } from '../../protocol/gaps.js';
import type { JsonRecord } from '../../protocol/json.js';
import { BusyMap } from '../../protocol/support/busy-map.js';
import { within } from '../../protocol/support/timers.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import type { ClientConfig } from '../config.js';
import { ClientError, clientClosed, withTask } from '../errors.js';
import type { CallOptions } from '../options.js';
import { noTimeout } from '../timeout.js';
import { Operation } from './operation.js';

/** How long closing waits for what is still being sent. */
const flushMs = 1_000;

/** What one client has running: its operations, its connections, and whoever waits to hear from the server. */
export class ClientRuntime {
  readonly config: ClientConfig;
  /** The open connections. Each stays in the set until it has finished closing. */
  readonly connections = new Set<{ readonly isEndingChild: boolean; close(): Promise<void> }>();
  /** These hear every notification, on whichever stream it comes. */
  readonly hearers = new Set<(notification: NotificationMessage) => void>();
  /** By method, functions that translate core messages nested in an extension's, such as a task's tool result. */
  readonly translators = new Map<string, (gaps: MessageGaps, heard: JsonRecord) => JsonRecord>();
  /** The caches. `outdate` drops what a change notification affects, or everything if it is given none. */
  readonly memories = new Set<{ outdate(change?: NotificationMessage): void }>();
  /** The running operations. While the client is paused, each has the function that restarts its clock. */
  readonly #operations = new BusyMap<Operation, (() => void) | undefined>();
  readonly #flushed = new Map<CallOptions, Promise<unknown>>();
  #pauses = 0;
  #closed: ClientError | undefined;

  constructor(config: ClientConfig) {
    this.config = config;
  }

  get isClosed(): boolean {
    return this.#closed !== undefined;
  }

  /** Runs `work` under the deadlines and signal of `options`. Closing the client stops it too. */
  async run<Result>(options: CallOptions, work: (operation: Operation) => Promise<Result>): Promise<Result> {
    if (this.#closed) throw this.#closed;
    this.config.noteIgnoredTimeout(options);
    const operation = new Operation(options, this.config.options.timeout);
    this.#operations.set(operation, this.#pauses > 0 ? operation.pause() : undefined);
    try {
      return await operation.race(() => work(operation));
    } catch (error) {
      throw operation.task ? withTask(error, operation.task) : error;
    } finally {
      this.#operations.delete(operation);
      operation.end();
    }
  }

  /** Waits for `ms`. It rejects if `signal` fires, or the client is closed. */
  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return this.run({ signal, timeout: noTimeout }, (operation) => operation.sleep(ms));
  }

  /** Like `run`, for a message that nobody awaits, such as a cancellation. `close` waits briefly for it to be sent. */
  deliver(given: CallOptions, work: (operation: Operation) => Promise<unknown>): Promise<unknown> {
    const options = { ...given };
    const running = this.run(options, work).finally(() => this.#flushed.delete(options));
    this.#flushed.set(options, running);
    return running;
  }

  /** Pauses all timeouts during a sign-in, which any operation may be waiting for. Gives a function to resume. */
  pause(): () => void {
    if (this.#pauses++ === 0) for (const each of this.#operations.keys()) this.#operations.set(each, each.pause());
    return () => {
      if (--this.#pauses === 0) for (const resume of this.#operations.values()) resume?.();
    };
  }

  outdate(change?: NotificationMessage): void {
    for (const memory of this.memories) memory.outdate(change);
  }

  /** Stops every operation, gives those that are being delivered a moment, and closes the connections. */
  async close(): Promise<void> {
    this.#closed ??= new ClientError('closed', clientClosed);
    const isFlushing = this.#flushed.size > 0;
    for (const each of this.#operations.keys()) if (!this.#flushed.has(each.options)) each.stop(this.#closed);
    if (isFlushing) await within(flushMs, Promise.allSettled(this.#flushed.values()));
    for (const each of this.#operations.keys()) each.stop(this.#closed);
    await Promise.all([...this.connections].map((connection) => connection.close()));
  }
}
