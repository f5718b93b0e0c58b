import type { Operation } from '../running/operation.js';

/** A two-way stream of messages to a server, of your own making. `spawnServer` gives one too. */
export interface Transport {
  open(listener: TransportListener): TransportConnection | Promise<TransportConnection>;
  /** Whether `open` may be called again after a connection has closed by itself. */
  readonly reopens?: boolean;
}

/** Where a transport delivers what it receives. */
export interface TransportListener {
  /** Takes one JSON-RPC message: text, UTF-8 bytes or a parsed value. */
  onMessage(message: unknown): void;
  /** The connection has ended, other than by its `close`. */
  onClose(cause?: unknown): void;
  /** The largest message that the client takes. */
  readonly messageBytes: number;
}

/** An open transport, as the client writes to it. */
export interface TransportConnection {
  /** Sends one JSON-RPC message, whose text holds no newline. */
  send(text: string): unknown;
  close(): unknown;
}

/** The process at the far end of a connection. */
export interface Child {
  /** A sentence that quotes what it last wrote other than messages, or `''`. */
  lastWords(): string;
}

/** A connection that `spawnServer` has opened. Unlike that of other transports, its `close` always settles. */
export interface ChildConnection extends TransportConnection {
  readonly child: Child;
}

/** One message on its way out, and where its own response goes, on carriers that give it one. */
export interface Delivery {
  readonly text: string;
  readonly headers: Readonly<Record<string, string>> | undefined;
  readonly operation: Operation;
  receive(message: unknown, status: number): void;
  /** Whether a response is still awaited. */
  isPending(): boolean;
}

/** How a connection's messages travel, as the client's core sees it. */
export interface Carrier {
  /** Each message has a response of its own, as over HTTP, which `send` reads to its end, giving its status. */
  readonly hasResponses: boolean;
  readonly child?: Child | undefined;
  send(delivery: Delivery): unknown;
  close(): unknown;
}

export async function openCarrier(transport: Transport, listener: TransportListener): Promise<Carrier> {
  // These work when they are passed as callbacks, which lose `this` and may get further arguments.
  const connection = await transport.open({
    messageBytes: listener.messageBytes,
    onMessage: (message) => listener.onMessage(message instanceof ArrayBuffer ? new Uint8Array(message) : message),
    onClose: (cause) => listener.onClose(cause instanceof Event ? (cause as CloseEvent).reason || undefined : cause),
  });
  const { child } = connection as Partial<ChildConnection>;
  return { hasResponses: false, child, send: ({ text }) => connection.send(text), close: () => connection.close() };
}
