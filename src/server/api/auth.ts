import type { Refusal } from '../../protocol/errors.js';
import type { Identity } from '../../protocol/identity.js';

export interface HeaderSource {
  /** @param name In lower case. */
  header(name: string): string | undefined;
}

export interface HostRequest extends HeaderSource {
  /** What the host application called the HTTP handler with. */
  readonly hostArguments: readonly unknown[];
}

/** A caller whose credentials have been checked. */
export interface Verified extends Identity {
  /** When they run out, in milliseconds since the epoch. */
  readonly expiresAt?: number | undefined;
}

/** How a server checks its HTTP callers. Made by `bearer` from `tenon-mcp/auth`. */
export interface Auth<Claims = Record<string, unknown>> {
  /** Carries the type of `ctx.claims`. The property does not exist at run time. */
  readonly '~claims': Claims;
  /**
   * Gives the verified caller, or `undefined` if there are no credentials and anonymous callers are allowed. Otherwise
   * it throws a `Refusal`.
   * @internal
   */
  authenticate(request: HostRequest, warn: (message: string) => void): Promise<Verified | undefined>;
  /**
   * The protected-resource metadata as JSON text, if `path` is one of its well-known places.
   * @internal
   */
  metadataAt(path: string): string | undefined;
  /**
   * The 401 or 403 that tells a client which scopes to get.
   * @internal
   */
  challenge(scopes: readonly string[], isAnonymous: boolean): Refusal;
  /**
   * Whether a scope is among those held, or implied by one.
   * @internal
   */
  grants(held: readonly string[], scope: string): boolean;
  /**
   * Whether lists leave out what the caller may not use.
   * @internal
   */
  readonly hidesForbidden: boolean;
  /**
   * The header that holds the credentials, in lower case.
   * @internal
   */
  readonly header?: string;
}
