import * as oauth from 'oauth4webapi';
import { mayPass } from '../client/errors.js';
import { quote } from '../protocol/json.js';
import { unauthorized } from './errors.js';
import { type GrantContext, listIn, type OAuthClient, scopeOf } from './grant.js';
import { answerOf, isLoopback, through } from './network.js';
import { Slot, type TokenStore } from './store.js';
import { methodFor } from './token-endpoint.js';

/** The ways to be known to an authorization server, in the order in which they are tried. */
export interface RegistrationOptions {
  /** A client that was registered beforehand. */
  readonly client?: OAuthClient | undefined;
  /** The `https:` URL of the client's metadata document, for servers that take one as an id. */
  readonly metadataUrl?: string | undefined;
  /** Shown to the user when the client registers itself. */
  readonly clientName?: string | undefined;
  /** More fields for that registration (RFC 7591), such as `logo_uri`. */
  readonly registration?: Readonly<Record<string, unknown>> | undefined;
}

interface Registration {
  readonly client: OAuthClient;
  readonly redirectUri: string;
  /** In seconds since 1970; 0 for never. */
  readonly expiresAt: number;
  /** The scopes that it was registered for, unless the `registration` option or the issuer had its way. */
  readonly scopes?: readonly string[] | undefined;
  /** When it is given up, unless a sign-in comes back first. */
  readonly givenUpAt?: number | undefined;
}

/** A sign-in that needs a client. */
interface Need {
  readonly redirectUri: string;
  readonly scopes: readonly string[];
  /**
   * How long earlier sign-ins may have gone unanswered. An issuer that has forgotten a client tells only the user, so
   * that silence is the only sign of it.
   */
  readonly patienceMs: number;
}

/** The patience with a web app's new client, whose user may only be staying away. */
const untriedMs = 86_400_000;

function slotOf(store: TokenStore, issuer: string): Slot<Registration> {
  return new Slot(store, 'client', issuer);
}

export async function clientFor(context: GrantContext, need: Need, options: RegistrationOptions): Promise<OAuthClient> {
  const { metadata, store } = context;
  if (options.client) return options.client;
  if (options.metadataUrl && metadata.client_id_metadata_document_supported === true)
    return { id: options.metadataUrl };
  if (!metadata.registration_endpoint) {
    const lacks = `${options.metadataUrl ? 'takes no metadataUrl, and ' : ''}does not let clients register`;
    throw unauthorized(`${quote(metadata.issuer)} ${lacks}: register one there, and give it as client`);
  }

  const slot = slotOf(store, metadata.issuer);
  return slot.locked(async (kept) => {
    if (kept && fits(kept, need)) {
      await slot.write({ ...kept, givenUpAt: kept.givenUpAt ?? Date.now() + need.patienceMs });
      return kept.client;
    }
    // The earlier scopes stay, as another server may need them.
    const scopes = [...new Set([...(kept?.scopes ?? []), ...need.scopes])];
    const registration = await registerFor(context, { ...need, scopes }, options);
    await slot.write({ ...registration, givenUpAt: Date.now() + (need.patienceMs && untriedMs) });
    return registration.client;
  });
}

function fits({ redirectUri, expiresAt, scopes, givenUpAt }: Registration, need: Need): boolean {
  return (
    redirectUri === need.redirectUri &&
    (!expiresAt || Date.now() < expiresAt * 1000) &&
    (!scopes || need.scopes.every((scope) => scopes.includes(scope))) &&
    (!givenUpAt || Date.now() < givenUpAt)
  );
}

/** A sign-in has come back, so the issuer still knows this client. */
export function confirmClient(store: TokenStore, issuer: string, id: string): Promise<void> {
  const slot = slotOf(store, issuer);
  return slot.locked(async (kept) => {
    if (kept?.client.id === id) await slot.write({ ...kept, givenUpAt: undefined });
  });
}

/** The issuer has refused this client, so the next sign-in registers again. */
export function forgetClient(store: TokenStore, issuer: string, id: string | undefined): Promise<void> {
  const slot = slotOf(store, issuer);
  return slot.locked(async (kept) => {
    if (kept && kept.client.id === id) await slot.write(undefined);
  });
}

/**
 * Some issuers let a client ask only for the scopes that it was registered with, and others refuse to register them.
 */
async function registerFor(context: GrantContext, need: Need, options: RegistrationOptions): Promise<Registration> {
  const { redirectUri, scopes } = need;
  if (!Object.hasOwn(options.registration ?? {}, 'scope')) {
    try {
      const registration = { ...options.registration, scope: scopeOf(scopes) };
      return { ...(await register(context, redirectUri, { ...options, registration })), scopes };
    } catch (error) {
      if (scopes.length === 0 || mayPass(error)) throw error;
    }
  }
  return register(context, redirectUri, options);
}

async function register(
  { metadata, fetch }: GrantContext,
  redirectUri: string,
  options: RegistrationOptions,
): Promise<Registration> {
  const redirect = new URL(redirectUri);
  const refreshes = listIn(metadata, 'grant_types_supported')?.includes('refresh_token') ?? true;
  const fields = {
    client_name: options.clientName ?? 'MCP client',
    application_type: redirect.protocol === 'https:' && !isLoopback(redirect) ? 'web' : 'native',
    grant_types: refreshes ? ['authorization_code', 'refresh_token'] : ['authorization_code'],
    response_types: ['code'],
    // The Python SDK's issuer lists both ways to send a secret, but reads the client's id only from the body.
    token_endpoint_auth_method: methodFor(metadata, ['none', 'client_secret_post', 'client_secret_basic']),
    ...options.registration,
    redirect_uris: [redirectUri],
  };
  const response = await oauth.dynamicClientRegistrationRequest(
    metadata as oauth.AuthorizationServer,
    fields,
    through(fetch),
  );
  const answer = await answerOf(response, 'registration endpoint');
  // Many servers answer 200 or leave the expiry out. oauth4webapi refuses both, so the response is rebuilt.
  const registered = await oauth.processDynamicClientRegistrationResponse(
    Response.json(
      { client_secret_expires_at: 0, ...answer, client_secret: answer.client_secret || undefined },
      { status: 201 },
    ),
  );
  // An issuer that names no method may have ignored ours, so unless the user chose one, both are tried.
  const asked = options.registration?.token_endpoint_auth_method;
  const named = registered.token_endpoint_auth_method ?? (asked === 'none' ? undefined : asked);
  const client: OAuthClient = {
    id: registered.client_id,
    secret: named === 'none' ? undefined : (registered.client_secret as string | undefined),
    method: named === 'client_secret_basic' || named === 'client_secret_post' ? named : undefined,
  };
  return { client, redirectUri, expiresAt: Number(registered.client_secret_expires_at) };
}
