import { onAbort } from '../protocol/support/on-abort.js';

interface Flight<Result> {
  readonly result: Promise<Result>;
  readonly controller: AbortController;
  waiting: number;
}

/** Shares one run of some work among concurrent callers with the same key, and aborts it when none is left waiting. */
export class Flights<Result> {
  readonly #flights = new Map<string, Flight<Result>>();

  async join(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    const flight = this.#flights.get(key) ?? this.#start(key, work);
    let forget: (() => void) | undefined;
    flight.waiting++;
    try {
      return await new Promise((resolve, reject) => {
        forget = onAbort(signal, () => reject(signal.reason));
        flight.result.then(resolve, reject);
      });
    } finally {
      forget?.();
      if (--flight.waiting === 0) {
        this.#flights.delete(key);
        flight.controller.abort();
      }
    }
  }

  #start(key: string, work: (signal: AbortSignal) => Promise<Result>): Flight<Result> {
    const controller = new AbortController();
    const flight = { result: work(controller.signal), controller, waiting: 0 };
    this.#flights.set(key, flight);
    return flight;
  }
}
