import type { Part } from '../link.js';
import type { Equality } from './equality.js';
import type { Union } from './unions.js';
import type { Work } from './work.js';

export type Key = string | number;

/** The members or items of one value that have been checked. It is kept only below an `unevaluated*` keyword. */
export type Evaluated = Set<Key>;

/**
 * Says whether a value is valid, and stops at its first fault. Given a `report`, it passes each fault to that instead,
 * and returns whether to go on looking.
 */
export type Test<Value = unknown> = (value: Value, evaluated?: Evaluated, report?: Report) => boolean;

/** What one keyword, or a few that belong together, demand of values of some kinds. */
export type Rule = readonly [kinds: number, test: Test<never>];

/** Receives faults. Each method returns whether it has room for more. */
export interface Report {
  /** The value breaks a keyword of `part`. */
  broken(part: Part, keyword: keyof Part, value: unknown): boolean;
  /** A member or an item is at fault by its presence or absence. */
  member(part: Part, keyword: keyof Part, key: Key): boolean;
  /** The value, or the member of it that has this `key`, does not fit `part`. */
  misfit(part: Part, value: unknown, key?: Key, evaluated?: Evaluated): boolean;
  /** The value fits none of the alternatives. */
  unmatched(union: Union, value: unknown, evaluated?: Evaluated): boolean;
}

/** What rules are built with. */
export interface Compiler {
  readonly work: Work;
  readonly equality: Equality;
  testOf(part: Part): Test;
  unionOf(options: readonly Part[]): Union;
}
