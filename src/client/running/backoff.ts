import { outagePause } from '../../protocol/support/timers.js';
import type { ClientLimits } from '../limits.js';

/** After this long without a failure, the budget is whole again. */
const healthyMs = 30_000;

/** A stream that stays open this long has worked, even if it had nothing to say. */
export const steadyMs = 1_000;

/**
 * Whether a late response may be given up for a new connection, after so many `attempts` in a row. The third is waited
 * for, and so is the last that the budget allows, since the server may just be slow.
 */
export function mayGiveUpEarly(attempts: number, { reconnects }: ClientLimits): boolean {
  return attempts < Math.min(2, reconnects - 1);
}

/** Counts failures in a row, and says how long to wait before the next attempt. */
export class Backoff {
  readonly #most: number;
  #failures = 0;
  #failedAt = 0;

  constructor(most: number) {
    this.#most = most;
  }

  /** 100 ms, doubling up to 5 s, with jitter; `undefined` once the budget is spent. */
  next(): number | undefined {
    if (performance.now() - this.#failedAt > healthyMs) this.reset();
    if (this.#failures >= this.#most) return undefined;
    this.#failedAt = performance.now();
    return outagePause(this.#failures++) * (0.75 + Math.random() / 4);
  }

  reset(): void {
    this.#failures = 0;
  }
}
