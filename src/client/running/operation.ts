import { messageOf } from '../../protocol/errors.js';
import { onAbort } from '../../protocol/support/on-abort.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { answerTimer, longestWaitMs } from '../../protocol/support/timers.js';
import { ClientError } from '../errors.js';
import type { CallOptions, Timeout } from '../options.js';
import { timeoutOf } from '../timeout.js';

/** The options that a client and a call both have. */
export const sharedOptionNames =
  'signal timeout headers onLog logLevel cache capabilities onElicit onElicitUrl onSample onListRoots onAsk';
const callOptionNames = `${sharedOptionNames} onProgress meta manualInput notifications`;

/** One thing that the program asked for, however many requests it takes: its deadlines, and why it was stopped. */
export class Operation {
  readonly options: CallOptions;
  readonly idleMs: number;
  /** The task that it follows, which its error names. */
  task: ClientError['task'];
  /** The `Retry-After` of its latest failed HTTP response, until that is heeded. */
  retryAfter: string | null = null;
  /** The program's headers as its latest HTTP request had them, since the objects that hold them may change. */
  sentHeaders: Record<string, string> | undefined;
  /**
   * Whether its requests are answered at once, and are sent again if their connection breaks, as polls and reopened
   * listens are. An HTTP connection that has gone silent is then given up early, since a new one may work.
   */
  isRepeatable: boolean;
  /** What that silence is measured by: `idleMs`, unless it has no deadline of its own. */
  silenceMs: number;
  /** How many of its responses in a row have been late. */
  lateResponses = 0;
  readonly #totalMs: number;
  readonly #onStop = new Set<(error: Error) => void>();
  readonly #forgetSignal: (() => void) | undefined;
  #error: Error | undefined;
  #controller: AbortController | undefined;
  #cancelTimer: (() => void) | undefined;
  #startedAt = performance.now();
  #heardAt = this.#startedAt;
  #pausedAt = 0;
  #pauses = 0;
  #hasEnded = false;

  constructor(options: CallOptions, defaults: Timeout | undefined) {
    checkSpelling('', options, callOptionNames);
    checkSpelling('timeout', options.timeout, 'idleMs totalMs');
    const { signal, timeout } = options;
    this.options = options;
    this.isRepeatable = options.isRepeatable ?? false;
    const { idleMs, totalMs } = timeoutOf(timeout, defaults);
    this.idleMs = idleMs;
    this.silenceMs = idleMs;
    this.#totalMs = totalMs;
    if (!(this.idleMs > 0 && this.#totalMs > 0)) throw new TypeError('timeout.idleMs and totalMs must be positive');
    const abort = (): void =>
      this.stop(
        new ClientError('aborted', `The call was aborted: ${messageOf(signal?.reason)}`, { cause: signal?.reason }),
      );
    if (signal?.aborted) abort();
    this.#forgetSignal = signal && onAbort(signal, abort);
    this.#watchClock();
  }

  /** Fires when the operation is stopped, or has ended. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#error || this.#hasEnded) this.#controller.abort(this.#error);
    return this.#controller.signal;
  }

  isOlderThan(other: Operation): boolean {
    return this.#startedAt < other.#startedAt;
  }

  get isStopped(): boolean {
    return this.#error !== undefined;
  }

  throwIfStopped(): void {
    if (this.#error) throw this.#error;
  }

  /** Calls `callback` when the operation is stopped. Gives the function that removes the callback. */
  onStop(callback: (error: Error) => void): () => void {
    this.#onStop.add(callback);
    return () => this.#onStop.delete(callback);
  }

  /** Waits for `work`, but no longer than the operation lasts. */
  race<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.throwIfStopped();
      const forget = this.onStop(reject);
      work().then(resolve, reject).then(forget);
    });
  }

  async sleep(ms: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const wait = (): Promise<void> =>
      new Promise((resolve) => {
        timer = setTimeout(resolve, Math.min(ms, longestWaitMs));
      });
    await this.race(wait).finally(() => clearTimeout(timer));
  }

  /** Restarts the idle timeout, because the server has shown activity. */
  touch(): void {
    this.#heardAt = performance.now();
  }

  /** Stops the clock while a person is being waited for. Gives the function that starts it again. */
  pause(): () => void {
    if (this.#pauses++ === 0) this.#pausedAt = performance.now();
    return () => {
      if (--this.#pauses > 0) return;
      this.touch();
      this.#startedAt += this.#heardAt - this.#pausedAt;
      this.#watchClock();
    };
  }

  stop(error: Error): void {
    if (this.#error) return;
    this.#error = error;
    this.#cancelTimer?.();
    this.#controller?.abort(error);
    for (const callback of this.#onStop) callback(error);
  }

  end(): void {
    this.#hasEnded = true;
    this.#cancelTimer?.();
    this.#forgetSignal?.();
    this.#controller?.abort();
  }

  /** One timer serves both deadlines. Progress does not reset it; when it fires, it works out the time left. */
  #watchClock(): void {
    this.#cancelTimer?.();
    if (this.#pauses > 0 || this.#error || this.#hasEnded) return;
    const now = performance.now();
    const totalLeft = this.#startedAt + this.#totalMs - now;
    const left = Math.min(totalLeft, this.#heardAt + this.idleMs - now);
    if (left <= 0) {
      const cause =
        totalLeft <= 0
          ? `took over ${this.#totalMs} ms (timeout.totalMs)`
          : `was silent for ${this.idleMs} ms (timeout.idleMs)`;
      this.stop(new ClientError('timeout', `The server ${cause}`));
    } else if (left < Number.POSITIVE_INFINITY) {
      this.#cancelTimer = answerTimer(Math.min(Math.ceil(left), longestWaitMs), () => this.#watchClock());
    }
  }
}
