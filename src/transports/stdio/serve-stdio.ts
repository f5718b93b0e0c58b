import type { Readable, Writable } from 'node:stream';
import { errorCodes } from '../../../generated/constants.js';
import type { Identity } from '../../protocol/identity.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import type { Service } from '../../server/serving/service.js';
import { Outbox } from '../outbox.js';
import { type OpenSession, StreamPeer } from '../stream-peer.js';
import { divertStdout } from './divert-stdout.js';
import { LineReader } from './line-reader.js';
import { LineWriter } from './line-writer.js';

/** The options of `serveStdio`. */
export interface ServeStdioOptions {
  /** Default: `process.stdin`. */
  input?: Readable;
  /** Default: `process.stdout`, whose other writers, `console.log` among them, are then sent to stderr. */
  output?: Writable;
  /** Who the client is. No token is checked over stdio, so without this no scope is met. */
  identity?: Identity;
  /** What `ctx.locals` starts with. */
  locals?: object;
  /**
   * Whether the process ends once the client has gone, even if timers are held. Default: when serving its own stdin,
   * unless that was empty and the server has another transport.
   */
  exit?: boolean;
}

/** A server that is being served over a pair of streams. */
export interface StdioServer extends AsyncDisposable {
  /** Resolves when serving has ended and the last answer is written. */
  readonly closed: Promise<void>;
  /** Stops reading, and gives running requests `limits.graceMs` to finish. */
  close(): Promise<void>;
}

/** The time that code waiting on `closed` has before the process is ended. */
const cleanUpMs = 500;
/** The time that a client which has closed its input has to read the last answers. */
const lastReadMs = 30_000;

export function serveStreams(service: Service, options: ServeStdioOptions, openSession: OpenSession): StdioServer {
  const { input = process.stdin, output = process.stdout, exit = input === process.stdin } = options;
  const { messageBytes, unreadBytes } = service.runtime.limits;
  service.runtime.checkLocals(options.locals);
  const writer = new LineWriter(output);
  const restoreStdout = output === process.stdout ? divertStdout(service.runtime.log) : undefined;
  const outbox = new Outbox(writer);
  const peer = new StreamPeer(service, outbox, { identity: options.identity, locals: options.locals }, openSession);
  const release = service.lifecycle.open();
  const reader = new LineReader(messageBytes, {
    onLine: (line) => peer.receive(line),
    onOversize: () =>
      peer.refuse(undefined, {
        code: errorCodes.InvalidRequest,
        message: `The message is over ${messageBytes} bytes (limits.messageBytes)`,
      }),
  });

  let hasClient = false;
  const read = (chunk: Buffer | string): void => {
    hasClient = true;
    reader.push(chunk);
    if (outbox.unread > unreadBytes / 2) input.pause();
  };
  const drain = (): void => {
    outbox.drained();
    if (!closing && outbox.unread <= unreadBytes / 2) input.resume();
  };

  let closing = false;
  let markClosed = (): void => {};
  const closed = new Promise<void>((resolve) => {
    markClosed = resolve;
  });
  const close = async (): Promise<void> => {
    if (closing) return closed;
    closing = true;
    input.off('data', read).pause();
    await peer.close();
    await release();
    const timer = setTimeout(markClosed, lastReadMs);
    outbox.whenEmpty(() => writer.finish(markClosed));
    await closed;
    clearTimeout(timer);
  };
  const clientLeft = async (): Promise<void> => {
    if (closing) return;
    await close();
    if (exit) backgroundTimer(cleanUpMs, endProcess);
  };
  /** Under a service manager the input is empty from the start, and the process is there for its other transport. */
  const endProcess = (): void => {
    if (options.exit || hasClient || service.runtime.transports.count === 0) process.exit();
  };
  const inputEnded = (): void => {
    if (!closing) reader.endLine();
    clientLeft();
  };
  const outputEnded = (): void => {
    outbox.discard();
    clientLeft();
  };

  input.on('data', read).on('end', inputEnded).on('close', inputEnded).on('error', clientLeft).resume();
  output.on('drain', drain).on('error', outputEnded).on('close', outputEnded);
  if (!input.readable) inputEnded();
  const stop = (): Promise<void> => close().then(restoreStdout);
  return { closed, close: stop, [Symbol.asyncDispose]: stop };
}
