type Watcher = (change: number) => unknown;

/** How many transports serve a server: its own, and those of the servers that it is mounted on. */
export class TransportCount {
  count = 0;
  readonly #watchers: Watcher[] = [];

  /** The watcher is told the count now, and each change of it from then on. */
  watch(watcher: Watcher): void {
    this.#watchers.push(watcher);
    watcher(this.count);
  }

  /** The watchers take their turns in order, so a host's extensions stop before what is mounted on it does. */
  async add(change: number): Promise<void> {
    this.count += change;
    // A watcher that is added meanwhile is told the count, which has this change already.
    for (const watcher of [...this.#watchers]) await watcher(change);
  }
}
