type Watcher = (change: number) => unknown;

/** How many transports serve a server: its own, and those of the servers that it is mounted on. */
export class TransportCount {
  readonly #watchers: Watcher[] = [];
  #count = 0;

  /** The watcher is told the count now, and each change of it from then on. */
  watch(watcher: Watcher): void {
    this.#watchers.push(watcher);
    watcher(this.#count);
  }

  /** Resolves once the watchers have done their work. */
  add(change: number): Promise<unknown> {
    this.#count += change;
    return Promise.all(this.#watchers.map((watcher) => watcher(change)));
  }
}
