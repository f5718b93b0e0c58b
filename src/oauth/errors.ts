import { ClientError } from '../client/errors.js';
import { messageOf } from '../protocol/errors.js';
import { quote } from '../protocol/json.js';
import { brand } from '../protocol/support/brand.js';

/** A server refused with an OAuth error. */
export class OAuthError extends ClientError {
  static {
    brand(OAuthError, 'OAuthError');
  }

  /** Such as `invalid_grant`, `access_denied` or `insufficient_scope`. */
  readonly code: string;
  /** The server's own words. */
  readonly description: string | undefined;

  constructor(what: string, code: string, description?: string, status?: number) {
    const words = description ? ` (${quote(description)})` : '';
    super('unauthorized', `${what}: ${quote(code)}${words}`, status ? { status } : {});
    this.code = code;
    this.description = description;
  }
}

export function isRefusedAs(error: unknown, code: string): boolean {
  return error instanceof OAuthError && error.code === code;
}

/** The user has to sign in. Send them to `url`, and pass the URL that the browser comes back to into `finish`. */
export class SignInRequired extends ClientError {
  static {
    brand(SignInRequired, 'SignInRequired');
  }

  readonly url: string;

  constructor(url: URL) {
    super('unauthorized', `The user must sign in at ${url.origin}`);
    this.url = url.href;
  }
}

/** An endpoint answered 400 or 401 with no OAuth error code. */
export class BareRefusal extends ClientError {}

/** An endpoint answered 403 with no OAuth error code. That may come from a firewall, so it condemns no token. */
export class BareForbidden extends ClientError {}

export function unauthorized(message: string, status?: number): ClientError {
  return new ClientError('unauthorized', message, status ? { status } : {});
}

/** Rethrows a `ClientError`. Of any other error it keeps only the message, since oauth4webapi's can hold tokens. */
export function rethrow(error: unknown): never {
  throw error instanceof ClientError ? error : unauthorized(`Authorization failed: ${messageOf(error)}`);
}
