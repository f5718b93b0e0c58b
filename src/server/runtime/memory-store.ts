import { checkSpelling } from '../../protocol/support/spelling.js';
import { withLimits } from '../../protocol/support/with-limits.js';
import type { Store } from '../api/store.js';
import { anyone, type CallerId } from './caller.js';
import { Ledger } from './ledger.js';

/** Under this key, a store that keeps its own accounts gives its view for one caller. */
const viewKey: unique symbol = Symbol.for('tenon.store.view');

/** The two separate budgets of a store, so that callers who fill it with records cannot block counters. */
export type Room = 'records' | 'counters';

type Viewer = (given: Store, caller: CallerId, room: Room) => Store;

/** A view of a memory store that charges writes to `caller`. Any other store, even a wrapped one, is given as is. */
export function storeFor(store: Store, caller: CallerId, room: Room): Store {
  const viewer: Viewer | undefined = Object.getOwnPropertyDescriptor(store, viewKey)?.value;
  return viewer?.(store, caller, room) ?? store;
}

/**
 * A store for one process. When it holds `limits.heldBytes` (default 64 MiB) it refuses to grow, except for a server's
 * callers who hold little of it.
 */
export function memoryStore({ limits = {} }: { readonly limits?: { readonly heldBytes?: number } } = {}): Store {
  // biome-ignore lint/complexity/noArguments: The signature shows the options, and this needs them whole.
  checkSpelling('memoryStore', arguments[0], 'limits');
  const { heldBytes } = withLimits({ heldBytes: 64 * 1024 * 1024 }, limits);
  const ledgers = { records: new Ledger(heldBytes), counters: new Ledger(heldBytes) };
  const viewFor = (caller: CallerId, room: Room): Store => viewOf(ledgers[room], caller, heldBytes);
  const store = viewFor(anyone, 'records');
  // A program may wrap the methods, in place or through a proxy, and the view must not bypass that.
  const { get, set, compareAndSet, increment } = store;
  const isIntact = (): boolean =>
    store.get === get && store.set === set && store.compareAndSet === compareAndSet && store.increment === increment;
  const value: Viewer = (given, ...which) => (given === store && isIntact() ? viewFor(...which) : given);
  return Object.defineProperty(store, viewKey, { value, configurable: true });
}

function viewOf(ledger: Ledger, caller: CallerId, heldBytes: number): Store {
  const write = (key: string, value: string, expiresAt: number): void => {
    const booking = ledger.quote(key, value, expiresAt, caller);
    if (!booking) throw new Error(`The memory store is full (limits.heldBytes is ${heldBytes})`);
    ledger.set(key, { ...booking, value });
  };
  return {
    get: async (key) => ledger.get(key)?.value,
    set: async (key, value, ttlMs) => write(key, value, Date.now() + ttlMs),
    delete: async (key) => ledger.delete(key),
    async compareAndSet(key, expected, value, ttlMs) {
      if (ledger.get(key)?.value !== expected) return false;
      write(key, value, Date.now() + ttlMs);
      return true;
    },
    async increment(key, by, ttlMs) {
      const { value = '0', expiresAt = Date.now() + ttlMs } = ledger.get(key) ?? {};
      const sum = Number(value) + by;
      if (!/^-?\d+$/.test(value) || !Number.isSafeInteger(sum))
        throw new TypeError('The value to increment is not an integer');
      write(key, String(sum), expiresAt);
      return sum;
    },
  };
}
