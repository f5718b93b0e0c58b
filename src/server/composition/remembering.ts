import type { Items } from './backend.js';

export const noItems: Items = /* @__PURE__ */ Object.freeze([]);

const mostKept = 8;

/**
 * Caches a value derived from some lists, keyed by the identity of those frozen arrays. Every request still fetches its
 * own lists through all middleware, so one caller is never given what was derived from another's.
 */
export class Remembering<Made> {
  #kept: { readonly lists: readonly Items[]; readonly made: Made }[] = [];

  of(lists: readonly Items[]): Made | undefined {
    return this.#kept.find(
      (each) => each.lists.length === lists.length && each.lists.every((list, place) => list === lists[place]),
    )?.made;
  }

  keep(lists: readonly Items[], made: Made): Made {
    if (lists.every(Object.isFrozen)) this.#kept = [{ lists, made }, ...this.#kept].slice(0, mostKept);
    return made;
  }
}
