import type { Facts } from '../../../generated/facts.js';

const credentials = /^(authorization|proxy-authorization|cookie|dpop)$/;

/** Headers keyed in lower case. Credentials can be read by name but are not enumerable, so logs and JSON omit them. */
export function headerFacts(
  entries: Iterable<readonly [string, string | undefined]>,
  tokenHeader?: string,
): Facts['headers'] {
  const headers: Record<string, string | undefined> = {};
  for (const [given, value] of entries) {
    const name = given.toLowerCase();
    const enumerable = name !== tokenHeader && !credentials.test(name);
    // Assigning is several times faster than defining, but assigning to `__proto__` would not make a member.
    if (enumerable && name !== '__proto__') headers[name] = value;
    else Object.defineProperty(headers, name, { value, enumerable, configurable: true });
  }
  return Object.freeze(headers);
}
