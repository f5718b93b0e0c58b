import { isError, unavailable } from '../protocol/errors.js';
import { isRecord, own } from '../protocol/json.js';
import { isExpiry } from '../server/runtime/caller.js';
import type { VerifyOptions } from './options.js';
import { BadToken, mergedUsers, type TokenCheck, warningOnce } from './token-check.js';

const timeoutMs = 10_000;

/** Checks tokens with the author's own `verify`. */
export function customCheck(options: VerifyOptions): TokenCheck {
  if (typeof options.verify !== 'function') throw new TypeError('verify: expected a function');
  for (const name of ['audience', 'jwks', 'secret', 'scopeClaims'] as const) {
    if (options[name] !== undefined) throw new TypeError(`${name} has no effect with verify, which does all checking`);
  }
  const warnOfMerging = warningOnce(`verify gave a sub, but no subject, ${mergedUsers}`);
  const warnOfExpiry = warningOnce('verify must give expiresAt in milliseconds, or every token counts as expired');
  return async (token, warn) => {
    const caller = await inTime(async (signal) => options.verify(token, { signal })).catch((error) => {
      // The message may quote the token, whole, cut or encoded.
      const kind = isError(error) ? error.name : typeof error;
      warn(`verify failed (${kind}). Its message could hold the token: catch the error there to see it`);
      throw unavailable('The token cannot be checked now');
    });
    if (!isRecord(caller)) throw new BadToken('The token is not accepted');
    const { subject, clientId, issuer = options.issuer, scopes, claims, expiresAt } = caller;
    if (subject == null && own(caller, 'sub')) warnOfMerging(warn);
    if (!isExpiry(expiresAt)) warnOfExpiry(warn);
    return { subject, clientId, issuer, scopes, claims, expiresAt };
  };
}

function inTime<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const timer = setTimeout(() => {
      controller.abort(new DOMException(`verify took over ${timeoutMs} ms`, 'TimeoutError'));
      reject(controller.signal.reason);
    }, timeoutMs);
    work(controller.signal)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}
