import { GenerateError } from '../../problems.js';

/** The most refusals that one run lists. */
const mostListed = 100;

/** A refusal after which reading the same definition further would only repeat it. */
export class TooLarge extends GenerateError {}

/** Collects what is wrong with the functions, so that one run can tell it all. */
export class Refusals {
  readonly #messages = new Set<string>();
  /** How many have been met, those that repeat an earlier one included. */
  count = 0;

  add(error: unknown): void {
    if (!(error instanceof GenerateError)) throw error;
    this.#messages.add(error.message);
    this.count++;
  }

  /** What `task` gives, or `undefined` once its refusal has been noted. */
  attempt<Result>(task: () => Result): Result | undefined {
    try {
      return task();
    } catch (error) {
      this.add(error);
      return undefined;
    }
  }

  /** Like `attempt`, for one part of a definition. It lets `TooLarge` through, to end the whole definition. */
  attemptPart<Result>(task: () => Result): Result | undefined {
    try {
      return task();
    } catch (error) {
      if (error instanceof TooLarge) throw error;
      this.add(error);
      return undefined;
    }
  }

  /** Throws them all as one error, with a line for each. */
  throwAny(): void {
    const all = [...this.#messages];
    const more = all.length > mostListed ? [`There are ${all.length - mostListed} more.`] : [];
    if (all.length > 0) throw new GenerateError([...all.slice(0, mostListed), ...more].join('\n'));
  }
}
