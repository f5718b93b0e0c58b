import { Checker } from '../check/checker.js';
import type { JsonRecord } from '../json.js';
import { link } from '../link.js';
import type { Issue } from '../validator.js';
import { mended } from './mend.js';
import { slipsIn } from './slips.js';

/** Undoes the mistakes that models make in arguments, going by a schema. */
export interface Repairer {
  /**
   * Converts JSON that came as a string, makes a list of a lone item, and drops a `null` that stands for an absent
   * member: only where the value does not fit, and only if nothing is lost. Gives `value` itself if nothing changes.
   */
  repair(value: unknown): unknown;
  /** The unknown keys that are close to a declared, absent one. */
  slipsIn(value: unknown): Issue[];
}

/** @param schema One that has passed `assertUsable`. */
export function createRepairer(schema: JsonRecord): Repairer {
  const checker = new Checker(link(schema), { exactIntegers: true });
  function within<Result>(value: unknown, task: () => Result, otherwise: Result): Result {
    try {
      return checker.run(value, task);
    } catch (error) {
      // Repair is optional: if it runs out of its allowance of work, the value is checked as it came.
      if (error instanceof RangeError) return otherwise;
      throw error;
    }
  }
  return {
    repair: (value) => within(value, () => mended(checker, value), value),
    slipsIn: (value) => within(value, () => slipsIn(checker, value), []),
  };
}
