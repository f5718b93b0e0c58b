import * as oauth from 'oauth4webapi';
import { quote } from '../../protocol/json.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { parseUrl } from '../../protocol/support/url.js';
import { isRefusedAs, OAuthError, SignInRequired, unauthorized } from '../errors.js';
import {
  clientNames,
  type Fields,
  formOf,
  type Grant,
  type GrantContext,
  listIn,
  type OAuthClient,
  scopeOf,
  type Target,
  type Tokens,
} from '../grant.js';
import { isLoopback } from '../network.js';
import { clientFor, confirmClient, forgetClient, type RegistrationOptions } from '../registration.js';
import { Slot, type TokenStore } from '../store.js';

/**
 * Takes the user through a sign-in while the call waits. It calls `begin` with the URI that it listens on, shows the
 * page that it gets, and gives the URL that the browser came back to.
 */
export type SignIn = (
  begin: (redirectUri: string) => Promise<URL>,
  context: { readonly signal: AbortSignal },
) => Promise<string | URL>;

/** The options of `authorizationCode`: `signIn` waits for the user, while `redirectUri` is for a web application. */
export type AuthorizationCodeOptions = RegistrationOptions & {
  /** More parameters for the sign-in page, such as `login_hint`. */
  readonly params?: Fields | undefined;
} & (
    | { readonly signIn: SignIn; readonly redirectUri?: never }
    | {
        /** For a web app: calls fail with `SignInRequired`, and the request to this URI goes to `finish`. */
        readonly redirectUri: string;
        readonly signIn?: never;
      }
  );

/** A sign-in that has begun. */
interface Attempt {
  readonly target: Target;
  /** If the client came from the `client` option, this holds only its id, so that its secret is never stored. */
  readonly client: OAuthClient;
  readonly redirectUri: string;
  readonly state: string;
  readonly verifier: string;
  readonly expiresAt: number;
}

const attemptMs = 600_000;
const mostAttempts = 8;

/** A user signs in with a browser. */
export function authorizationCode(options: AuthorizationCodeOptions): Grant {
  checkSpelling('authorizationCode', options, 'client metadataUrl clientName registration signIn redirectUri params');
  checkSpelling('client', options.client, clientNames);
  const { client, metadataUrl, signIn, redirectUri } = options;
  if (!signIn === !redirectUri) throw new TypeError('authorizationCode takes either signIn or redirectUri');
  if (redirectUri) assertRedirectUri(redirectUri);
  if (metadataUrl !== undefined && !/^https:\/\/[^/]+\/[^#]+$/.test(metadataUrl))
    throw new TypeError('metadataUrl must be an https: URL with a path');
  const grant = { name: `user:${client?.id ?? ''}`, client, isPortable: !client, isInteractive: true };
  if (signIn) return { ...grant, obtain: (context) => signInNow(context, signIn, options) };

  const begin = async (context: GrantContext): Promise<URL> => {
    const { attempt, url } = await start(context, redirectUri, options);
    const slot = attemptsIn(context.store, grant.name);
    await slot.locked((kept) => slot.write([...live(kept), attempt].slice(-mostAttempts)));
    return url;
  };
  return { ...grant, begin, obtain: async (context) => Promise.reject(new SignInRequired(await begin(context))) };
}

function assertRedirectUri(text: string): void {
  const url = parseUrl(text);
  if (!url || url.hash || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url))))
    throw new TypeError(`The redirect URI ${quote(text)} must be https:, or http: on loopback, with no fragment`);
}

async function signInNow(context: GrantContext, signIn: SignIn, options: AuthorizationCodeOptions): Promise<Tokens> {
  let attempt: Attempt | undefined;
  const begin = async (redirectUri: string): Promise<URL> => {
    assertRedirectUri(redirectUri);
    const started = await start(context, redirectUri, options);
    attempt = started.attempt;
    return started.url;
  };
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(unauthorized(`Nobody signed in within ${attemptMs} ms`)), attemptMs);
  const signal = AbortSignal.any([context.signal, deadline.signal]);
  const callback = await new Promise<string | URL>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    signIn(begin, { signal }).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
  if (!attempt) throw new TypeError('signIn returned without calling begin');
  return redeem(context, attempt, callback, options.client);
}

