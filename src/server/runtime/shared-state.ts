import { isContainer } from '../../json-schema/json.js';
import { messageOf, unavailable } from '../../protocol/errors.js';
import { pause, pauseAfter } from '../../protocol/support/timers.js';
import type { Store } from '../api/store.js';
import { anyone, type CallerId } from './caller.js';
import { type Room, storeFor } from './memory-store.js';
import type { Runtime } from './runtime.js';
import { Sealer } from './sealer.js';

/** How often an update is tried while other writers get in first. */
const mostAttempts = 50;
/** Later attempts follow a random pause, or many writers at once would keep getting in each other's way. */
const quickAttempts = 3;

/** A bus such as Redis cuts off a subscriber that is sent too much at once, so longer messages go through the store. */
export const longestOnBus = 262_144;

/**
 * One server's view of the store and bus that its replicas share. It holds no state of its own. Keys, topics and seals
 * are namespaced by the server's name. Records and messages are JSON with a format version. A failing store or bus is
 * logged, and becomes a 503.
 */
export class SharedState {
  readonly #runtime: Runtime;
  readonly #caller: CallerId;
  readonly #room: Room;
  readonly #store: Store;
  readonly #prefix: string;

  /** @param caller Who is charged for writes to the store and bus. A key stays charged to whoever wrote it first. */
  constructor(runtime: Runtime, caller: CallerId = anyone, room: Room = 'records') {
    this.#runtime = runtime;
    this.#caller = caller;
    this.#room = room;
    this.#store = storeFor(runtime.store, caller, room);
    this.#prefix = `tenon:${encodeURIComponent(runtime.log.name)}:`;
  }

  /** The same state, as one caller writes to it. */
  for(caller: CallerId): SharedState {
    return new SharedState(this.#runtime, caller);
  }

  sealer<Value>(purpose: string): Sealer<Value> {
    return new Sealer(this.#prefix + purpose, this.#runtime.secrets);
  }

  async read<Value>(key: string): Promise<Value | undefined> {
    return unpack(await this.#get(key));
  }

  async write(key: string, value: unknown, ttlMs: number): Promise<void> {
    await this.#put(key, value, ttlMs, async (...entry) => {
      await this.#store.set(...entry);
      return true;
    });
  }

  /** Writes only if nothing is there, and says whether it did. */
  create(key: string, value: unknown, ttlMs: number): Promise<boolean> {
    return this.#replace(key, undefined, value, ttlMs);
  }

  /** Changes a record without losing a concurrent change. `change` may run again, and gives `undefined` for "leave it". */
  async update<Value>(
    key: string,
    ttlMs: number,
    change: (value: Value | undefined) => Value | undefined,
  ): Promise<Value | undefined> {
    for (let attempt = 0; attempt < mostAttempts; attempt++) {
      if (attempt >= quickAttempts) await pause(Math.random() * pauseAfter(attempt - quickAttempts));
      const before = await this.#get(key);
      const after = change(unpack(before));
      if (after === undefined) return unpack(before);
      if (await this.#replace(key, before, after, ttlMs)) return after;
    }
    throw unavailable(`A record was changed by others ${mostAttempts} times in a row`);
  }

  increment(key: string, ttlMs: number): Promise<number> {
    return this.#guarded('store', () => this.#store.increment(this.#prefix + key, 1, wholeMs(ttlMs)));
  }

  /** Throws a 503 if the caller has used up its share of `limits.busBytes`. The server's own messages are exempt. */
  async publish(topic: string, message: unknown): Promise<void> {
    const { bus, sharesBus, load, log } = this.#runtime;
    const text = pack(message);
    const bytes = sharesBus && this.#caller !== anyone ? text.length : 0;
    if (bytes > 0 && !load.publishing.passes(this.#caller, bytes)) {
      const refusal = unavailable(`Over ${load.publishing.limit} bytes are on their way to the bus (limits.busBytes)`);
      log.warn(refusal.message);
      throw refusal;
    }
    load.publishing.add(this.#caller, bytes);
    const published = this.#guarded('bus', () => bus.publish(this.#prefix + topic, text));
    await published.finally(() => load.publishing.add(this.#caller, -bytes));
  }

  subscribe<Message>(topic: string, listener: (message: Message) => void): Promise<() => void> {
    const receive = (text: string): void => {
      try {
        listener(unpack(text) as Message);
      } catch (error) {
        this.#runtime.log.warn(`A message on the bus was dropped: ${messageOf(error)}`);
      }
    };
    return this.#guarded('bus', () => this.#runtime.bus.subscribe(this.#prefix + topic, receive));
  }

  /** Most drivers give `null` for a missing key. */
  #get(key: string): Promise<string | undefined> {
    return this.#guarded('store', async () => (await this.#store.get(this.#prefix + key)) ?? undefined);
  }

  #replace(key: string, before: string | undefined, value: unknown, ttlMs: number): Promise<boolean> {
    return this.#put(key, value, ttlMs, async (name, ...rest) => {
      const isSet = await this.#store.compareAndSet(name, before, ...rest);
      // A driver's own result would pass for `true`, and let a single-use state be used again.
      if (isContainer(isSet)) throw new TypeError('compareAndSet must give a boolean');
      return isSet;
    });
  }

  /** Books a write against its caller, unless the store does that itself. `write` says whether it has written. */
  #put(
    key: string,
    value: unknown,
    ttlMs: number,
    write: (key: string, text: string, ttlMs: number) => Promise<boolean>,
  ): Promise<boolean> {
    const { store, load, limits } = this.#runtime;
    const [name, text] = [this.#prefix + key, pack(value)];
    return this.#guarded('store', async () => {
      if (this.#store !== store || this.#room === 'counters') return write(name, text, wholeMs(ttlMs));
      const booking = load.stored.quote(name, text, Date.now() + ttlMs, this.#caller);
      if (!booking) throw new Error(`Callers keep ${limits.storeBytes} bytes in it (limits.storeBytes)`);
      return load.stored.setIf(name, booking, () => write(name, text, wholeMs(ttlMs)));
    });
  }

  async #guarded<Result>(part: 'store' | 'bus', operation: () => Promise<Result>): Promise<Result> {
    try {
      return await operation();
    } catch (error) {
      this.#runtime.log.warn(`The ${part} failed: ${messageOf(error)}`);
      throw unavailable(`The server's ${part} is full or cannot be reached`);
    }
  }
}

const formatVersion = 1;

function pack(value: unknown): string {
  return JSON.stringify({ v: formatVersion, value });
}

function unpack<Value>(text: string | undefined): Value | undefined {
  if (text === undefined) return undefined;
  const { v, value } = JSON.parse(text);
  if (v === formatVersion) return value;
  throw new Error(`A shared record has format ${v}, and this release reads format ${formatVersion}`);
}

function wholeMs(ttlMs: number): number {
  return Math.max(1, Math.ceil(ttlMs));
}
