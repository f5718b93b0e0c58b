/** Notices a connection that has died without a sign, as after a router has forgotten it or a laptop has slept. */
import { ClientError } from '../../client/errors.js';
import type { ClientLimits } from '../../client/limits.js';
import { mayGiveUpEarly } from '../../client/running/backoff.js';
import type { Operation } from '../../client/running/operation.js';
import { answerTimer, longestWaitMs } from '../../protocol/support/timers.js';

/** A response is late after one of this many parts of the idle timeout. */
const partsOfTimeout = 3;
const mostMissedKeepAlives = 4;
/** No shorter wait is called a silence, and comments that are closer together are not keep-alives. */
const shortestSilenceMs = 1_000;

/** Rejects if the response is late, unless the server may just be slow. The caller must then abort the request. */
export function unlessLate(
  responding: Promise<Response>,
  operation: Operation,
  limits: ClientLimits,
): Promise<Response> {
  const ms = Math.max(shortestSilenceMs, Math.ceil(operation.silenceMs / partsOfTimeout));
  return new Promise((resolve, reject) => {
    let isLate = false;
    const cancelTimer = afterSilence(ms, (error) => {
      isLate = true;
      if (!mayGiveUpEarly(operation.lateResponses++, limits)) return;
      // The next attempt gets the whole idle timeout, which this one would have had.
      operation.touch();
      reject(error);
    });
    const arrived = (response: Response): void => {
      if (!isLate) operation.lateResponses = 0;
      resolve(response);
    };
    Promise.resolve(responding).then(arrived, reject).then(cancelTimer);
  });
}

/** Whoever waits for a stream's messages. */
export type StreamReader = Pick<Operation, 'isRepeatable' | 'silenceMs' | 'touch'>;

/** Learns how often a stream has keep-alive comments, and tells when they stop. Without any, it never does. */
export class KeepAliveWatch {
  readonly #reader: StreamReader;
  readonly #onStopped: (error: ClientError) => void;
  #commentedAt = performance.now();
  #periodMs = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(reader: StreamReader, onStopped: (error: ClientError) => void) {
    this.#reader = reader;
    this.#onStopped = onStopped;
  }

  noteComment(): void {
    const now = performance.now();
    this.#periodMs = Math.max(this.#periodMs, Math.round(now - this.#commentedAt));
    this.#commentedAt = now;
  }

  /** Waits anew for the stream's next bytes. */
  restart(): void {
    this.stop();
    if (this.#periodMs < shortestSilenceMs) return;
    const ms = Math.max(this.#reader.silenceMs, mostMissedKeepAlives * this.#periodMs);
    this.#cancelTimer = afterSilence(ms, (error) =>
      this.#reader.isRepeatable ? this.#onStopped(error) : this.restart(),
    );
  }

  stop(): void {
    this.#cancelTimer?.();
  }
}

function afterSilence(ms: number, fail: (error: ClientError) => void): (() => void) | undefined {
  if (ms > longestWaitMs) return undefined;
  return answerTimer(ms, () => fail(new ClientError('closed', `The connection was silent for ${ms} ms`)));
}
