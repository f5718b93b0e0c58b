import { isContainer } from '../json.js';

/** The steps that any check may take, and the most that it may take for each part of the value. */
const fixedSteps = 1_000_000;
const mostPerPart = 2_000;
/** A peer chooses both the schema and the value, so there the product of their sizes has a limit too. */
const fixedForPeers = 20_000_000;
const perPartForPeers = 30;
/** A result that took fewer steps than this is not cached, since computing it again costs less. */
const worthRemembering = 24;

export const tooMuchWork = (): Error => new RangeError('its schema takes too much work');

/** Reading this many characters counts as one step. */
export const charactersPerStep = 8;

/** Counts the steps of one check at a time, and holds what that check remembers. */
export class Work {
  #spent = 0;
  #allowed = 0;
  /** The value, until its size has been added to the allowance. Most checks end before that is needed. */
  #unmeasured: [unknown] | undefined;
  readonly #used: Map<unknown, unknown>[] = [];
  readonly #perPart: number;
  readonly #isPeers: boolean;

  /** @param schemaSize The number of its parts. Verdicts are cached, so each checks a piece of the value about once. */
  constructor(schemaSize: number, isPeers: boolean) {
    this.#perPart = Math.min(mostPerPart, 100 + 4 * schemaSize);
    this.#isPeers = isPeers;
  }

  begin(value: unknown): void {
    this.#spent = 0;
    this.#allowed = fixedSteps;
    this.#unmeasured = [value];
  }

  /** Lets go of the value. */
  end(): void {
    this.#unmeasured = undefined;
    while (this.#used.length > 0) this.#used.pop()?.clear();
  }

  /** Throws a `RangeError` once the allowance is used up. */
  spend(count: number): void {
    this.#spent += count;
    if (this.#spent > this.#allowed) this.#extend();
  }

  /** Counts the listing of an object's keys. Engines keep a large object as a table, which is far slower to list. */
  spendOnKeys(count: number): void {
    this.spend(count > 100 ? 16 * count : count);
  }

  /** A mark to give to `remember`. */
  get spent(): number {
    return this.#spent;
  }

  /** Keeps a result until the check ends, if it has taken enough steps since the mark. */
  remember<Result>(memory: Map<unknown, Result>, value: unknown, result: Result, mark: number): void {
    if (this.#spent - mark < worthRemembering) return;
    if (memory.size === 0) this.#used.push(memory);
    memory.set(value, result);
  }

  #extend(): void {
    const size = this.#unmeasured ? sizeOf(this.#unmeasured[0]) : 0;
    this.#unmeasured = undefined;
    this.#allowed += Math.min(size * this.#perPart, this.#isPeers ? fixedForPeers + perPartForPeers * size : Infinity);
    if (this.#spent > this.#allowed) throw tooMuchWork();
  }
}

function sizeOf(value: unknown): number {
  if (typeof value === 'string') return 1 + Math.floor(value.length / charactersPerStep);
  let size = 1;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else if (isContainer(value)) for (const key in value) size += sizeOf(key) + sizeOf(value[key]);
  return size;
}
