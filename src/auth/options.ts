import type { JSONWebKeySet } from 'jose';
import type { Secret } from '../server/api/options.js';

/** What `verify` knows of a good token. It needs a `subject` or a `clientId`. */
export interface Caller {
  readonly subject?: string | undefined;
  readonly clientId?: string | undefined;
  /** Default: the `issuer` option. */
  readonly issuer?: string | undefined;
  readonly scopes?: readonly string[] | undefined;
  readonly claims?: Readonly<Record<string, unknown>> | undefined;
  /** In milliseconds since the epoch. From then on the token is refused, and its listens end. */
  readonly expiresAt?: number | undefined;
}

interface CommonOptions<ClaimsSchema> {
  /** This server's public URL, which its metadata names. Default: the first audience that is an HTTP URL. */
  resource?: string | undefined;
  /** A Standard Schema or a JSON Schema that a token's claims must fit. It types `ctx.claims`. */
  claims?: ClaimsSchema;
  /** The header that holds the token alone, such as `x-api-key`. Default: `Authorization`, with `Bearer` before it. */
  header?: string | undefined;
  /** The scopes that every token needs, and that clients ask for at first. */
  scopes?: readonly string[] | undefined;
  /** The scopes that each broader one includes, such as `{ admin: ['write'], write: ['read'] }`. */
  implies?: Readonly<Record<string, readonly string[]>> | undefined;
  /** Lets in callers with no token, who can use whatever has no `scopes`. A bad token is still refused. */
  anonymous?: boolean | undefined;
  /** Leaves out of lists what the caller may not use. */
  hideForbidden?: boolean | undefined;
  /**
   * How long a good token need not be checked again: a minute at most, and never past its expiry or its key's removal.
   * Default: a minute for a JWT, and 0 with `verify`.
   */
  rememberMs?: number | undefined;
}

export interface JwtOptions {
  /** Exactly as it stands in the tokens' `iss`. */
  issuer: string;
  /** A token's `aud` must hold one of these. Normally it is this server's public URL. */
  audience: string | readonly string[];
  /** The issuer's public keys, or their URL. By default they are found through its metadata. */
  jwks?: string | URL | JSONWebKeySet | undefined;
  /** In place of `jwks`: the HMAC key that signs the tokens, of 32 bytes or more. Given a list, any key may match. */
  secret?: Secret | readonly Secret[];
  /** The claims that hold a token's scopes, such as `realm_access.roles`. Default: `scope` and `scp`. */
  scopeClaims?: readonly string[] | undefined;
  verify?: never;
}

export interface VerifyOptions {
  /**
   * Checks an opaque token or an API key, its audience included. Gives `undefined` for a bad one, which is a 401.
   * A throw means that it could not tell, which is a 503.
   */
  verify(token: string, options: { signal: AbortSignal }): Caller | undefined | Promise<Caller | undefined>;
  /** Where clients get tokens. API keys need none. */
  issuer?: string | undefined;
  audience?: never;
  jwks?: never;
  secret?: never;
  scopeClaims?: never;
}

/** The options of `bearer`: what is protected, and either how to check JWTs or a `verify` function. */
export type BearerOptions<ClaimsSchema = unknown> = CommonOptions<ClaimsSchema> & (JwtOptions | VerifyOptions);
