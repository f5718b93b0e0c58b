import type { Authorizer, UnsignedRequest } from '../client/authorizer.js';
import { without } from '../client/connecting/credentials.js';
import { isRefusedAs, OAuthError, rethrow } from './errors.js';
import type { Grant } from './grant.js';
import { redeem, takeAttempt } from './grants/authorization-code.js';
import { type Held, Keeper } from './keeper.js';
import { assertOptions, type OAuthOptions } from './options.js';
import { Renewer } from './renewer.js';
import { authorizationOf, challengeOf, sendWithProof } from './resource-request.js';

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

class OAuthAuthorizer implements OAuth {
  readonly extension: string | undefined;
  readonly #grant: Grant;
  readonly #scopes: readonly string[];
  readonly #keeper: Keeper;
  readonly #renewer: Renewer;

  constructor(options: OAuthOptions) {
    this.extension = options.grant.extension;
    this.#grant = options.grant;
    this.#scopes = options.scopes ?? [];
    this.#keeper = new Keeper(options);
    this.#renewer = new Renewer(options.grant, this.#keeper);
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
        const token = held?.isBound ? 'token, perhaps since it is bound to a key (dpop)' : 'token';
        const what = wantsScope ? 'The server wants more than was granted' : `The server refused a new ${token}`;
        const words = challenge.description && without([held?.accessToken], challenge.description);
        throw new OAuthError(what, challenge.error ?? 'invalid_token', words, status);
      }
      if (wantsNonce) continue;

      const refused = { stale: held, challenge, refreshFirst: mayRefresh && !wantsScope };
      const renewal = await paused(request, () => this.#renewer.renew(request, refused)).catch(rethrow);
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
    const refreshed = await paused(request, () => this.#renewer.refresh(request, held));
    return refreshed ?? this.#keeper.held(request.server);
  }

  async #sendWithoutSignIn(request: UnsignedRequest): Promise<Response> {
    const send = (): Promise<Response> => this.authorize({ ...request, isCancellation: false, mayRenew: false });
    const held = await this.#keeper.held(request.server).catch(rethrow);
    const response = await send();
    const refreshed = response.status === 401 && held && (await this.#renewer.refresh(request, held));
    if (!refreshed || refreshed === held) return response;
    response.body?.cancel().catch(() => {});
    return send();
  }

  async #send(request: UnsignedRequest, held: Held | undefined): Promise<Response> {
    if (held?.isBound) return sendWithProof(request, held, await this.#keeper.dpop().catch(rethrow));
    return request.send(held ? { authorization: authorizationOf(held) } : {});
  }
}

/** Whether each of the scopes has been asked for already. */
function covers(held: Held | undefined, scopes: readonly string[]): boolean {
  return held !== undefined && scopes.every((scope) => held.target.scopes.includes(scope));
}

function paused<Result>(request: UnsignedRequest, work: () => Promise<Result>): Promise<Result> {
  const resume = request.pause();
  return work().finally(resume);
}
