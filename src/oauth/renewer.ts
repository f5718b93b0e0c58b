import type { UnsignedRequest } from '../client/authorizer.js';
import { isRefusedAs, OAuthError } from './errors.js';
import { Flights } from './flights.js';
import type { Grant, Target } from './grant.js';
import type { Held, Keeper } from './keeper.js';
import type { Challenge } from './resource-request.js';

/** After a sign-in has got a 500, a refresh's 500 is taken for an outage for this long. */
const outageMs = 300_000;

/** What a server has refused, and what it asked for instead. */
interface Refused {
  readonly stale: Held | undefined;
  readonly challenge: Challenge;
  readonly refreshFirst: boolean;
}

interface Renewal {
  readonly held: Held;
  /** Whether the tokens come from a new grant. If the server refuses those, another grant would do no better. */
  readonly isGranted: boolean;
}

/** Replaces a server's tokens, by a refresh or a new grant. Requests that need the same one share it. */
export class Renewer {
  readonly #grant: Grant;
  readonly #keeper: Keeper;
  readonly #refreshes = new Flights<Held | undefined>();
  readonly #renewals = new Flights<Renewal>();
  #downUntil = 0;

  constructor(grant: Grant, keeper: Keeper) {
    this.#grant = grant;
    this.#keeper = keeper;
  }

  /** Gives `held` itself if the refresh fails, and `undefined` if a new grant is needed. */
  refresh({ server, signal }: UnsignedRequest, held: Held): Promise<Held | undefined> {
    return this.#refreshes.join(server, signal, () => this.#keeper.refresh(held, held.target).catch(() => held));
  }

  renew({ server, signal }: UnsignedRequest, refused: Refused): Promise<Renewal> {
    const { error, scopes } = refused.challenge;
    const stepUp = error === 'insufficient_scope' ? scopes.join(' ') : '';
    return this.#renewals.join(server, signal, (shared) => this.#renew(server, refused, shared), stepUp);
  }

  async #renew(server: string, { stale, challenge, refreshFirst }: Refused, signal: AbortSignal): Promise<Renewal> {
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
