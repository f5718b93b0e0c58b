import type { Authorizer, UnsignedRequest } from '../client/authorizer.js';
import { without } from '../client/connecting/credentials.js';
import { redeem, takeAttempt } from './authorization-code.js';
import { isRefusedAs, OAuthError, rethrow } from './errors.js';
import { Flights } from './flights.js';
import type { Grant, Target } from './grant.js';
import { type Held, Keeper } from './keeper.js';
import { assertOptions, type OAuthOptions } from './options.js';
import { authorizationOf, type Challenge, challengeOf, sendWithProof } from './resource-request.js';

/** One user's, or one program's, access to any number of servers. Give it to `connect` as `auth`. */
export interface OAuth extends Authorizer {
  /** Gives the page where the user signs in, without waiting for a call to fail. It needs a `redirectUri`. */
  begin(server: string | URL): Promise<string>;
  /** Takes the URL that the browser came back to, stores the tokens, and says which server they are for. */
  finish(callback: string | URL): Promise<{ readonly server: string }>;
  /** Forgets the tokens for a server. It does not revoke them. */
  signOut(server: string | URL): Promise<void>;
}

/**
 * Gets, keeps and refreshes a grant's tokens, as the `auth` option of `connect`.
 *
 * @example
 * const auth = oauth({ grant: clientCredentials({ id, secret }), issuer: 'https://login.example.com' });
 * const client = await connect('https://mcp.example.com/mcp', { auth });
 */
export function oauth(options: OAuthOptions): OAuth {
  assertOptions(options);
  return new OAuthAuthorizer(options);
}

/** For one request: how often it is sent, and how many grants are made on its behalf. */
const mostSends = 10;
const mostGrants = 3;
/** After a sign-in has got a 500, a refresh's 500 is taken for an outage for this long. */
const outageMs = 300_000;

interface Renewal {
  readonly held: Held;
  /** Whether the tokens come from a new grant. If the server refuses those, another grant would do no better. */
  readonly isGranted: boolean;
}

class OAuthAuthorizer implements OAuth {
  readonly extension: string | undefined;
  readonly #grant: Grant;
  readonly #scopes: readonly string[];
  readonly #keeper: Keeper;
  readonly #refreshes = new Flights<Held | undefined>();
  readonly #renewals = new Flights<Renewal>();
  #downUntil = 0;

  constructor(options: OAuthOptions) {
    this.extension = options.grant.extension;
    this.#grant = options.grant;
    this.#scopes = options.scopes ?? [];
    this.#keeper = new Keeper(options);
  }

  async peek(server: string): Promise<string | undefined> {
    const held = await this.#keeper.held(server).catch(rethrow);
    return held && authorizationOf(held);
  }