async function start(
  context: GrantContext,
  redirectUri: string,
  options: AuthorizationCodeOptions,
): Promise<{ attempt: Attempt; url: URL }> {
  const { server, resource, metadata, scopes, isStepUp } = context;
  if (!listIn(metadata, 'code_challenge_methods_supported')?.includes('S256'))
    throw unauthorized(
      `${quote(metadata.issuer)} does not say that it supports PKCE with S256. If it does, give its metadata as \`issuer\`, with that added`,
    );
  const url = context.checkUrl(metadata.authorization_endpoint);
  const isOffline = asksOffline(context);
  const asked = isOffline ? [...new Set([...scopes, 'offline_access'])] : scopes;
  // A web app begins a sign-in for every call that fails, so several are often open at once.
  const patienceMs = options.signIn ? 0 : attemptMs;
  const client = await clientFor(context, { redirectUri, scopes: asked, patienceMs }, options);
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  // A strict OpenID Connect issuer ignores `offline_access` without a consent page. But that page locks out users who
  // may not consent to a client that an administrator approved, so a preregistered client asks for it only once the
  // issuer has proved strict.
  const needsConsent = isOffline && (!options.client || (await strictnessOf(context).read()));
  const query = formOf({
    prompt: needsConsent ? 'consent' : undefined,
    ...options.params,
    response_type: 'code',
    client_id: client.id,
    redirect_uri: redirectUri,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    state,
    resource,
    scope: scopeOf(asked),
  });
  for (const [name, value] of query) url.searchParams.set(name, value);
  const attempt: Attempt = {
    target: { server, resource, metadata, scopes, isStepUp },
    client: options.client ? { id: client.id } : client,
    redirectUri,
    state,
    verifier,
    expiresAt: Date.now() + attemptMs,
  };
  return { attempt, url };
}

/** `offline_access` is asked for only beside other scopes. Alone, it would replace the server's default scopes. */
function asksOffline({ scopes, metadata }: Target): boolean {
  return scopes.length > 0 && !!listIn(metadata, 'scopes_supported')?.includes('offline_access');
}

/**
 * Records that an issuer needs `prompt=consent`. It is set when the issuer answers `offline_access` with no refresh
 * token, and cleared when a sign-in there is refused.
 */
function strictnessOf({ store, metadata }: GrantContext): Slot<true> {
  return new Slot(store, 'needs-consent', metadata.issuer);
}

function attemptsIn(store: TokenStore, grantName: string): Slot<Attempt[]> {
  return new Slot(store, 'sign-ins', grantName);
}

function live(attempts: readonly Attempt[] = []): Attempt[] {
  return attempts.filter(({ expiresAt }) => Date.now() < expiresAt);
}

/** Also accepts a bare path and query, such as Node's `request.url`. */
function queryOf(callback: string | URL): URLSearchParams {
  return new URL(callback, 'http://localhost').searchParams;
}

/** Finds the sign-in that `callback` answers and removes it from the store, so that it cannot be finished twice. */
export function takeAttempt(store: TokenStore, grantName: string, callback: string | URL): Promise<Attempt> {
  const slot = attemptsIn(store, grantName);
  return slot.locked(async (kept) => {
    const state = queryOf(callback).get('state');
    const attempt = live(kept).find((each) => each.state === state);
    if (!attempt)
      throw unauthorized("This sign-in is unknown: it has expired, was finished, or is another user's or client's");
    const rest = live(kept).filter((each) => each !== attempt);
    await slot.write(rest.length > 0 ? rest : undefined);
    return attempt;
  });
}

/** Checks the browser's answer, `iss` and `state` first, and trades its code for tokens. */
export async function redeem(
  context: GrantContext,
  attempt: Attempt,
  callback: string | URL,
  own: OAuthClient | undefined,
): Promise<Tokens> {
  const { metadata } = attempt.target;
  const client = own ?? attempt.client;
  const query = queryOf(callback);
  if (!own) await confirmClient(context.store, metadata.issuer, client.id);
  try {
    const iss = query.get('iss') ?? metadata.issuer;
    if (iss !== metadata.issuer)
      throw unauthorized(`The sign-in came back with the "iss" ${quote(iss)}, and not ${quote(metadata.issuer)}`);
    const answer = oauth.validateAuthResponse(
      metadata as oauth.AuthorizationServer,
      { client_id: client.id },
      query,
      attempt.state,
    );
    const code = answer.get('code');
    if (!code) throw unauthorized('The sign-in came back with no code');
    const fields = { code, redirect_uri: attempt.redirectUri, code_verifier: attempt.verifier };
    const tokens = await context.requestTokens('authorization_code', fields, client);
    if (own && asksOffline(context) && !tokens.refreshToken) await strictnessOf(context).write(true);
    return tokens;
  } catch (error) {
    if (error instanceof oauth.AuthorizationResponseError) {
      if (own) await strictnessOf(context).write(undefined);
      // The client may have been registered without the scope.
      else if (error.error === 'invalid_scope') await forgetClient(context.store, metadata.issuer, client.id);
      throw new OAuthError('The sign-in failed', error.error, error.error_description);
    }
    if (isRefusedAs(error, 'invalid_client')) await forgetClient(context.store, metadata.issuer, client.id);
    throw error;
  }
}
