import { errorCodes } from '../../../generated/constants.js';
import { Refusal } from '../../protocol/errors.js';
import type { HostRequest, Verified } from '../../server/api/auth.js';
import type { CallerId } from '../../server/runtime/caller.js';
import type { Shares } from '../../server/runtime/shares.js';
import type { BodySource } from '../../server/runtime/uploads.js';
import type { HttpDetails, Sender } from '../../server/serving/channel.js';
import type { Sink } from '../outbox.js';

export type HeaderRecord = Readonly<Record<string, string>>;

/** The open body of a streamed response. */
export interface ResponseStream extends Sink {
  end(): void;
  /** Drops the connection, with whatever it still holds. */
  abort(): void;
}

/** The error for a request whose body a framework has read and not passed on. */
export function bodyAlreadyRead(remedy: string): Refusal {
  const message = `The body was read before it reached the MCP handler: ${remedy}`;
  return new Refusal(500, { code: errorCodes.InternalError, message });
}

/** One HTTP request and its response, as the protocol's rules see them on any platform. */
export interface Exchange extends HttpDetails, HostRequest, BodySource {
  readonly method: string;
  /** Who is calling, by a verified token or the host application's word. */
  identity?: Verified | undefined;
  /** Whose share of the limits the request uses: its connection's, until an identity or a session is known. */
  callerId: CallerId;
  /** Where what the client has not taken of the response is counted. */
  unread?: Shares;
  /** What the host application gives to handlers. */
  locals?: object | undefined;
  /** Whether the host application has given a response of its own. */
  readonly isAnswered?: boolean;
  /** Whether other code, such as a logger, is reading the body. It must then be read at once, or data is missed. */
  readonly hasOtherReader?: boolean;
  /** Added to whatever response is given. */
  extraHeaders: HeaderRecord | undefined;
  /** The whole path, whatever a framework has mounted the handler on, without the query. */
  path(): string;
  respond(status: number, headers: HeaderRecord, body?: string): void;
  /** Starts a 200 response whose body follows. */
  stream(headers: HeaderRecord, onDrain: () => void): ResponseStream;
  /** Calls back if the client goes, or has gone, before the response is complete. */
  onDisconnect(callback: () => void): void;
}

export function senderOf(exchange: Exchange): Sender {
  const { identity, locals, callerId } = exchange;
  return { http: exchange, identity, locals, callerId };
}
