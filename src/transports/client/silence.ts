/** Notices a connection that has died without a sign, as after a router has forgotten it or a laptop has slept. */
import { ClientError } from '../../client/errors.js';
import type { Operation } from '../../client/running/operation.js';
import { answerTimer, longestWaitMs } from '../../protocol/support/timers.js';

/** How many attempts fit into an operation's idle timeout. */
const attemptsPerTimeout = 3;
const mostMissedKeepAlives = 4;
/** No shorter wait is called a silence, and comments that are closer together are not keep-alives. */
const shortestSilenceMs = 1_000;

/** Rejects if the response is late. The caller must then abort the request. */
export function unlessLate(responding: Promise<Response>, { idleMs }: Operation): Promise<Response> {
  const ms = Math.max(shortestSilenceMs, Math.ceil(idleMs / attemptsPerTimeout));
  return new Promise((resolve, reject) => {
    const cancelTimer = afterSilence(ms, reject);
    Promise.resolve(responding).then(resolve, reject).then(cancelTimer);
  });
}

/** Learns how often a stream has keep-alive comments, and tells when they stop. Without any, it never does. */
export class KeepAliveWatch {
  readonly #operation: Operation;
  readonly #onStopped: (error: ClientError) => void;
  #commentedAt = performance.now();
  #periodMs = 0;
  #cancelTimer: (() => void) | undefined;

  constructor(operation: Operation, onStopped: (error: ClientError) => void) {
    this.#operation = operation;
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
    const { isRepeatable, idleMs } = this.#operation;
    if (!isRepeatable || this.#periodMs < shortestSilenceMs) return;
    this.#cancelTimer = afterSilence(Math.max(idleMs, mostMissedKeepAlives * this.#periodMs), this.#onStopped);
  }

  stop(): void {
    this.#cancelTimer?.();
  }
}

function afterSilence(ms: number, fail: (error: ClientError) => void): (() => void) | undefined {
  if (ms > longestWaitMs) return undefined;
  return answerTimer(ms, () => fail(new ClientError('closed', `The connection was silent for ${ms} ms`)));
}
