import { errorCodes } from '../../generated/constants.js';
import { brand } from './support/brand.js';

export { isError, messageOf } from '../json-schema/json.js';

/** Throw this from a handler to answer with exactly this JSON-RPC error. */
export class McpError extends Error {
  static {
    brand(McpError, 'McpError');
  }

  readonly code: number;
  readonly data: unknown;

  /** @param code An integer. Codes of your own belong outside -32768 to -32000. */
  constructor(code: number, message: string, data?: unknown) {
    if (!Number.isSafeInteger(code)) throw new TypeError(`An McpError's code must be an integer, not ${String(code)}`);
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** An error whose HTTP status does not follow from its code. */
export class Refusal extends McpError {
  /** Makes `instanceof` work across copies of the package. Calling `brand` would keep this class in every bundle. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof McpError && 'isTenonRefusal' in value;
  }

  get isTenonRefusal(): true {
    return true;
  }

  readonly status: number;
  readonly headers: Readonly<Record<string, string>> | undefined;

  constructor(
    status: number,
    { code = errorCodes.InvalidRequest, message, data }: { code?: number; message: string; data?: unknown },
    headers?: Readonly<Record<string, string>>,
  ) {
    super(code, message, data);
    this.status = status;
    this.headers = headers;
  }
}

/** All that a client learns of a failure that it must not see. */
export const internalError = { code: errorCodes.InternalError, message: 'Internal error' };

export function invalidParams(message: string, data?: unknown): McpError {
  return new McpError(errorCodes.InvalidParams, message, data);
}

/** A failure of the server's own whose message the client may see. */
export function serverFault(message: string): McpError {
  return new McpError(errorCodes.InternalError, message);
}

/** The server cannot take this request now, but may later. */
export function unavailable(message: string): Refusal {
  return new Refusal(503, { code: errorCodes.InternalError, message }, { 'retry-after': '1' });
}
