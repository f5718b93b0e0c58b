import { type Bytes, isBytes, toUtf8 } from '../../protocol/support/bytes.js';
import type { Secret, ServerOptions } from '../api/options.js';

const leastBytes = 32;

/** The keys that the options give, checked; `undefined` if they give none. */
export function secretsOf({
  secret,
  store,
  bus,
}: Pick<ServerOptions, 'secret' | 'store' | 'bus'>): Bytes[] | undefined {
  if (secret === undefined) {
    if (store || bus) throw new TypeError('A shared store or bus needs a secret, the same on every replica');
    return undefined;
  }
  const keys = [secret].flat().map(bytesOf);
  if (keys.length > 0 && keys.every((key) => key.length >= leastBytes)) return keys;
  throw new TypeError(`secret: each key needs ${leastBytes} bytes or more; make one with "openssl rand -base64 32"`);
}

/** Text is trimmed, so that a key read from a file equals the same key from the environment. */
function bytesOf(key: Secret): Bytes {
  if (typeof key === 'string') return toUtf8(key.trim());
  if (isBytes(key)) return new Uint8Array(key);
  throw new TypeError(`secret: each key must be a string or a Uint8Array, not ${typeof key}`);
}
