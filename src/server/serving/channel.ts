import type { McpError } from '../../protocol/errors.js';
import type { Auth, HeaderSource, Verified } from '../api/auth.js';
import type { RequestLifetime } from '../pipeline/round.js';
import type { CallerId } from '../runtime/caller.js';

/** What HTTP tells of a request. Everything is built on demand. */
export interface HttpDetails extends HeaderSource {
  /** What checked the caller, and can challenge it. */
  auth?: Auth<unknown> | undefined;
  lifetime?: RequestLifetime | undefined;
  /** The bytes of earlier answers that wait on the same connection, behind the one that is being written. */
  readonly backlog?: number;
  headers(): Iterable<readonly [string, string | undefined]>;
  remoteAddress(): string | undefined;
  request(): Request;
}

/** What a transport knows of where a message comes from. */
export interface Sender {
  /** Default: the identity. */
  readonly callerId?: CallerId | undefined;
  readonly http?: HttpDetails | undefined;
  readonly identity?: Verified | undefined;
  /** What `ctx.locals` starts with. */
  readonly locals?: object | undefined;
  /** Stands for HTTP's headers where there is no HTTP, as in a test. */
  readonly headers?: Iterable<readonly [string, string]> | undefined;
}

/** A transport's side of one request. Exactly one of `reply` and `abandon` is called, and nothing after it. */
export interface Channel extends Sender {
  /** Whether the caller takes messages ahead of the reply. */
  readonly streams: boolean;
  /** Sends a message ahead of the reply. May return a promise, to slow a sender that outruns its reader. */
  send(text: string, replaceable: boolean): Promise<void> | undefined;
  reply(text: string, error?: McpError): void;
  /** The caller has cancelled, and gets no reply. */
  abandon(): void;
}
