/** The longest wait that a timer can count. */
export const longestWaitMs = 2 ** 31 - 1;

/** A timer that does not keep the process alive, on the platforms where timers do. */
export function backgroundTimer(ms: number, callback: () => void): ReturnType<typeof setTimeout> {
  const timer = setTimeout(callback, Math.min(ms, longestWaitMs));
  timer.unref?.();
  return timer;
}

/** A timer that fires this late shows that the process was frozen or blocked. */
const stallMs = 1_000;

/**
 * Calls `giveUp` after `ms`, and gives the function that cancels this. After a stall it waits a little longer, since
 * timers run before the answer that came meanwhile is read.
 */
export function answerTimer(ms: number, giveUp: () => void): () => void {
  const dueAt = performance.now() + ms;
  let timer = setTimeout(() => {
    if (performance.now() - dueAt < stallMs) giveUp();
    else timer = setTimeout(giveUp, stallMs);
  }, ms);
  return () => clearTimeout(timer);
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Resolves after `ms`, unless the process ends first. */
export function backgroundPause(ms: number): Promise<void> {
  return new Promise((resolve) => backgroundTimer(ms, resolve));
}

/** What `work` gives, or `undefined` if it takes longer than `ms`. */
export function within<Value>(ms: number, work: Promise<Value>): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), ms);
    work.then(resolve, reject).then(() => clearTimeout(timer));
  });
}

/** The pause before a retry, or after a round that asked nothing: 25 ms at 0, doubling up to a second. */
export function pauseAfter(rounds: number): number {
  return Math.min(1_000, 25 * 2 ** rounds);
}

export const longestPauseMs = 5_000;

/** The pause before a peer that has failed is tried again: 100 ms at 0, doubling up to `longestPauseMs`. */
export function outagePause(failures: number): number {
  return Math.min(longestPauseMs, 100 * 2 ** failures);
}
