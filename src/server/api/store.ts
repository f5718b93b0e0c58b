/**
 * Strings that replicas share, each with a lifetime. Every operation is atomic.
 * A store that is full or unreachable rejects; it must never drop a live entry to make room. Tenon sets no timeout, so
 * an operation must settle within a few seconds. Keys and values are compared exactly, as by a binary collation. A key
 * has up to 200 characters beside the server's name, a value may be megabytes, and `ttlMs` may be weeks. Entries are
 * left to expire, so a table needs sweeping.
 */
export interface Store {
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string, ttlMs: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** Sets `key` only if it holds `expected` (`undefined`: nothing), and says whether it did. */
  compareAndSet(key: string, expected: string | undefined, value: string, ttlMs: number): Promise<boolean>;
  /** Adds to an integer, which starts at 0, and gives the sum. `ttlMs` counts from the key's first increment. */
  increment(key: string, by: number, ttlMs: number): Promise<number>;
}

/**
 * Carries messages to every current subscriber of a topic, on any replica, the publisher's own included. Topics are as
 * long as a store's keys, and messages may reach a megabyte, so PostgreSQL's NOTIFY needs a hashed topic and a row's id.
 */
export interface Bus {
  publish(topic: string, message: string): Promise<void>;
  /** Resolves, once messages are being received, with the function that unsubscribes. `listener` never throws. */
  subscribe(topic: string, listener: (message: string) => void): Promise<() => void>;
}
