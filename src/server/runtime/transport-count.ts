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

  /**
   * Changes the count. The first watcher stops the server's extensions, which may still need its mounts, so the other
   * watchers are told only after it has finished.
   */
  async add(change: number): Promise<void> {
    const [first, ...others] = this.#watchers;
    this.count += change;
    await first?.(change);
    await Promise.all(others.map((watcher) => watcher(change)));
  }
}
