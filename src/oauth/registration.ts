import * as oauth from 'oauth4webapi';
import { quote } from '../protocol/json.js';
import { unauthorized } from './errors.js';
import { type GrantContext, listIn, type OAuthClient } from './grant.js';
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
}

function slotOf(store: TokenStore, issuer: string): Slot<Registration> {
  return new Slot(store, 'client', issuer);
}

export async function clientFor(
  context: GrantContext,
  redirectUri: string,
  options: RegistrationOptions,
): Promise<OAuthClient> {
  const { metadata, store } = context;
  if (options.client) return options.client;
  if (options.metadataUrl && metadata.client_id_metadata_document_supported === true)
    return { id: options.metadataUrl };
  if (!metadata.registration_endpoint)
    throw unauthorized(
      `${quote(metadata.issuer)} does not let clients register: register one there, and give it as client`,
    );

  const slot = slotOf(store, metadata.issuer);
  return slot.locked(async (kept) => {
    if (kept?.redirectUri === redirectUri && (!kept.expiresAt || Date.now() < kept.expiresAt * 1000))
      return kept.client;
    const registration = await register(context, redirectUri, options);
    await slot.write(registration);
    return registration.client;
  });
}

/** The server no longer knows this client, so the next sign-in registers again. */
export function forgetClient(store: TokenStore, issuer: string, id: string | undefined): Promise<void> {
  const slot = slotOf(store, issuer);
  return slot.locked(async (kept) => {
    if (kept && kept.client.id === id) await slot.write(undefined);
  });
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
    token_endpoint_auth_method: methodFor(metadata, ['none', 'client_secret_basic', 'client_secret_post']),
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
  const named = registered.token_endpoint_auth_method;
  const client: OAuthClient = {
    id: registered.client_id,
    secret: named === 'none' ? undefined : (registered.client_secret as string | undefined),
    method: named === 'client_secret_basic' || named === 'client_secret_post' ? named : undefined,
  };
  return { client, redirectUri, expiresAt: Number(registered.client_secret_expires_at) };
}
