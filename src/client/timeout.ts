import type { Timeout } from './options.js';

export const noTimeout: Required<Timeout> = { idleMs: Number.POSITIVE_INFINITY, totalMs: Number.POSITIVE_INFINITY };

/** A call's own deadlines, over the client's. */
export function timeoutOf(call: Timeout | undefined, client: Timeout | undefined): Required<Timeout> {
  return {
    idleMs: inFull(call)?.idleMs ?? inFull(client)?.idleMs ?? 60_000,
    totalMs: call?.totalMs ?? client?.totalMs ?? 600_000,
  };
}

/** Reads a bare positive number as `idleMs`, since other SDKs take one and untyped code may pass it. */
export function inFull(timeout: Timeout | number | undefined): Timeout | undefined {
  return typeof timeout === 'number' && timeout > 0 ? { idleMs: timeout } : (timeout as Timeout | undefined);
}
