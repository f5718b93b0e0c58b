import { onAbort } from '../protocol/support/on-abort.js';

type Work<Result> = (signal: AbortSignal) => Promise<Result>;

interface Flight<Result> {
  readonly result: Promise<Result>;
  readonly controller: AbortController;
  readonly purpose: string;
  waiting: number;
}

/** Shares one run of some work among concurrent callers with the same key, and aborts it when none is left waiting. */
export class Flights<Result> {
  readonly #flights = new Map<string, Flight<Result>>();

  /** @param purpose If a run that was begun for another purpose fails, this caller goes on to a run of its own. */
  async join(key: string, signal: AbortSignal, work: Work<Result>, purpose = ''): Promise<Result> {
    signal.throwIfAborted();
    const flight = this.#flights.get(key) ?? this.#start(key, work, purpose);
    let forget: (() => void) | undefined;
    flight.waiting++;
    try {
      return await new Promise((resolve, reject) => {
        forget = onAbort(signal, () => reject(signal.reason));
        flight.result.then(resolve, reject);
      });
    } catch (error) {
      if (flight.purpose === purpose) throw error;
    } finally {
      forget?.();
      if (--flight.waiting === 0) {
        this.#end(key, flight);
        flight.controller.abort();
      }
    }
    return this.join(key, signal, work, purpose);
  }

  #start(key: string, work: Work<Result>, purpose: string): Flight<Result> {
    const controller = new AbortController();
    const result = work(controller.signal).finally(() => this.#end(key, flight));
    const flight: Flight<Result> = { result, controller, purpose, waiting: 0 };
    this.#flights.set(key, flight);
    return flight;
  }

  #end(key: string, flight: Flight<Result>): void {
    if (this.#flights.get(key) === flight) this.#flights.delete(key);
  }
}
