import { parseUrl } from '../protocol/support/url.js';
import type { Grant, IssuerMetadata } from './grant.js';
import type { NetworkOptions } from './network.js';
import type { TokenStore } from './store.js';

/** The options of `oauth`. */
export interface OAuthOptions extends NetworkOptions {
  readonly grant: Grant;
  /** Where one user's tokens are kept. Default: `memoryTokenStore()`. */
  readonly store?: TokenStore | undefined;
  /** The only authorization server to deal with. Give its metadata if what it publishes is missing or unusable. */
  readonly issuer?: string | IssuerMetadata | undefined;
  /** The scopes to ask for in place of those that the server lists. Any that its challenges name are added. */
  readonly scopes?: readonly string[] | undefined;
  /** The `resource` parameter, for a provider that dictates one; `false` sends none. Default: the server's URL. */
  readonly resource?: string | false | undefined;
  /** Asks for tokens that are bound to a key (RFC 9449). */
  readonly dpop?: boolean | undefined;
}

const optionNames = 'grant store issuer scopes resource dpop fetch allowUrl';

/** A misspelt or empty `issuer` would let the server say where credentials go. */
export function assertOptions(options: OAuthOptions): void {
  if (typeof options?.grant?.obtain !== 'function')
    throw new TypeError('oauth needs a grant, such as authorizationCode(…)');
  const unknown = Object.keys(options).find((name) => !optionNames.split(' ').includes(name));
  if (unknown) throw new TypeError(`oauth has no option "${unknown}"; it has: ${optionNames}`);
  const { issuer, scopes = [], resource = false } = options;
  const urls = typeof issuer === 'object' ? [issuer?.issuer, issuer?.token_endpoint] : [issuer];
  if (issuer !== undefined && !urls.every((url) => typeof url === 'string' && parseUrl(url)))
    throw new TypeError('issuer must be a URL as text, or metadata with an issuer and a token_endpoint');
  if (!Array.isArray(scopes)) throw new TypeError('scopes must be a list');
  if (resource !== false && !(typeof resource === 'string' && resource.trim()))
    throw new TypeError('resource must be text that is not empty, or false');
}
