import { isRecord, quote } from '../protocol/json.js';
import { keyedLock } from '../protocol/support/keyed-lock.js';
import { unauthorized } from './errors.js';

/** Holds one user's tokens, registrations and unfinished sign-ins. Every value is a secret. Keys differ by case. */
export interface TokenStore {
  get(key: string): Promise<string | null | undefined>;
  /** `undefined` deletes. */
  set(key: string, value: string | undefined): Promise<unknown>;
  /**
   * Runs `work` under a lock on `key` that excludes everyone who shares the store, so a token is refreshed once.
   * `work` calls `get` and `set`, and may lock another key, so a lock must not take a connection that those need.
   */
  lock<Result>(key: string, work: () => Promise<Result>): Promise<Result>;
}

/** Keeps everything until the process ends. */
export function memoryTokenStore(): TokenStore {
  const values = new Map<string, string>();
  return {
    get: async (key) => values.get(key),
    set: async (key, value) => (value === undefined ? values.delete(key) : values.set(key, value)),
    lock: keyedLock(),
  };
}

const version = 1;

/** One typed, versioned record of a store. */
export class Slot<Value> {
  readonly #store: TokenStore;
  readonly #key: string;

  constructor(store: TokenStore, ...key: string[]) {
    this.#store = store;
    this.#key = key.join(' ');
  }

  async read(): Promise<Value | undefined> {
    const text = await this.#store.get(this.#key);
    if (text == null) return undefined;
    try {
      const record: unknown = JSON.parse(text);
      if (isRecord(record) && record.version === version) return record.value as Value;
    } catch {
      // The parser's message would quote the record.
    }
    throw unauthorized(`The stored record ${quote(this.#key)} is damaged, or not of version ${version}`);
  }

  async write(value: Value | undefined): Promise<void> {
    await this.#store.set(this.#key, value === undefined ? undefined : JSON.stringify({ version, value }));
  }

  locked<Result>(work: (value: Value | undefined) => Promise<Result>): Promise<Result> {
    return this.#store.lock(this.#key, async () => work(await this.read()));
  }
}
