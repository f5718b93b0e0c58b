import type { AnyClient } from '../client.js';

export type Listener = (message: string) => void;

/** One server, a Sentinel group or a Cluster, as the store and the bus use it. */
export interface Backend {
  /** The client's `keyPrefix`, which it applies neither to raw commands nor to channels. */
  readonly prefix: string;
  /** Runs a command on the master that has `key`. One that times out before it was written is withdrawn. */
  send(key: string, args: string[], timeoutMs: number): Promise<unknown>;
  subscribe(channel: string, listener: Listener, timeoutMs: number): Promise<() => void>;
}

/** Reads the private `_keyPrefix` too, since Sentinel and Cluster clients do not expose their options. */
export function prefixOf(client: AnyClient): string {
  const { options, _keyPrefix } = client as { options?: { keyPrefix?: unknown }; _keyPrefix?: unknown };
  return String(options?.keyPrefix ?? _keyPrefix ?? '');
}

export interface Subscriber {
  subscribe(channel: string, receive: (message: unknown) => void): Promise<unknown>;
  unsubscribe(channel: string, receive: (message: unknown) => void): Promise<unknown>;
}

/** Gives the function that unsubscribes. A subscription that comes about after `timedOut` is ended at once. */
export async function subscribeOn(
  client: Subscriber,
  channel: string,
  listener: Listener,
  timedOut: AbortSignal,
): Promise<() => void> {
  let isWanted = true;
  const receive = (message: unknown): void => {
    if (isWanted) listener(message as string);
  };
  const unsubscribe = (): void => {
    if (isWanted) client.unsubscribe(channel, receive).catch(() => {});
    isWanted = false;
  };
  await client.subscribe(channel, receive);
  if (timedOut.aborted) unsubscribe();
  return unsubscribe;
}
