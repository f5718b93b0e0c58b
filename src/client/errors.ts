import { errorCodes } from '../../generated/constants.js';
import type { Error as ErrorObject } from '../../generated/types.js';
import { describeIssues, type Issue } from '../protocol/issues.js';
import { brand } from '../protocol/support/brand.js';
import { withFetchCause } from '../protocol/support/fetch-cause.js';

/** Why a call failed on this side, as a `ClientError` says. */
export type ClientErrorKind = 'timeout' | 'aborted' | 'closed' | 'http' | 'unauthorized' | 'unsupported' | 'invalid';

type CalledTask = { readonly taskId: string; readonly tool: string };

/** A call failed on this side: the server gave no usable answer. */
export class ClientError extends Error {
  static {
    brand(ClientError, 'ClientError');
  }

  readonly kind: ClientErrorKind;
  /** The HTTP status, if one was the cause. */
  readonly status: number | undefined;
  /** What was wrong with a message, and where. */
  readonly issues: readonly Issue[];
  /** The task that the call had become, if any, for `tasksOf` to come back to. */
  declare readonly task?: CalledTask;

  constructor(
    kind: ClientErrorKind,
    message: string,
    details: { cause?: unknown; status?: number; issues?: readonly Issue[] } = {},
  ) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined);
    this.kind = kind;
    this.status = details.status;
    this.issues = details.issues ?? [];
  }
}

/** The server answered with a JSON-RPC error. It is no `McpError`, so a handler never relays one by accident. */
export class RemoteError extends Error {
  static {
    brand(RemoteError, 'RemoteError');
  }

  readonly code: number;
  readonly data: unknown;
  /** The HTTP status that came with it, if any. */
  readonly status: number | undefined;
  /** The task that the call had become, if any, for `tasksOf` to come back to. */
  declare readonly task?: CalledTask;

  constructor({ code, message, data }: ErrorObject, status?: number) {
    super(message);
    this.code = code;
    this.data = data;
    this.status = status;
  }
}

/** The server no longer knows the session, and so has not run the request. */
export class SessionExpired extends ClientError {
  constructor() {
    super('closed', 'The server has ended the session', { status: 404 });
  }
}

/** The revision has no such method. */
export class Lacked extends ClientError {
  static {
    brand(Lacked, 'Lacked', 'ClientError');
  }

  constructor(message: string) {
    super('unsupported', message);
  }
}

/** A request for a token, or for the metadata that leads to one, got no answer. */
export class IssuerUnreached extends ClientError {
  static {
    brand(IssuerUnreached, 'IssuerUnreached', 'ClientError');
  }
}

/** Every allowed attempt has failed. Callers must not retry this, or the attempts would multiply. */
export class GaveUp extends ClientError {
  constructor(message: string, cause: unknown) {
    super('closed', message, { cause });
  }
}

/** A copy of a client error with `task` set. It is copied because other calls may share the original. */
export function withTask(error: unknown, task: CalledTask): unknown {
  if (!(error instanceof ClientError || error instanceof RemoteError)) return error;
  const copy = new Error(error.message, 'cause' in error ? { cause: error.cause } : undefined);
  return Object.assign(Object.setPrototypeOf(copy, Object.getPrototypeOf(error)), error, { stack: error.stack, task });
}

export function invalid(what: string, issues: readonly Issue[] = []): ClientError {
  return new ClientError('invalid', withIssues(what, issues), { issues });
}

export function withIssues(message: string, issues: readonly Issue[]): string {
  return issues.length > 0 ? `${message}: ${describeIssues(issues)}` : message;
}

export function tooLarge(messageBytes: number): ClientError {
  return invalid(`The server's message is over ${messageBytes} bytes (limits.messageBytes)`);
}

export function isClosed(error: unknown): error is ClientError {
  return error instanceof ClientError && error.kind === 'closed';
}

/** The message of every failure after `client.close()`. */
export const clientClosed = 'The client is closed';

/** Whether the program has closed the client, as opposed to a connection having been lost. */
export function isClientClosed(error: unknown): boolean {
  return isClosed(error) && error.message === clientClosed;
}

/** The HTTP status that came with a failure, if any. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof ClientError || error instanceof RemoteError ? error.status : undefined;
}

/** Whether a connection broke or a server is overloaded, so that trying again may work. */
export function mayPass(error: unknown): boolean {
  const status = statusOf(error) ?? 0;
  const isBroken = (isClosed(error) && !(error instanceof GaveUp)) || error instanceof IssuerUnreached;
  return isBroken || status >= 500 || status === 429;
}

/** A rate limit has the status 429, or only that code where there is no HTTP. */
export function isRateLimited(error: unknown): boolean {
  return statusOf(error) === 429 || hasCode(error, 429);
}

/**
 * Whether no working server answered: the connection broke, a gateway gave 502 or 503 with no `Retry-After`, or the
 * replica is shutting down. Another replica may answer.
 */
export function isUnreached(error: unknown, retryAfter?: unknown): boolean {
  if (error instanceof RemoteError)
    return error.code === errorCodes.InternalError && /^The server is shutting/.test(error.message);
  return isClosed(error) || (!retryAfter && [502, 503].includes(statusOf(error) ?? 0));
}

/** Whether the server failed in a way that waiting will not mend. */
export function isServersFault(error: unknown): boolean {
  return hasCode(error, errorCodes.InternalError) && !mayPass(error);
}

export function hasCode(error: unknown, code: number): error is RemoteError {
  return error instanceof RemoteError && error.code === code;
}

/** Starts the message of a failure that came from `fetch` or a transport. */
export const connectionFailed = 'The connection failed';

export function asClientError(error: unknown): ClientError {
  if (error instanceof ClientError) return error;
  return new ClientError('closed', `${connectionFailed}: ${withFetchCause(error)}`, { cause: error });
}
