import { type Client, type ClientOptions, connect, type Transport } from '../../../src/client.js';
import { followExchange } from '../../../src/protocol/check-message.js';
import { clientTasks } from '../../../src/tasks/client.js';
import { digitsOf, withDigits } from '../exact-json.js';
import { Tap } from '../wire/tap.js';
import type { WireLog } from '../wire/wire-log.js';
import type { Route } from './link.js';

/** One connection: the client that speaks on it, and the tap that sees what really travels. */
export interface Peer {
  readonly client: Client;
  readonly tap: Tap;
}

interface PeerOptions {
  readonly log: WireLog;
  clientOptions(tap: Tap): ClientOptions;
  /** A spawned server has ended. */
  onEnd?(cause: unknown): void;
}

export async function openPeer(route: Route, { log, clientOptions, onEnd }: PeerOptions): Promise<Peer> {
  const { target, fetch: send = fetch } = route;
  const tap = new Tap(await followExchange(), log);
  const client = await connect(typeof target === 'string' ? target : exactTransport(target, onEnd), {
    ...clientOptions(tap),
    clientInfo: { name: 'tenon-playground', version: '1' },
    extensions: [clientTasks()],
    cache: false,
    // The client must not hide a crash by reconnecting. The page reports it, and restarts the server itself.
    ...(typeof target !== 'string' && { limits: { reconnects: 0 } }),
    fetch: (url, init) => send(url, exactRequest(init)),
    onMessage: (direction, text) => tap.onMessage(direction, text),
    onDiagnostic: (diagnostic) => tap.onDiagnostic(diagnostic),
  });
  return { client, tap };
}

/** Restores exact numbers in the body, and in the headers, which may mirror an argument. */
function exactRequest({ headers, body = null, ...rest }: RequestInit): RequestInit {
  return {
    ...rest,
    headers: [...new Headers(headers)].map(([name, value]): [string, string] => [name, digitsOf(value) ?? value]),
    body: typeof body === 'string' ? withDigits(body) : body,
  };
}

function exactTransport(transport: Transport, onEnd: PeerOptions['onEnd']): Transport {
  return {
    ...transport,
    async open(listener) {
      const connection = await transport.open({
        messageBytes: listener.messageBytes,
        onMessage: (message) => listener.onMessage(message),
        onClose(cause) {
          listener.onClose(cause);
          onEnd?.(cause);
        },
      });
      return { send: (text) => connection.send(withDigits(text)), close: () => connection.close() };
    },
  };
}
