import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that components can follow. */
export class Store<Value> {
  #value: Value;
  #frame: number | undefined;
  readonly #followers = new Set<(value: Value) => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set(value: Value): void {
    this.#value = value;
    for (const follower of this.#followers) follower(value);
  }

  patch(changes: Partial<Value>): void {
    this.set({ ...this.#value, ...changes });
  }

  /** Like `set`, but followers are told at most once a frame. Use it for updates that a server can send in floods. */
  stream(value: Value): void {
    this.#value = value;
    this.#frame ??= requestAnimationFrame(() => {
      this.#frame = undefined;
      this.set(this.#value);
    });
  }

  follow(follower: (value: Value) => void): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, redraw] = useState(store.value);
  useLayoutEffect(() => store.follow(redraw), [store]);
  return store.value;
}
