import { Refusal } from '../../protocol/errors.js';
import type { Identity } from '../../protocol/identity.js';
import type { Protected } from '../api/definitions.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Round } from './round.js';

/** A definition's scopes, checked, since they will stand in a header. */
export function scopesOf({ scopes }: Protected): readonly string[] | undefined {
  if (scopes === undefined) return undefined;
  if (Array.isArray(scopes) && scopes.every((scope) => typeof scope === 'string' && /^[!#-[\]-~]+$/.test(scope)))
    return [...scopes];
  throw new TypeError('scopes: expected a list of OAuth scopes, which hold no space, quote or backslash');
}

function isAnonymous({ subject, clientId, scopes = [] }: Identity): boolean {
  return subject === undefined && clientId === undefined && scopes.length === 0;
}

export function mayUse({ scopes }: Protected, caller: Identity, { auth }: Runtime): boolean {
  if (!scopes) return true;
  const held = caller.scopes ?? [];
  return !isAnonymous(caller) && scopes.every((scope) => (auth ? auth.grants(held, scope) : held.includes(scope)));
}

/** Throws the challenge that names all that `definitions` need, unless the caller has it. */
export function requireScopes(round: Round, ...definitions: readonly Protected[]): void {
  const { runtime, identity, link } = round;
  if (definitions.every((definition) => !definition.scopes || mayUse(definition, identity, runtime))) return;
  const requiredScopes = [...new Set(definitions.flatMap(({ scopes = [] }) => scopes))];
  const auth = link.auth;
  if (auth) throw auth.challenge(requiredScopes, isAnonymous(identity));
  const needed = requiredScopes.length > 0 ? `the scopes ${requiredScopes.join(' ')}` : 'a verified caller';
  const message = `This needs ${needed}, which only the \`auth\` or \`identity\` option can give`;
  throw new Refusal(403, { message, data: { requiredScopes } });
}
