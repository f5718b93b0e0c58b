import {
  type CryptoKey,
  createLocalJWKSet,
  createRemoteJWKSet,
  customFetch,
  errors,
  type JSONWebKeySet,
  type JWSHeaderParameters,
} from 'jose';
import { isRecord } from '../protocol/json.js';
import { secureUrl } from '../protocol/wire/auth-urls.js';
import { secretsOf } from '../server/runtime/secret.js';
import { discoverKeys, fetchDocument } from './key-server.js';
import type { JwtOptions } from './options.js';
import type { Basis } from './token-check.js';

/** Finds the keys that may have signed a token. It throws only if the keys could not be loaded. */
export interface Keys {
  (header: JWSHeaderParameters): Promise<readonly (CryptoKey | Uint8Array)[]>;
  /** Says how long a check that starts now may be cached. Absent for keys that are given in the options. */
  basis?: (() => Basis) | undefined;
}

type KeySet = ((header: JWSHeaderParameters) => Promise<CryptoKey>) & Pick<Keys, 'basis'>;

const timeoutMs = 5_000;
const cacheMs = 600_000;
/** An unknown key id makes the set be fetched again, but no more often than this. */
const cooldownMs = 5_000;
/** How long a key server that has failed is left alone. */
const restMs = 1_000;

/** The options alone decide between secrets and public keys, so a token's `alg` cannot make one pass for the other. */
export function keysOf(options: JwtOptions): Keys {
  const { issuer, jwks, secret } = options;
  if ('secret' in options) {
    if (jwks !== undefined) throw new TypeError('give jwks or secret, not both');
    const secrets = secretsOf({ secret });
    if (!secrets) throw new TypeError('secret is undefined');
    return async ({ alg = '' }) => (/^HS(256|384|512)$/.test(alg) ? secrets : []);
  }
  const isGiven = typeof jwks === 'object' && !(jwks instanceof URL);
  const keySet = isGiven ? givenKeySet(jwks) : remoteKeySet(issuer, jwks);
  const keys: Keys = (header) => keySet(header).then((key) => [key], candidatesIn);
  return Object.assign(keys, { basis: keySet.basis });
}

async function candidatesIn(error: unknown): Promise<CryptoKey[]> {
  if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JOSENotSupported) return [];
  if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
  const keys: CryptoKey[] = [];
  for await (const key of error) keys.push(key);
  return keys;
}

function givenKeySet(jwks: JSONWebKeySet): KeySet {
  const isPublic = (key: unknown): boolean => isRecord(key) && 'kty' in key && !('d' in key || 'k' in key);
  if (Array.isArray(jwks?.keys) && jwks.keys.length > 0 && jwks.keys.every(isPublic)) return createLocalJWKSet(jwks);
  throw new TypeError('jwks: expected a URL, or { keys } with one or more public keys and no private one');
}

function remoteKeySet(issuer: string, jwks: string | URL | undefined): KeySet {
  const start = secureUrl(String(jwks ?? issuer));
  if (!start) {
    throw new TypeError(`${jwks ? 'jwks' : 'issuer'}: keys are fetched only from an HTTPS URL, or HTTP on loopback`);
  }
  let discovered: URL | undefined;
  let basis: Basis = { until: 0 };
  let failure: { readonly error: unknown; readonly at: number } | undefined;

  const load = async (signal: AbortSignal): Promise<Response> => {
    if (failure && Math.abs(Date.now() - failure.at) < restMs) throw failure.error;
    try {
      const url = jwks ? start : (discovered ?? (await discoverKeys(issuer, signal)));
      const document = await fetchDocument(url, signal);
      if (!Array.isArray(document.keys) || !document.keys.every(isRecord)) {
        throw new Error(`${url.origin}${url.pathname}: not a key set`);
      }
      discovered = url;
      basis.until = 0;
      basis = { until: Date.now() + cacheMs };
      return Response.json(document);
    } catch (error) {
      // The issuer may have moved its keys to another URL, so the next fetch discovers it again.
      discovered = undefined;
      failure = { error, at: Date.now() };
      throw error;
    }
  };
  const remote = createRemoteJWKSet(start, {
    timeoutDuration: timeoutMs,
    cacheMaxAge: cacheMs,
    cooldownDuration: cooldownMs,
    [customFetch]: (_, { signal }) => load(signal),
  });
  // A check that starts during a reload may still use a key of the old set, so its result must not be cached.
  return Object.assign((header: JWSHeaderParameters) => remote(header), {
    basis: () => (remote.reloading ? { until: 0 } : basis),
  });
}
