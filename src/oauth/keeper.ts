import { quote } from '../protocol/json.js';
import { pause } from '../protocol/support/timers.js';
import { discover, isSameIssuer } from './discovery.js';
import { dpopIn } from './dpop.js';
import { BareRefusal, isRefusedAs, OAuthError, unauthorized } from './errors.js';
import type { GrantContext, Target, Tokens } from './grant.js';
import { Network } from './network.js';
import type { OAuthOptions } from './options.js';
import { forgetClient } from './registration.js';
import type { Challenge } from './resource-request.js';
import { memoryTokenStore, Slot, type TokenStore } from './store.js';
import { requestTokens } from './token-endpoint.js';

/** Tokens as they are stored. */
export interface Held extends Tokens {
  readonly target: Target;
  readonly refreshAt: number | undefined;
}

/** A token is refreshed this long before it expires, or after nine tenths of its life if that is later. */
const marginMs = 30_000;
/** The pause before new tokens are saved a second time. Some stores allow one write a second to a key. */
const resaveMs = 1_100;

/** Gets, stores and refreshes one grant's tokens, for any number of servers. */
export class Keeper {
  readonly store: TokenStore;
  readonly dpop: ReturnType<typeof dpopIn>;
  readonly #options: OAuthOptions;
  /** The issuer that the options name. */
  readonly #pinned: string | undefined;
  /** The issuer that a grant which is not portable has been used with. */
  readonly #binding: Slot<string>;
  /** The last refresh token that was kept although the client was refused. It is not tried again with this client. */
  #unusable: string | undefined;

  constructor(options: OAuthOptions) {
    this.#options = options;
    this.#pinned = typeof options.issuer === 'object' ? options.issuer.issuer : options.issuer;
    this.store = options.store ?? memoryTokenStore();
    this.dpop = dpopIn(this.store);
    this.#binding = new Slot(this.store, 'issuer', options.grant.name);
  }

