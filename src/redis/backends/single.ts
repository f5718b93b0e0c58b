import { messageOf } from '../../protocol/errors.js';
import type { RedisClient } from '../client.js';
import { Connection } from '../connection.js';
import { type Backend, prefixOf, subscribeOn } from './backend.js';

/** Short, since what is published before the subscribing connection is back is lost. */
const reconnectMs = 100;
const afterRefusalMs = 5_000;

/** One server. */
export function singleBackend(client: RedisClient): Backend {
  const connection = Connection.of(client);
  let subscribe: Backend['subscribe'] | undefined;
  return {
    prefix: prefixOf(client),
    async send(_key, args, timeoutMs) {
      connection.assertUp();
      return connection.within(timeoutMs, (abortSignal) => client.sendCommand(args, { abortSignal, typeMapping: {} }));
    },
    async subscribe(channel, listener, timeoutMs) {
      connection.assertUp();
      subscribe ??= subscriberBeside(client);
      return subscribe(channel, listener, timeoutMs);
    },
  };
}

/** A refusal is logged, since the client's own connection may live on from before, and then nothing else fails. */
function pauseAfter(_retries: number, cause: unknown): number {
  if (!/^(WRONGPASS|NOAUTH|NOPERM)\b/.test(messageOf(cause))) return reconnectMs;
  console.error(`redisBus hears nothing, as Redis refuses its connection: ${messageOf(cause)}`);
  return afterRefusalMs;
}

/** Opens the connection that a client's buses listen on. The `redis` package resubscribes when it reconnects. */
function subscriberBeside(owner: RedisClient): Backend['subscribe'] {
  const client = owner.duplicate({
    socket: { ...owner.options?.socket, reconnectStrategy: pauseAfter },
    clientSideCache: undefined,
  });
  const connection = Connection.of(client);
  /** Pending until the connection is first ready. */
  let opening: Promise<unknown> | undefined;
  const open = (): void => {
    // `connect` retries until the client is closed. Its error is ignored, since `assertUp` reports a closed client.
    if (!client.isOpen) opening = client.connect().catch(() => {});
  };
  const close = (): void => {
    if (client.isOpen) client.destroy();
  };
  owner.on('end', close);
  owner.on('terminated', close);
  // The owner may be connected again after it was closed.
  owner.on('ready', open);
  open();

  return (channel, listener, timeoutMs) =>
    connection.within(timeoutMs, async (timedOut) => {
      await opening;
      timedOut.throwIfAborted();
      if (!client.isReady) connection.assertUp();
      return subscribeOn(client, channel, listener, timedOut);
    });
}
