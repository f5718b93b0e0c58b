import { importPKCS8 } from 'jose';
import * as oauth from 'oauth4webapi';
import { assertToken } from '../client/connecting/credentials.js';
import { BareForbidden, BareRefusal, isRefusedAs } from './errors.js';
import {
  type Fields,
  formOf,
  type GrantContext,
  type IssuerMetadata,
  listIn,
  type OAuthClient,
  type Tokens,
} from './grant.js';
import { answerOf, through } from './network.js';

interface TokenRequest {
  readonly metadata: IssuerMetadata;
  readonly grantType: string;
  readonly fields: Fields;
  readonly client: OAuthClient | undefined;
  readonly fetch: GrantContext['fetch'];
  readonly dpop?: oauth.DPoPHandle | undefined;
  /** What the way that works is remembered with. It should outlive an `oauth`, which a web app makes for each request. */
  readonly owner: object;
}

/** How a secret is sent: as the client and the metadata say, in the body, or in the header without escapes. */
type Way = 'usual' | 'body' | 'unescaped';

/** For each owner, the unusual ways that have worked, by token endpoint and client. */
const provenWays = /* @__PURE__ */ new WeakMap<object, Map<string, Way>>();
const mostProvenWays = 10_000;

/** The fields that an error may quote. Any other is treated as a secret, since a custom grant can add its own. */
const publicFields = /^(resource|scope|audience|redirect_uri|.+_type)$/;

/**
 * If the client is refused, its secret is sent in the other ways that may be right. An issuer may count each as a failed
 * sign-in, so the one that works goes first from then on. The error decides whether a refresh token is kept, so the
 * refusal of a wrong way must not replace that of the right one.
 */
export async function requestTokens(request: TokenRequest): Promise<Tokens> {
  const proven = provenWays.get(request.owner) ?? new Map<string, Way>();
  provenWays.set(request.owner, proven);
  const key = `${request.metadata.token_endpoint} ${request.client?.id}`;
  const ways = waysFor(request);
  const first = ways.find((way) => way === proven.get(key)) ?? 'usual';
  let error: unknown;
  for (const way of new Set([first, ...ways])) {
    try {
      const tokens = await postForTokens(request, way);
      if (way !== 'usual') proven.set(key, way);
      if (proven.size > mostProvenWays) proven.delete(proven.keys().next().value as string);
      return tokens;
    } catch (refusal) {
      const mayBeWrongWay =
        refusesClient(refusal) || refusal instanceof BareRefusal || isRefusedAs(refusal, 'invalid_request');
      if (mayBeWrongWay && way === proven.get(key)) proven.delete(key);
      if (!(way === first ? refusesClient(refusal) : mayBeWrongWay)) throw refusal;
      // A client that is unknown in the header, but not in the body, was registered for the body.
      const isForBody =
        way === 'body' && isRefusedAs(error, 'invalid_client') && !isRefusedAs(refusal, 'invalid_client');
      if (way === first || isForBody) error = refusal;
    }
  }
  throw error;
}

function refusesClient(error: unknown): boolean {
  return (
    error instanceof BareForbidden || isRefusedAs(error, 'invalid_client') || isRefusedAs(error, 'unauthorized_client')
  );
}

/** Metadata does not say how one client was registered, nor whether the issuer decodes the header as RFC 6749 asks. */
function waysFor({ client, metadata }: TokenRequest): Way[] {
  if (!client?.secret || client.privateKey || methodOf(client, metadata) !== 'client_secret_basic') return ['usual'];
  const listed = listIn(metadata, 'token_endpoint_auth_methods_supported');
  const mayTakeBody = !client.method && (listed?.includes('client_secret_post') ?? true);
  const written = client.id + client.secret;
  const differsUnescaped = /^[ -~]+$/.test(written) && encodeURIComponent(written) !== written;
  return ['usual', ...(mayTakeBody ? ['body' as const] : []), ...(differsUnescaped ? ['unescaped' as const] : [])];
}

