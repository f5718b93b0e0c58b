import { type JsonRecord, quote } from '../protocol/json.js';
import { parseUrl } from '../protocol/support/url.js';
import { metadataPlacesOf, withoutTrailingSlash } from '../protocol/wire/auth-urls.js';
import { unauthorized } from './errors.js';
import { type IssuerMetadata, listIn, type Target } from './grant.js';
import { isOutage, type Network, recordIn } from './network.js';
import type { OAuthOptions } from './options.js';

/**
 * Finds a server's authorization server. The scopes are those that the server lists.
 * @param hint The `resource_metadata` of its challenge.
 */
export async function discover(
  server: string,
  hint: string | undefined,
  { issuer: pinned, resource: dictated }: OAuthOptions,
  network: Network,
): Promise<Target> {
  const url = network.checkUrl(server);
  const wellKnown = `${url.origin}/.well-known/oauth-protected-resource`;
  const places = hint ? [network.checkUrl(hint, url.origin).href] : [wellKnown + pathOf(url), wellKnown];
  const published = await firstDocument(places, network);
  if (!published && hint) throw unauthorized(`The server's metadata is not at ${quote(hint)}, where it said`);

  const named = published ? published.resource : url.origin + pathOf(url);
  const resource = dictated && dictated === named ? dictated : checkResource(named, url);
  const issuer = typeof pinned === 'object' ? pinned.issuer : pinned;
  const chosen = published ? chooseIssuer(listIn(published, 'authorization_servers') ?? [], issuer) : issuer;
  const scopes = listIn(published ?? {}, 'scopes_supported') ?? [];
  if (typeof pinned === 'object') return { server, resource, scopes, metadata: pinned };
  const metadata = await (chosen ? metadataOf(chosen, network) : ownMetadataOf(url, network));
  network.checkUrl(metadata.token_endpoint);
  return { server, resource, scopes, metadata };
}

function pathOf({ pathname }: URL): string {
  return withoutTrailingSlash(pathname);
}

/** Checks that the metadata's `resource` is the server's URL, or a URL above it. */
function checkResource(resource: unknown, server: URL): string {
  if (typeof resource === 'string' && !resource.includes('#')) {
    const url = parseUrl(resource);
    if (url?.origin === server.origin && `${server.pathname}/`.startsWith(`${pathOf(url)}/`)) return resource;
  }
  throw unauthorized(`The server's metadata is for ${quote(String(resource))}, not ${server.origin}${server.pathname}`);
}

/** An issuer with no path matches with or without a final slash, since Google spells its own both ways. */
export function isSameIssuer(one: string, other: unknown): boolean {
  const bare = withoutTrailingSlash(one);
  return one === other || (/^https?:\/\/[^/?#]+$/i.test(bare) && (other === bare || other === `${bare}/`));
}

function chooseIssuer(listed: readonly string[], pinned: string | undefined): string {
  const issuer = listed.find((each) => isSameIssuer(each, pinned ?? each));
  if (issuer) return issuer;
  if (listed.length === 0) throw unauthorized("The server's metadata names no authorization server");
  throw unauthorized(`The server trusts ${quote(listed.join(', '))}, not ${pinned} (issuer)`);
}

async function metadataOf(issuer: string, network: Network): Promise<IssuerMetadata> {
  const metadata = await firstDocument(metadataPlacesOf(network.checkUrl(issuer)), network);
  if (!metadata) throw unauthorized(`The authorization server ${quote(issuer)} publishes no metadata`);
  return issuedBy(issuer, metadata);
}

/** Under 2025-03-26 a server is its own authorization server. If it has no metadata, default endpoints apply. */
async function ownMetadataOf({ origin }: URL, network: Network): Promise<IssuerMetadata> {
  const metadata = await firstDocument([`${origin}/.well-known/oauth-authorization-server`], network, {
    'mcp-protocol-version': '2025-03-26',
  });
  if (metadata) return issuedBy(origin, metadata);
  return {
    issuer: origin,
    authorization_endpoint: `${origin}/authorize`,
    token_endpoint: `${origin}/token`,
    registration_endpoint: `${origin}/register`,
    code_challenge_methods_supported: ['S256'],
  };
}

function issuedBy(issuer: string, metadata: JsonRecord): IssuerMetadata {
  if (isSameIssuer(issuer, metadata.issuer)) return metadata as IssuerMetadata;
  throw unauthorized(`The metadata of ${quote(issuer)} is for ${quote(String(metadata.issuer))}`);
}

/**
 * Gives the first JSON document found. A URL that fails is skipped, since in a browser a 404 can look like a network
 * error. If no URL has a document, the first failure is thrown, so that an outage is not taken for missing metadata.
 */
async function firstDocument(
  places: Iterable<string>,
  network: Network,
  headers: Record<string, string> = {},
): Promise<JsonRecord | undefined> {
  let failure: unknown;
  for (const place of new Set(places)) {
    try {
      const response = await network.fetch(place, { headers: { accept: 'application/json', ...headers } });
      const { ok, status } = response;
      if (isOutage(status)) throw unauthorized(`${quote(place)} answered with HTTP ${status}`, status);
      const document = ok ? await recordIn(response) : undefined;
      if (document) return document;
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return undefined;
}