  slot(server: string): Slot<Held> {
    return new Slot(this.store, 'tokens', this.#options.grant.name, server);
  }

  /** The tokens for `server`, unless they are from another issuer than the one that is now asked for. */
  async held(server: string): Promise<Held | undefined> {
    const held = await this.slot(server).read();
    return this.#pinned && !isSameIssuer(this.#pinned, held?.target.metadata.issuer) ? undefined : held;
  }

  /** Throws unless the grant's credentials may go to the target's issuer. */
  async assertIssuer({ metadata: { issuer } }: Target): Promise<void> {
    const own = this.#pinned ?? (this.#options.grant.isPortable ? undefined : await this.#binding.read());
    if (own && !isSameIssuer(own, issuer))
      throw unauthorized(`These credentials belong to ${quote(own)}, but the server names ${quote(issuer)} (issuer)`);
  }

  /** Runs discovery again. The scopes are those that the server lists. */
  async discover(server: string, { metadataUrl }: Challenge, signal: AbortSignal): Promise<Target> {
    const network = new Network(server, this.#options, signal);
    const found = this.#withResource(await discover(server, metadataUrl, this.#options, network));
    await this.assertIssuer(found);
    return found;
  }

  /** What discovery has found, with the scopes that the server now asks for and those that were requested before. */
  target(found: Target, challenge: Challenge, held?: Held): Target {
    const { scopes } = this.#options;
    const isStepUp = challenge.error === 'insufficient_scope';
    const before = held && isSameAudience(held.target, found) ? held.target.scopes : [];
    const base = scopes ?? (challenge.scopes.length > 0 ? [] : found.scopes);
    return { ...found, isStepUp, scopes: [...new Set([...before, ...base, ...challenge.scopes])] };
  }

  context(stored: Target, signal: AbortSignal): GrantContext {
    const target = this.#withResource(stored);
    const { checkUrl, fetch } = new Network(target.server, this.#options, signal);
    return {
      ...target,
      signal,
      store: this.store,
      checkUrl,
      fetch,
      requestTokens: async (grantType, fields, client = this.#options.grant.client) =>
        requestTokens({
          metadata: target.metadata,
          grantType,
          fields: { resource: target.resource, ...fields },
          client,
          fetch,
          owner: this.#options.grant,
          dpop: this.#options.dpop ? await this.dpop() : undefined,
        }),
    };
  }

  async keep(target: Target, tokens: Tokens): Promise<Held> {
    if (!this.#options.grant.isPortable) await this.#binding.write(target.metadata.issuer);
    const slot = this.slot(target.server);
    const held = this.#toHeld(target, tokens);
    await slot.locked(() => slot.write(held));
    return held;
  }

  /** Keeps the tokens, but stops adding their scopes to later sign-ins, as the issuer may have withdrawn one. */
  forgetScopes(server: string): Promise<void> {
    const slot = this.slot(server);
    return slot.locked(async (held) => held && slot.write({ ...held, target: { ...held.target, scopes: [] } }));
  }

  /**
   * Gives newer tokens than `stale`, which another process may already have stored, or `undefined` if a new grant is
   * needed. It cannot be aborted, because the server may already have replaced the refresh token.
   */
  refresh(stale: Held, target: Target): Promise<Held | undefined> {
    const slot = this.slot(target.server);
    return slot.locked(async (held) => {
      if (!held || !isSameAudience(held.target, target)) return undefined;
      if (!isSameToken(held, stale)) return held;
      if (!held.refreshToken || held.refreshToken === this.#unusable) return undefined;
      // A store that cannot be written, as on a full disk, must fail before the refresh token is spent.
      await slot.write(held);
      try {
        const next = await this.#redeem(held, target);
        const save = (): Promise<Held | undefined> => replace(slot, held, next);
        return await save().catch(() => pause(resaveMs).then(save));
      } catch (error) {
        if (!isFinal(error)) throw error;
        return this.#retire(held, target, isRefusedAs(error, 'invalid_client'));
      }
    });
  }

  async #redeem(held: Held, target: Target): Promise<Held> {
    const context = this.context(target, new AbortController().signal);
    const tokens = await context.requestTokens('refresh_token', { refresh_token: held.refreshToken }, held.client);
    const refreshToken = tokens.refreshToken ?? held.refreshToken;
    return this.#toHeld({ ...target, scopes: held.target.scopes }, { ...tokens, refreshToken });
  }

  /** Stops using a refresh token that was refused. Gives the tokens that another process has stored since, if any. */
  async #retire(held: Held, target: Target, isClientRefused: boolean): Promise<Held | undefined> {
    const client = held.client ?? this.#options.grant.client;
    if (isClientRefused) await forgetClient(this.store, target.metadata.issuer, client?.id);
    // A configured client may only lack its secret, and with that the refresh token still works.
    if (isClientRefused && client && !held.client) {
      this.#unusable = held.refreshToken;
      return undefined;
    }
    const current = await replace(this.slot(target.server), held, { ...held, refreshToken: undefined });
    return isSameToken(current, held) ? undefined : current;
  }

  #withResource(target: Target): Target {
    const { resource = target.resource } = this.#options;
    return { ...target, resource: resource || '' };
  }

  #toHeld(target: Target, tokens: Tokens): Held {
    const { isPortable, client } = this.#options.grant;
    const lifeMs = (tokens.expiresInSeconds ?? 0) * 1000;
    return {
      ...tokens,
      client: isPortable && tokens.client?.id !== client?.id ? tokens.client : undefined,
      target,
      refreshAt: lifeMs ? Date.now() + lifeMs - Math.min(marginMs, lifeMs / 10) : undefined,
    };
  }
}

/** Gives what the slot then holds. A process that slept has lost its lock, and must not undo what others did since. */
async function replace(slot: Slot<Held>, old: Held, next: Held): Promise<Held | undefined> {
  const current = await slot.read();
  if (!isSameToken(current, old)) return current;
  await slot.write(next);
  return next;
}

/** The errors that do not mean a bad refresh token, so that it is kept. */
const passingErrors = ['server_error', 'temporarily_unavailable', 'slow_down', 'use_dpop_nonce'];

function isFinal(error: unknown): boolean {
  if (error instanceof OAuthError) return !error.status && !passingErrors.includes(error.code);
  return error instanceof BareRefusal;
}

function isSameToken(a: Held | undefined, b: Held): boolean {
  return a?.accessToken === b.accessToken && a.refreshAt === b.refreshAt;
}

function isSameAudience(a: Target, b: Target): boolean {
  return a.metadata.issuer === b.metadata.issuer && a.resource === b.resource;
}
