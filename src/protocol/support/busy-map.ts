const fewestBetweenMoves = 128;

/**
 * A map of what is in flight, whose entries come and go with every call.
 *
 * V8 links each outgrown table of a `Map` to the next. Once one has reached the old generation, the chain keeps ended
 * calls alive until a full collection, so the entries are moved to a new `Map` now and then. An iterator that is
 * under way may therefore give entries that have just been deleted.
 */
export class BusyMap<Key, Value> {
  #entries = new Map<Key, Value>();
  #deleted = 0;

  get size(): number {
    return this.#entries.size;
  }

  has(key: Key): boolean {
    return this.#entries.has(key);
  }

  get(key: Key): Value | undefined {
    return this.#entries.get(key);
  }

  set(key: Key, value: Value): void {
    this.#entries.set(key, value);
  }

  delete(key: Key): boolean {
    if (!this.#entries.delete(key)) return false;
    if (++this.#deleted > fewestBetweenMoves + this.size) {
      this.#entries = new Map(this.#entries);
      this.#deleted = 0;
    }
    return true;
  }

  keys(): IterableIterator<Key> {
    return this.#entries.keys();
  }

  values(): IterableIterator<Value> {
    return this.#entries.values();
  }
}

/** A set with the same garbage collection behaviour as `BusyMap`. */
export class BusySet<Value> extends BusyMap<Value, Value> {
  add(value: Value): void {
    this.set(value, value);
  }
}
