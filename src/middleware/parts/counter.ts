import type { Awaitable } from '../../protocol/support/awaitable.js';
import { digestOf } from '../../protocol/support/digest.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { Context } from '../../server/api/context.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import { type CallerId, callerKey } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { SharedState } from '../../server/runtime/shared-state.js';
import { assertCounts } from './assert-counts.js';
import { Windows } from './windows.js';

/** The options of `counter`. */
export interface CounterOptions {
  /** Tells it from the server's other counters, and is the same on every replica: a name, or a list of JSON values. */
  readonly id: string | readonly unknown[];
  /** How many one caller may count in a window. */
  readonly limit: number;
  /** A caller's window starts with its first count. */
  readonly windowMs: number;
}

/**
 * Counts one for `key`, or else for the verified caller. Gives 0 within the limit, and past it the milliseconds until
 * the window ends. It gives a promise on a server with a `store`, or for a key so long that it has to be hashed.
 */
export type Counter = (ctx: Context<unknown, unknown>, key?: string) => Awaitable<number>;

/** A longer key is kept as its digest. */
const longestKey = 256;

/** Counts are kept by counter id, so that a counter made anew for each request, as in a provider, keeps its counts. */
const tables = new WeakMap<Runtime, Map<string, Windows>>();

/** Makes a count for each caller, in fixed windows: in the server's `store` if it was given one, else in memory. */
export function counter(options: CounterOptions): Counter {
  checkSpelling('counter', options, 'id limit windowMs');
  const { id, limit, windowMs } = options;
  assertCounts('counter', { limit, windowMs });
  if (typeof id !== 'string' && !Array.isArray(id)) throw new TypeError('counter: id must be a name or a list');
  const parts = [id].flat();
  let last: { runtime: Runtime; server: string; windows: Windows } | undefined;

  function windowsOf(runtime: Runtime, server: string): Windows {
    if (last?.runtime === runtime && last.server === server) return last.windows;
    const name = JSON.stringify([server, parts, windowMs]);
    const byName = tables.get(runtime) ?? new Map<string, Windows>();
    last = { runtime, server, windows: byName.get(name) ?? new Windows(windowMs) };
    tables.set(runtime, byName.set(name, last.windows));
    return last.windows;
  }

  function countHere(windows: Windows, key: string, ctx: Context<unknown, unknown>): number {
    const now = Date.now();
    const window = windows.add(key, now);
    if (window) return window.count > limit ? Math.min(window.endsAt - now, windowMs) : 0;
    const isVerified = ctx.subject !== undefined || ctx.clientId !== undefined;
    windows.open(key, isVerified ? callerKey(ctx) : (ctx.remoteAddress ?? ''), now);
    return 0;
  }

  async function countInStore(shared: SharedState, named: unknown): Promise<number> {
    const key = `rate:${await digestOf(named)}`;
    const count = await shared.increment(key, windowMs);
    // A `null` would pass for 0, and lift the limit.
    if (!(count >= 1)) throw new TypeError(`The store's increment must give the sum, not ${count}`);
    if (count === 1) await shared.write(`${key}:end`, Date.now() + windowMs, windowMs);
    if (count <= limit) return 0;
    const end = (await shared.read<number>(`${key}:end`)) ?? Number.POSITIVE_INFINITY;
    return Math.max(1, Math.min(end - Date.now(), windowMs));
  }

  return (ctx, key) => {
    const { runtime, log, callerId } = roundOf(ctx);
    if (runtime.sharesStore) {
      return countInStore(new SharedState(runtime, callerId, 'counters'), [
        [log.name, ...parts],
        key ?? [callerKey(ctx)],
      ]);
    }
    const windows = windowsOf(runtime, log.name);
    // Wrapping the key keeps it from matching an identity. Stringifying also copies it, so that a key sliced from a
    // long string does not keep that string in memory.
    const text = key == null ? identityKey(ctx, callerId) : JSON.stringify({ key });
    if (text.length <= longestKey) return countHere(windows, text, ctx);
    return digestOf(text).then((digest) => countHere(windows, digest, ctx));
  };
}

/** Gives `callerKey(ctx)`. For a verified caller, `callerId` already holds that, so it is not computed again. */
function identityKey(ctx: Context<unknown, unknown>, callerId: CallerId): string {
  return ctx.subject !== undefined && typeof callerId === 'string' ? callerId : callerKey(ctx);
}