  async authorize(request: UnsignedRequest): Promise<Response> {
    if (request.isCancellation && this.#grant.isInteractive) return this.#sendWithoutSignIn(request);
    let held = await this.#current(request).catch(rethrow);
    let grants = 0;
    let mayRefresh = true;
    for (let sends = 1; ; sends++) {
      const response = await this.#send(request, held);
      const { status } = response;
      if (status !== 401 && status !== 403) return response;
      const challenge = await challengeOf(response, held?.isBound);
      const wantsNonce = held?.isBound && challenge.error === 'use_dpop_nonce';
      const wantsScope = challenge.error === 'insufficient_scope';
      if (!wantsNonce && (!request.mayRenew || (status === 403 && !wantsScope))) return response;
      response.body?.cancel().catch(() => {});

      const wanted = [...this.#scopes, ...challenge.scopes];
      const isHopeless = wantsScope ? covers(held, wanted) || grants >= mostGrants : !wantsNonce && grants > 0;
      if (isHopeless || sends >= mostSends) {
        const what = wantsScope ? 'The server wants more than was granted' : 'The server refused a new token';
        const words = challenge.description && without([held?.accessToken], challenge.description);
        throw new OAuthError(what, challenge.error ?? 'invalid_token', words, status);
      }
      if (wantsNonce) continue;

      const stale = held;
      const refreshFirst = mayRefresh && !wantsScope;
      const renewal = await paused(request, () =>
        this.#renewals.join(
          request.server,
          request.signal,
          (signal) => this.#renew(request.server, stale, challenge, refreshFirst, signal),
          wantsScope ? challenge.scopes.join(' ') : '',
        ),
      ).catch(rethrow);
      held = renewal.held;
      mayRefresh &&= wantsScope;
      // A grant that another request began may have been for other scopes.
      if (renewal.isGranted && covers(held, challenge.scopes)) grants++;
    }
  }

  async begin(server: string | URL): Promise<string> {
    if (!this.#grant.begin) throw new TypeError('begin needs authorizationCode with a redirectUri');
    const { href } = new URL(server);
    const { signal } = new AbortController();
    try {
      const [challenge, held] = [{ scopes: [] }, await this.#keeper.held(href)];
      const target = this.#keeper.target(await this.#keeper.discover(href, challenge, signal), challenge, held);
      return (await this.#grant.begin(this.#keeper.context(target, signal))).href;
    } catch (error) {
      return rethrow(error);
    }
  }

  async finish(callback: string | URL): Promise<{ readonly server: string }> {
    try {
      const attempt = await takeAttempt(this.#keeper.store, this.#grant.name, callback);
      await this.#keeper.assertIssuer(attempt.target);
      const context = this.#keeper.context(attempt.target, new AbortController().signal);
      const { server } = attempt.target;
      const tokens = await redeem(context, attempt, callback, this.#grant.client).catch(async (error) => {
        if (isRefusedAs(error, 'invalid_scope') && !attempt.target.isStepUp) await this.#keeper.forgetScopes(server);
        throw error;
      });
      await this.#keeper.keep(attempt.target, tokens);
      return { server };
    } catch (error) {
      return rethrow(error);
    }
  }

  async signOut(server: string | URL): Promise<void> {
    const slot = this.#keeper.slot(new URL(server).href);
    await slot.locked(() => slot.write(undefined)).catch(rethrow);
  }

  /**
   * Gives the stored tokens, refreshed if that is due. A failed refresh is ignored: the old token may still work, and
   * if it does not, the server's 401 leads to another attempt. A slow one is waited for, since a program that ended
   * before it would lose a rotated refresh token.
   */
  async #current(request: UnsignedRequest): Promise<Held | undefined> {
    const held = await this.#keeper.held(request.server);
    if (!request.mayRenew || !held?.refreshToken || !held.refreshAt || Date.now() < held.refreshAt) return held;
    const refreshed = await paused(request, () => this.#refreshed(request, held));
    return refreshed ?? this.#keeper.held(request.server);
  }

  /** Gives `held` itself if the refresh fails, and `undefined` if a new grant is needed. */
  #refreshed({ server, signal }: UnsignedRequest, held: Held): Promise<Held | undefined> {
    return this.#refreshes.join(server, signal, () => this.#keeper.refresh(held, held.target).catch(() => held));
  }

  async #sendWithoutSignIn(request: UnsignedRequest): Promise<Response> {
    const send = (): Promise<Response> => this.authorize({ ...request, isCancellation: false, mayRenew: false });
    const held = await this.#keeper.held(request.server).catch(rethrow);
    const response = await send();
    const refreshed = response.status === 401 && held && (await this.#refreshed(request, held));
    if (!refreshed || refreshed === held) return response;
    response.body?.cancel().catch(() => {});
    return send();
  }

  async #send(request: UnsignedRequest, held: Held | undefined): Promise<Response> {
    if (held?.isBound) return sendWithProof(request, held, await this.#keeper.dpop().catch(rethrow));
    return request.send(held ? { authorization: authorizationOf(held) } : {});
  }

  async #renew(
    server: string,
    stale: Held | undefined,
    challenge: Challenge,
    refreshFirst: boolean,
    signal: AbortSignal,
  ): Promise<Renewal> {
    const held = await this.#keeper.held(server);
    if (held && held.accessToken !== stale?.accessToken) return { held, isGranted: false };
    const found = await this.#keeper.discover(server, challenge, signal);
    const target = this.#keeper.target(found, challenge, held);
    const refreshed = refreshFirst && held && (await this.#refreshUnlessDead(held, target));
    if (refreshed) return { held: refreshed, isGranted: false };
    signal.throwIfAborted();
    try {
      return await this.#obtain(target, signal);
    } catch (error) {
      // If the new scope is refused, a second page would only annoy the user.
      if (!isRefusedAs(error, 'invalid_scope') || !held || (this.#grant.isInteractive && target.isStepUp)) throw error;
      // The issuer may have withdrawn a scope of an earlier step-up, which this request does not need.
      const narrower = this.#keeper.target(found, challenge);
      if (narrower.scopes.length >= target.scopes.length) throw error;
      return this.#obtain(narrower, signal);
    }
  }

  /**
   * The official SDK's proxy answers 500 to a dead refresh token. The token is kept until a sign-in has replaced it.
   */
  async #refreshUnlessDead(held: Held, target: Target): Promise<Held | undefined> {
    try {
      return await this.#keeper.refresh(held, target);
    } catch (error) {
      if (this.#grant.isInteractive && isServerError(error) && Date.now() >= this.#downUntil) return undefined;
      throw error;
    }
  }

  async #obtain(target: Target, signal: AbortSignal): Promise<Renewal> {
    try {
      const tokens = await this.#grant.obtain(this.#keeper.context(target, signal));
      return { held: await this.#keeper.keep(target, tokens), isGranted: true };
    } catch (error) {
      if (isServerError(error)) this.#downUntil = Date.now() + outageMs;
      throw error;
    }
  }
}

function isServerError(error: unknown): boolean {
  return error instanceof OAuthError && error.status === 500;
}

/** Whether each of the scopes has been asked for already. */
function covers(held: Held | undefined, scopes: readonly string[]): boolean {
  return held !== undefined && scopes.every((scope) => held.target.scopes.includes(scope));
}

function paused<Result>(request: UnsignedRequest, work: () => Promise<Result>): Promise<Result> {
  const resume = request.pause();
  return work().finally(resume);
}
