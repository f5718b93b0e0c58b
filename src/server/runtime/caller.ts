import type { Identity } from '../../protocol/identity.js';

/**
 * The identity that state is bound to: the issuer and subject, or the client id if there is no subject. All anonymous
 * callers share one key.
 */
export function callerKey({ issuer, subject, clientId }: Identity = {}): string {
  if (issuer === undefined && subject === undefined && clientId === undefined) return '[null,null,null]';
  return JSON.stringify([issuer, subject, subject === undefined ? clientId : undefined]);
}

/** Whose share of a limit something counts against: a verified identity, else an old session, else a connection. */
export type CallerId = string | symbol;

/** Stands for all who cannot be told apart, such as the anonymous callers of a Fetch handler. */
export const anyone: CallerId = '';

/** @param otherwise The session or the connection. */
export function callerIdOf(identity: Identity | undefined, otherwise: CallerId = anyone): CallerId {
  return identity?.subject === undefined && identity?.clientId === undefined ? otherwise : callerKey(identity);
}

/** Whether an `expiresAt` is absent or in milliseconds. Seconds, as in a token's `exp`, would lie in early 1970. */
export const isExpiry = (time: unknown): time is number | undefined =>
  time === undefined || (typeof time === 'number' && !(time > 1e9 && time < 1e10));