async function postForTokens(request: TokenRequest, way: Way): Promise<Tokens> {
  const { grantType, fields, fetch, dpop } = request;
  const client: OAuthClient | undefined =
    request.client && way === 'body' ? { ...request.client, method: 'client_secret_post' } : request.client;
  const metadata = request.metadata as oauth.AuthorizationServer;
  // The library wants an id even where none is sent.
  const named = { client_id: client?.id ?? 'anonymous' };
  const addCredentials = await authenticationOf(client, request.metadata, way);
  const options = { ...through(fetch), ...(dpop && { DPoP: dpop }) };
  const secrets = Object.entries(fields).map(([name, value]) => (publicFields.test(name) ? undefined : value));
  const authenticate: oauth.ClientAuth = async (issuer, own, body, headers) => {
    await addCredentials(issuer, own, body, headers);
    secrets.push(headers.get('authorization')?.split(' ')[1], body.get('client_assertion') ?? undefined);
  };
  const post = async (): Promise<Record<string, unknown>> =>
    answerOf(
      await oauth.genericTokenEndpointRequest(metadata, named, authenticate, grantType, formOf(fields), options),
      'token endpoint',
      // A refusal may quote the body as it was sent.
      [...secrets, client?.secret].flatMap((secret) => [secret, `${formOf({ _: secret })}`.slice(2)]),
    );
  const answer = await post().catch((error) => {
    if (dpop && isRefusedAs(error, 'use_dpop_nonce')) return post();
    throw error;
  });
  // The library would refuse the response over a missing `token_type`, or over the ID token, which is not used here.
  const response = Response.json({
    token_type: 'Bearer',
    ...answer,
    id_token: undefined,
    refresh_token: answer.refresh_token || undefined,
  });
  const tokens = await oauth.processGenericTokenEndpointResponse(metadata, named, response, {
    recognizedTokenTypes: fields.requested_token_type ? { n_a() {} } : {},
  });
  return {
    accessToken: assertToken(tokens.access_token),
    isBound: tokens.token_type === 'dpop',
    expiresInSeconds: tokens.expires_in,
    refreshToken: tokens.refresh_token,
    client,
  };
}

async function authenticationOf(
  client: OAuthClient | undefined,
  metadata: IssuerMetadata,
  way: Way,
): Promise<oauth.ClientAuth> {
  if (!client) return () => {};
  const { id, secret, privateKey, keyId, assertionAudience } = client;
  if (privateKey) {
    const key = 'pem' in privateKey ? await importPKCS8(privateKey.pem.trim(), privateKey.algorithm) : privateKey;
    const adjust = (_header: unknown, claims: Record<string, unknown>): void => {
      // It is valid a minute early, for a fast clock. Its `iat` stays, as some issuers refuse one that is a minute old.
      Object.assign(claims, { nbf: Number(claims.nbf) - 60, aud: assertionAudience ?? claims.aud });
    };
    return oauth.PrivateKeyJwt({ key, ...(keyId && { kid: keyId }) }, { [oauth.modifyAssertion]: adjust });
  }
  if (!secret) return oauth.None();
  const method = methodOf(client, metadata);
  if (method === 'none') return oauth.None();
  if (method === 'client_secret_post') return oauth.ClientSecretPost(secret);
  const encode = way === 'unescaped' ? String : encodeURIComponent;
  // The library's version also escapes `-`, `_` and `.`, which servers that skip the decoding then refuse.
  const basic = `Basic ${btoa(`${encode(id)}:${encode(secret)}`)}`;
  return (_metadata, _client, _body, headers) => headers.set('authorization', basic);
}

function methodOf(client: OAuthClient, metadata: IssuerMetadata): string {
  return client.method ?? methodFor(metadata, ['client_secret_basic', 'client_secret_post', 'none']);
}

/** The first of `methods` that the token endpoint lists, or `methods[0]` if it lists none of them. */
export function methodFor(metadata: IssuerMetadata, methods: readonly [string, ...string[]]): string {
  const supported = listIn(metadata, 'token_endpoint_auth_methods_supported');
  return methods.find((method) => supported?.includes(method)) ?? methods[0];
}
