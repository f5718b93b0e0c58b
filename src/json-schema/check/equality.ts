import { canonicalJson, isContainer } from '../json.js';
import { charactersPerStep, type Work } from './work.js';

/** V8 hashes a longer string by its length alone, so a `Set` of such strings would compare every pair. */
const longestHashed = 16_000;

const isSimple = (value: unknown): boolean =>
  typeof value === 'string' ? value.length < longestHashed : !isContainer(value);

function mix(hash: number, more: number): number {
  const mixed = Math.imul(hash ^ more, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

/** Compares JSON values in linear time, however deeply the lists that are compared lie within each other. */
export class Equality {
  readonly #work: Work;
  readonly #hashes = new Map<unknown, number>();
  /** The seed is random, so that nobody can prepare values whose hashes collide. */
  readonly #seed = (Math.random() * 2 ** 32) | 0;

  constructor(work: Work) {
    this.#work = work;
  }

  /** Gives the test of whether a value equals one of `values`. */
  among(values: readonly unknown[]): (value: unknown) => boolean {
    const simple = new Set(values.filter(isSimple));
    let byHash: Map<number, unknown[]> | undefined;
    return (value) => {
      if (isSimple(value)) return simple.has(value);
      byHash ??= this.#grouped(values);
      return !!byHash.get(this.#hash(value))?.some((other) => this.#equal(other, value));
    };
  }

  /** The position of the first item that equals an earlier one, or -1. */
  firstRepeat(items: readonly unknown[]): number {
    this.#work.spend(4 * items.length);
    const simple = new Set<unknown>();
    const byHash = new Map<number, unknown[]>();
    return items.findIndex((item) => {
      if (isSimple(item)) return simple.size === simple.add(item).size;
      const hash = this.#hash(item);
      const alike = byHash.get(hash);
      if (alike?.some((other) => this.#equal(other, item))) return true;
      byHash.set(hash, alike ? [...alike, item] : [item]);
      return false;
    });
  }

  #grouped(values: readonly unknown[]): Map<number, unknown[]> {
    const byHash = new Map<number, unknown[]>();
    for (const value of values) {
      const hash = this.#hash(value);
      if (!byHash.get(hash)?.push(value)) byHash.set(hash, [value]);
    }
    return byHash;
  }

  /** Compares two values in full, since equal hashes may be a collision. */
  #equal(one: unknown, other: unknown): boolean {
    const text = canonicalJson(one);
    this.#work.spend(text.length);
    return text === canonicalJson(other);
  }

  #hash(value: unknown): number {
    const work = this.#work;
    work.spend(2);
    let hash = this.#seed;
    if (!isContainer(value)) {
      const text = String(value);
      work.spend(Math.floor(text.length / charactersPerStep));
      for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
      return mix(hash, typeof value === 'string' ? -1 : -2);
    }
    const known = this.#hashes.get(value);
    if (known !== undefined) return known;
    const mark = work.spent;
    if (Array.isArray(value)) {
      hash = mix(hash, -3);
      for (const item of value) hash = mix(mix(hash, -4), this.#hash(item));
    } else {
      // A sum, since the order of members does not matter.
      for (const key of Object.keys(value))
        if (value[key] !== undefined) hash = (hash + mix(mix(this.#hash(key), -5), this.#hash(value[key]))) | 0;
    }
    work.remember(this.#hashes, value, hash, mark);
    return hash;
  }
}
