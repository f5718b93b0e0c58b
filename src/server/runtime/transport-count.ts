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

  /** Resolves once the watchers have done their work. */
  async add(change: number): Promise<void> {
    this.count += change;
    await Promise.all(this.#watchers.map((watcher) => watcher(change)));
  }
}
