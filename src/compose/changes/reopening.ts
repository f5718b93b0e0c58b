import type { Client } from '../../client/calling/client.js';
import { backgroundPause, longestPauseMs, outagePause } from '../../protocol/support/timers.js';

/** An upstream that is listened to. Its signal fires when the proxy lets go of it. */
export interface Followed {
  readonly signal: AbortSignal;
  client(): Promise<Client>;
}

/** The pauses between attempts to listen: 100 ms, doubling up to 5 s. */
export class Pauses {
  #taken = 0;

  next(): Promise<void> {
    const pauseMs = outagePause(this.#taken++);
    // In a long outage all listens wake at the same moment, and so share one attempt to connect.
    return backgroundPause(pauseMs - (pauseMs === longestPauseMs ? performance.now() % pauseMs : 0));
  }

  /** Runs the reading of an open listen. If that outlasts the longest pause, the pauses start from the shortest again. */
  async during<Result>(read: () => Promise<Result>): Promise<Result> {
    const openedAt = performance.now();
    try {
      return await read();
    } finally {
      if (performance.now() - openedAt > longestPauseMs) this.#taken = 0;
    }
  }
}
