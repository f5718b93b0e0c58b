/** Why the server is checked for changes, from the least urgent to the most. */
const reasons = ['routine', 'suspicion', 'announcement'] as const;
export type Reason = (typeof reasons)[number];

/** Wakes the loop that watches a server. Rings that come while the loop is busy count as one, the most urgent. */
export class Alarm {
  #rung: Reason | undefined;
  #wake: (() => void) | undefined;

  /** The most urgent reason for a ring since `next` last returned, if there has been one. */
  get pending(): Reason | undefined {
    return this.#rung;
  }

  ring(reason: Reason): void {
    if (!this.#rung || reasons.indexOf(reason) > reasons.indexOf(this.#rung)) this.#rung = reason;
    this.#wake?.();
  }

  /**
   * Waits for a ring. Rejects once `signal` has fired.
   * @param routineMs How often it rings by itself, while somebody can see the page.
   */
  async next(routineMs: number | undefined, signal: AbortSignal): Promise<Reason> {
    const timer = routineMs && setInterval(() => document.hidden || this.ring('routine'), routineMs);
    const wake = (): void => this.#wake?.();
    signal.addEventListener('abort', wake);
    while (!this.#rung && !signal.aborted) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
    clearInterval(timer);
    signal.removeEventListener('abort', wake);
    signal.throwIfAborted();
    const reason = this.#rung as Reason;
    this.#rung = undefined;
    return reason;
  }
}
