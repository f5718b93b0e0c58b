import { isRecord } from '../protocol/json.js';
import type { BearerOptions } from './options.js';

type Grants = (held: readonly string[], scope: string) => boolean;

/** Makes a test of whether the held scopes grant a scope. Chains in `implies` are resolved here, in advance. */
export function grantsOf(implies: BearerOptions['implies'] = {}): Grants {
  const isList = (scopes: unknown): boolean =>
    Array.isArray(scopes) && scopes.every((each) => typeof each === 'string');
  if (!isRecord(implies) || !Object.values(implies).every(isList)) {
    throw new TypeError("implies: expected a list of scopes for each broader one, such as { write: ['read'] }");
  }
  const included = new Map(Object.entries(implies).map(([broad, narrow]) => [broad, new Set(narrow)]));
  for (const scopes of included.values()) {
    // A set's iterator also visits what is added on the way.
    for (const scope of scopes) for (const narrower of included.get(scope) ?? []) scopes.add(narrower);
  }
  return (held, scope) => held.some((each) => each === scope || included.get(each)?.has(scope));
}
