import { Refusal } from '../../protocol/errors.js';
import { isRecord } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { Auth, Verified } from '../../server/api/auth.js';
import type { HostLocals } from '../../server/api/server.js';
import { isExpiry } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';

type ClaimsOf<Server> = Server extends { readonly '~provides': { readonly claims: infer Claims } } ? Claims : unknown;

/** A caller whom the host application vouches for. It needs a `subject` or a `clientId`. */
interface HostCaller<Claims> {
  readonly subject?: string | undefined;
  readonly clientId?: string | undefined;
  readonly issuer?: string | undefined;
  readonly scopes?: readonly string[] | undefined;
  readonly claims?: (Record<string, unknown> extends Claims ? object : Claims) | undefined;
  /** In milliseconds since the epoch. From then on the caller is refused, and its listens end. */
  readonly expiresAt?: number | undefined;
}

/**
 * What the application around an HTTP handler knows of each request. Both functions get the handler's own arguments,
 * and may annotate them with the framework's narrower types.
 */
export interface HostOptions<Server, Arguments extends readonly unknown[]> {
  /** Says who is calling, in place of the server's `auth`. `undefined` is an anonymous caller, who meets no scope. */
  identify?(...hostArguments: Arguments): Awaitable<HostCaller<ClaimsOf<Server>> | null | undefined>;
  /** Gives what `ctx.locals` starts with. The server's `withLocals` declares the type. */
  locals?(...hostArguments: Arguments): Awaitable<HostLocals<Server>>;
}

export type AnyHostOptions = HostOptions<unknown, readonly unknown[]>;

/** What checks the callers of one HTTP handler: the host application's `identify`, or else the server's `auth`. */
export function authFor({ auth, identified }: Runtime, { identify, locals }: AnyHostOptions): Runtime['auth'] {
  for (const [name, given] of Object.entries({ identify, locals })) {
    if (given !== undefined && typeof given !== 'function') throw new TypeError(`${name}: expected a function`);
  }
  if (identify && auth) throw new TypeError('`identify` and `auth` both say who is calling: give only one');
  if (!identify && identified) throw new TypeError('This server is `identified`, so its HTTP handler needs `identify`');
  if (!identify) return auth;
  const checks: Omit<Auth, '~claims'> = {
    authenticate: async ({ hostArguments }) => verified(await identify(...hostArguments)),
    metadataAt: () => undefined,
    challenge,
    grants: (held, scope) => held.includes(scope),
    hidesForbidden: false,
  };
  return checks as Auth;
}

/** A 401 or 403 with RFC 6750's `WWW-Authenticate`, so a client that signs in at a gateway can ask for more scopes. */
function challenge(requiredScopes: readonly string[], isAnonymous: boolean, reason = 'is signed in'): Refusal {
  const scopes = requiredScopes.join(' ');
  const header = `Bearer ${isAnonymous ? 'realm="mcp"' : 'error="insufficient_scope"'}${scopes && `, scope="${scopes}"`}`;
  const message = isAnonymous ? `This needs a caller who ${reason}` : `This needs the scopes ${scopes}`;
  const data = scopes ? { requiredScopes } : undefined;
  return new Refusal(isAnonymous ? 401 : 403, { message, data }, { 'www-authenticate': header });
}

function verified(caller: unknown): Verified | undefined {
  if (caller === undefined || caller === null) return undefined;
  const fault = (expected: string): TypeError => new TypeError(`identify must give ${expected}`);
  if (!isRecord(caller)) throw fault('{ subject, scopes, … } or undefined');
  // `clientId` is not among the names checked: the application's own user object may well have a `client_id`.
  checkSpelling('identify', caller, 'subject scopes expiresAt');
  const [subject, clientId, issuer] = ['subject', 'clientId', 'issuer'].map((name) => {
    const value = caller[name] ?? '';
    if (typeof value !== 'string') throw fault(`${name} as a string, not as a ${typeof value}`);
    return value || undefined;
  });
  const { scopes = [], claims = {}, expiresAt } = caller;
  if (!Array.isArray(scopes) || scopes.some((scope) => typeof scope !== 'string'))
    throw fault('scopes as a list of strings');
  if (!isRecord(claims)) throw fault('claims as an object');
  if (!isExpiry(expiresAt)) throw fault('expiresAt in milliseconds');
  if (expiresAt !== undefined && !(expiresAt > Date.now())) throw challenge([], true, 'is still signed in');
  // Request state belongs to a subject or a client id. Callers with neither could use each other's.
  if (!subject && !clientId) throw challenge([], true, 'has a subject or a client id');
  return { subject, clientId, issuer, scopes: Object.freeze([...new Set(scopes)]), claims, expiresAt };
}

export function asLocals(given: unknown): object | undefined {
  if (given === undefined || typeof given === 'object') return given ?? undefined;
  throw new TypeError(`locals must be an object, not a ${typeof given}`);
}
