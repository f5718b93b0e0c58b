import { decodeProtectedHeader, errors, type JWSHeaderParameters, type JWTPayload, jwtVerify } from 'jose';
import { messageOf, unavailable } from '../protocol/errors.js';
import { isRecord, own } from '../protocol/json.js';
import { type Keys, keysOf } from './keys.js';
import type { JwtOptions } from './options.js';
import { type Alleged, BadToken, mergedUsers, type TokenCheck, warningOnce } from './token-check.js';

/** Applies to `nbf`, since an issuer's clock may run ahead. `identify` checks the expiry with no tolerance. */
const clockToleranceSeconds = 60;

const isName = (value: unknown): boolean => typeof value === 'string' && value !== '';

export function jwtCheck(options: JwtOptions): TokenCheck {
  const { issuer, scopeClaims = ['scope', 'scp'] } = options;
  const audience = [options.audience].flat();
  if (!isName(issuer)) throw new TypeError('issuer is required, unless verify is given');
  if (audience.length === 0 || !audience.every(isName)) {
    throw new TypeError("audience is required, and is normally this server's public URL");
  }
  if (!Array.isArray(scopeClaims) || !scopeClaims.every(isName)) {
    throw new TypeError('scopeClaims: expected a list of names');
  }
  const keysFor = keysOf(options);
  const rules = { issuer, audience, requiredClaims: ['exp'], clockTolerance: clockToleranceSeconds };
  const warnOfMerging = warningOnce(`A token names a user's session (sid), but no subject (sub), ${mergedUsers}`);
  let lastFault: unknown;

  return async (token, warn) => {
    const basis = keysFor.basis?.();
    const keys = await keysFor(headerOf(token)).catch((fault): ReturnType<Keys> => {
      // Requests that fail with the same error object are logged only once.
      if (fault !== lastFault) warn(`The keys of ${issuer} could not be loaded: ${messageOf(fault)}`);
      lastFault = fault;
      throw unavailable("The token cannot be checked now: its issuer's keys are unavailable");
    });
    for (const key of keys) {
      const verified = await jwtVerify(token, key, rules).catch(unlessWrongKey);
      if (verified?.payload.sid && !verified.payload.sub) warnOfMerging(warn);
      if (verified) return { ...callerIn(verified.payload, scopeClaims), ...(basis && { basis }) };
    }
    throw new BadToken('The token is not signed by a key of this issuer');
  };
}

function headerOf(token: string): JWSHeaderParameters {
  let header: JWSHeaderParameters;
  try {
    header = decodeProtectedHeader(token);
  } catch {
    throw new BadToken('The token is not a JWT');
  }
  // An issuer signs logout tokens and grants with the same keys, and marks them as `<kind>+jwt`.
  const { typ = 'JWT', alg } = header;
  if (typeof typ !== 'string' || typeof alg !== 'string') throw new BadToken('The token is malformed');
  if (/(?<!\bat)\+jwt$/i.test(typ)) throw new BadToken('The token is not an access token');
  return header;
}

/** Ignores a signature that another key may match. jose's other errors are replaced, as they carry the claims. */
function unlessWrongKey(error: unknown): undefined {
  if (error instanceof errors.JWSSignatureVerificationFailed) return undefined;
  if (error instanceof errors.JWTExpired) throw new BadToken('The token has expired');
  if (!(error instanceof errors.JWTClaimValidationFailed)) throw new BadToken('The token is malformed');
  throw new BadToken(`The token's ${error.claim} claim is ${error.reason === 'missing' ? 'missing' : 'not accepted'}`);
}

function callerIn(claims: JWTPayload, scopeClaims: readonly string[]): Alleged {
  if (claims.cnf !== undefined) throw new BadToken('The token is bound to a key, so it is no bearer token');
  return {
    issuer: claims.iss,
    subject: claims.sub,
    clientId: claims.client_id ?? claims.azp ?? claims.cid ?? claims.appid,
    scopes: scopeClaims.flatMap((name) => scopesIn(claimAt(claims, name))),
    claims,
    expiresAt: (claims.exp as number) * 1000,
  };
}

/** Follows a path such as `realm_access.roles`, whose names may have dots of their own. */
function claimAt(holder: unknown, path: string): unknown {
  if (!isRecord(holder)) return undefined;
  const whole = own(holder, path);
  if (whole != null || !path.includes('.')) return whole;
  const starts = Object.keys(holder).filter((name) => path.startsWith(`${name}.`));
  return starts.map((name) => claimAt(holder[name], path.slice(name.length + 1))).find(Boolean);
}

function scopesIn(claim: unknown): unknown[] {
  return (typeof claim === 'string' ? claim.split(' ') : Array.isArray(claim) ? claim : []).filter(isName);
}
