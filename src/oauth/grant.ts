import type { TokenStore } from './store.js';

/** Web Crypto's key type, derived because Node 20's types have no global `CryptoKey` without the DOM library. */
type CryptoKey = Awaited<ReturnType<typeof crypto.subtle.importKey>>;

/** Who the client is to an authorization server. With neither `secret` nor `privateKey`, it is a public client. */
export interface OAuthClient {
  readonly id: string;
  readonly secret?: string | undefined;
  /** Signs a JWT in place of a secret. */
  readonly privateKey?: CryptoKey | { readonly pem: string; readonly algorithm: string } | undefined;
  /** The `kid` of `privateKey`. */
  readonly keyId?: string | undefined;
  /** The `aud` of that JWT. Default: the issuer, which is safest; some issuers want their token endpoint's URL. */
  readonly assertionAudience?: string | undefined;
  /** How `secret` is sent. By default, as the server's metadata says. */
  readonly method?: 'client_secret_basic' | 'client_secret_post' | undefined;
}

/** The members of an `OAuthClient`, for `checkSpelling`. */
export const clientNames = 'id secret privateKey keyId assertionAudience method';

/** An authorization server's metadata (RFC 8414). */
export interface IssuerMetadata {
  readonly issuer: string;
  readonly token_endpoint: string;
  readonly [field: string]: unknown;
}

/** What a grant obtains from an issuer. */
export interface Tokens {
  readonly accessToken: string;
  /** Whether it is bound to the DPoP key. */
  readonly isBound?: boolean | undefined;
  readonly expiresInSeconds?: number | undefined;
  readonly refreshToken?: string | undefined;
  /** The client that they were issued to, which refreshes them. It is stored only for a portable grant. */
  readonly client?: OAuthClient | undefined;
}

/** What a token is wanted for, and from whom. */
export interface Target {
  /** The MCP server's URL. */
  readonly server: string;
  /** The server's identifier, exactly as it published it, or else the `resource` option. Empty if none is sent. */
  readonly resource: string;
  readonly metadata: IssuerMetadata;
  readonly scopes: readonly string[];
  /**
   * Whether the server has asked for more scopes. If the issuer then refuses one, it is probably a new one.
   * @internal
   */
  readonly isStepUp?: boolean | undefined;
}

export type Fields = Readonly<Record<string, string | undefined>>;

/** What a grant is given to obtain tokens with. */
export interface GrantContext extends Target {
  /** Fires once nobody waits for the token. */
  readonly signal: AbortSignal;
  readonly store: TokenStore;
  /** Posts to the token endpoint, as the grant's client by default, adding `resource` and any DPoP proof. */
  requestTokens(grantType: string, fields: Fields, client?: OAuthClient): Promise<Tokens>;
  /** Throws unless a URL that a server named is safe to use. */
  checkUrl(url: unknown): URL;
  /** A `fetch` that checks its URL, and bounds time and size. */
  fetch(url: string, init?: RequestInit): Promise<Response>;
}

/** A way to get tokens. Discovery, storage, refresh and step-up are done for it. */
export interface Grant {
  /** Keeps its tokens apart from those of other grants in the same store. */
  readonly name: string;
  /** A client that was registered beforehand. It is never stored. */
  readonly client?: OAuthClient | undefined;
  /** Whether it may be used with any authorization server. Otherwise it is bound to the first that accepts it. */
  readonly isPortable?: boolean | undefined;
  /**
   * Whether `obtain` shows the user a page.
   * @internal
   */
  readonly isInteractive?: boolean;
  /** The extension to declare among the client's capabilities. */
  readonly extension?: string | undefined;
  obtain(context: GrantContext): Promise<Tokens>;
  /** Gives the page where the user signs in, for a grant that is finished in a later request. */
  begin?(context: GrantContext): Promise<URL>;
}

export function listIn(metadata: Readonly<Record<string, unknown>>, field: string): string[] | undefined {
  const list = metadata[field];
  return Array.isArray(list) ? list.filter((item) => typeof item === 'string') : undefined;
}

export function scopeOf(scopes: readonly string[]): string | undefined {
  return scopes.join(' ') || undefined;
}

export function formOf(fields: Fields): URLSearchParams {
  return new URLSearchParams(Object.entries(fields).filter((field): field is [string, string] => !!field[1]));
}
