import { messageOf } from '../protocol/errors.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { longestWaitMs } from '../protocol/support/timers.js';
import type { AnyClient } from './client.js';

/** The options of `redisStore` and `redisBus`. */
export interface RedisOptions {
  /** How long Redis may take to answer. Default: 2,000. */
  readonly timeoutMs?: number | undefined;
}

export function timeoutOf(options: RedisOptions): number {
  checkSpelling('', options, 'timeoutMs');
  const { timeoutMs = 2_000 } = options;
  if (timeoutMs > 0 && timeoutMs <= longestWaitMs) return timeoutMs;
  throw new TypeError(`timeoutMs must be a positive number up to ${longestWaitMs}`);
}

const connections = /* @__PURE__ */ new WeakMap<AnyClient, Connection>();

/** The health of a client, so that commands fail at once, and are not queued, while Redis is down or silent. */
export class Connection {
  /** Gives the one `Connection` that all the stores and buses of a client share, so that they agree on its health. */
  static of(client: AnyClient): Connection {
    const connection = connections.get(client) ?? new Connection(client);
    connections.set(client, connection);
    return connection;
  }

  readonly #client: AnyClient;
  #lastError: unknown;
  /** Operations that have timed out, and that Redis has still not answered. */
  #overdue = 0;

  private constructor(client: AnyClient) {
    this.#client = client;
    // An `error` event with no listener would end the process.
    client.on('error', (error) => {
      this.#lastError = error;
    });
    client.on('ready', () => {
      this.#lastError = undefined;
    });
  }

  get isUp(): boolean {
    return this.#client.isReady && this.#overdue === 0;
  }

  assertOpen(): void {
    if (!this.#client.isOpen) throw this.#failure('The Redis client is closed');
  }

  assertUp(): void {
    this.assertOpen();
    if (!this.#client.isReady) throw this.#failure('Redis cannot be reached');
    this.#assertAnswering();
  }

  /** Rejects after `timeoutMs`. From then until `operation` does settle, nothing more is started. */
  async within<Result>(timeoutMs: number, operation: (timedOut: AbortSignal) => Promise<Result>): Promise<Result> {
    this.#assertAnswering();
    const timedOut = new AbortController();
    const running = operation(timedOut.signal);
    return this.race(timeoutMs, running, () => {
      this.#overdue++;
      running.catch(() => {}).then(() => this.#overdue--);
      timedOut.abort();
    });
  }

  /** Rejects after `timeoutMs`. Unlike with `within`, a timeout does not block later operations. */
  race<Result>(timeoutMs: number, running: Promise<Result>, onTimeout?: () => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => {
        reject(this.#failure(`Redis did not answer in ${timeoutMs} ms (timeoutMs)`));
        onTimeout?.();
      };
      // The wait is two timers in a row, so that if this process stalls through the first, Redis still gets the second.
      let timer = setTimeout(() => {
        timer = setTimeout(giveUp, timeoutMs / 2);
      }, timeoutMs / 2);
      running.finally(() => clearTimeout(timer)).then(resolve, reject);
    });
  }

  #assertAnswering(): void {
    if (this.#overdue > 0) throw this.#failure('Redis has stopped answering');
  }

  #failure(what: string): Error {
    const cause = this.#lastError;
    const detail = cause === undefined ? '' : messageOf(cause) || (cause as { code?: string }).code;
    return new Error(detail ? `${what}: ${detail}` : what, { cause });
  }
}
