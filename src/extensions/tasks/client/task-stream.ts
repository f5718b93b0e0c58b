import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { SubscriptionFilter } from '../../../../generated/types.js';
import type { Client } from '../../../client/calling/client.js';
import type { Subscription } from '../../../client/calling/subscription.js';
import { ClientError } from '../../../client/errors.js';
import type { CallOptions } from '../../../client/options.js';
import { Backoff, mayGiveUpEarly, steadyMs } from '../../../client/running/backoff.js';
import type { ClientRuntime } from '../../../client/running/runtime.js';
import { messageOf } from '../../../protocol/errors.js';
import { valueAt } from '../../../protocol/json.js';
import { onAbort } from '../../../protocol/support/on-abort.js';
import { isPassing } from './poll.js';

/**
 * A listen for some tasks. Unlike a plain one it tells of each gap, and is also opened again when the server ends it,
 * since the tasks may run on in another replica.
 */
export class TaskStream {
  readonly #client: Pick<Client, 'listen'>;
  readonly #runtime: ClientRuntime;
  readonly #taskIds: () => string[];
  readonly #options: CallOptions;
  readonly #backoff: Backoff;
  readonly #closing = new AbortController();
  readonly #forgetSignal: (() => void) | undefined;
  #subscription: Subscription | undefined;
  #openedAt = 0;

  /** @param taskIds Gives the tasks that are still wanted. */
  constructor(client: Pick<Client, 'listen'>, runtime: ClientRuntime, taskIds: () => string[], options: CallOptions) {
    this.#client = client;
    this.#runtime = runtime;
    this.#taskIds = taskIds;
    this.#options = { ...options, signal: this.#closing.signal };
    this.#forgetSignal = options.signal && onAbort(options.signal, () => this.close());
    if (options.signal?.aborted) this.close();
    this.#backoff = new Backoff(runtime.config.limits.reconnects);
  }

  /** Gives the ids that the server has granted. */
  async open(isRepeatable = false): Promise<unknown> {
    const filter = { taskIds: this.#taskIds() } as SubscriptionFilter;
    this.#subscription = await this.#client.listen(filter, { ...this.#options, reopens: false, isRepeatable });
    this.#openedAt = performance.now();
    return valueAt(this.#subscription.granted, ['taskIds']);
  }

  /** The next state that is heard, or `gap` once a new stream is open, or `end` if the client has been closed. */
  async next(): Promise<DetailedTask | 'gap' | 'end'> {
    let cause: unknown;
    try {
      const heard = await this.#subscription?.next();
      if (heard?.value) return heard.value.params as unknown as DetailedTask;
    } catch (error) {
      cause = error;
    }
    if (performance.now() - this.#openedAt > steadyMs) this.#backoff.reset();
    for (let attempts = 0; !this.#runtime.isClosed; attempts++) {
      if (cause !== undefined && !isPassing(cause)) throw cause;
      const delay = this.#backoff.next();
      if (delay === undefined) {
        const message = `The server ended the watch before ${this.#taskIds().length} of its tasks had ended`;
        throw new ClientError('closed', message, { cause });
      }
      if (cause) this.#runtime.config.note(`Reopening a watch. ${messageOf(cause)}`);
      try {
        await this.#runtime.sleep(delay, this.#closing.signal);
        await this.open(mayGiveUpEarly(attempts, this.#runtime.config.limits));
        return 'gap';
      } catch (error) {
        cause = error;
      }
    }
    return 'end';
  }

  close(): void {
    this.#forgetSignal?.();
    this.#closing.abort();
  }
}
