import { errorCodes } from '../../../generated/constants.js';
import type { PaginatedRequestParams, ReadResourceRequestParams, Resource } from '../../../generated/types.js';
import { McpError } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { brand } from '../../protocol/support/brand.js';
import { isBytes } from '../../protocol/support/bytes.js';
import { resourceContents } from '../api/content.js';
import { InputRequired } from '../api/input-required.js';
import type { Limits } from '../api/limits.js';
import { assertMatchable, canonicalUri, plainUri } from '../parsing/uri-spelling.js';
import { UriLookup, type Variables } from '../parsing/uri-template.js';
import { askOutcomeOf, type Outcome } from '../pipeline/outcome.js';
import { contextOf } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';
import { mayUse, requireScopes } from '../pipeline/scopes.js';
import type { Listed, Readable, ResourceEntry, TemplateEntry } from './entries.js';
import { hidesFrom, listResult, shownTo } from './paging.js';
import type { Registry } from './registry.js';

/** Some revisions have a code of their own for this. */
export class ResourceNotFound extends McpError {
  static {
    brand(ResourceNotFound, 'ResourceNotFound', 'McpError');
  }
}

export function notFound(uri: string): ResourceNotFound {
  return new ResourceNotFound(errorCodes.InvalidParams, `Resource not found: ${quote(uri)}`, { uri });
}

export async function listResources(
  registry: Registry,
  { cursor }: PaginatedRequestParams,
  round: Round,
): Promise<Outcome> {
  const { resources, templates } = registry;
  const listers = templates.all().filter((template) => template.list);
  const guarded = resources.all().filter((resource) => resource.authorize);
  if (listers.length === 0 && guarded.length === 0) return resources.page(cursor, round);
  const authorizes = templates.all().some((template) => template.authorize);
  const hasScopesOf = (entry: Readable): boolean => mayUse(entry, round.facts(), round.runtime);
  const mayRead = (entry: Readable, variables: Variables = {}): unknown =>
    hasScopesOf(entry) && (entry.authorize?.(variables, round) ?? true);

  /** The resources that a template adds to the list. The definition that a read would meet decides which are shown. */
  async function listedBy({ list, authorize, mimeType }: TemplateEntry): Promise<Resource[]> {
    const listed = list ? await list(contextOf(round)) : [];
    function isShown({ uri }: { uri: string }): unknown {
      try {
        const found = findResource(registry, uri, round.runtime.limits);
        return found ? mayRead(found.resource, found.variables) : !authorize;
      } catch {
        // Nobody can read a malformed URI, and the error would quote it.
        return false;
      }
    }
    const verdicts = authorizes && (await Promise.all(listed.map(isShown)));
    const shown = verdicts ? listed.filter((_, index) => verdicts[index]) : listed;
    return shown.map((resource) => ({ name: resource.uri, ...(mimeType && { mimeType }), ...resource }));
  }

  // The URIs that a template lists are data, so they need its scopes even where forbidden definitions are shown.
  const listings = listers.filter(hasScopesOf).map(listedBy);
  const byUri = new Map<string, Listed>(resources.all().map((resource) => [resource.key, resource]));
  for (const description of (await Promise.all(listings)).flat()) {
    if (!byUri.has(description.uri)) byUri.set(description.uri, { key: description.uri, description });
  }
  const verdicts = await Promise.all(guarded.map((each) => mayRead(each)));
  for (const [at, { key }] of guarded.entries()) if (!verdicts[at]) byUri.delete(key);
  const isPersonal = hidesFrom(round) || guarded.length > 0 || authorizes || listers.some(({ scopes }) => scopes);
  return listResult(resources.row, shownTo(round, [...byUri.values()]), registry, cursor, round, isPersonal);
}

export async function readResource(
  registry: Registry,
  { uri }: ReadResourceRequestParams,
  round: Round,
): Promise<Outcome> {
  const found = findResource(registry, uri, round.runtime.limits);
  if (!found) throw notFound(uri);
  const { scopes, authorize, respond, singleUse, mimeType, hints } = found.resource;
  requireScopes(round, found.resource);
  if (authorize && !(await authorize(found.variables, round))) throw notFound(uri);
  const returned = await respond(found.variables, round);
  if (returned === undefined) throw notFound(uri);
  if (returned instanceof InputRequired) return askOutcomeOf(returned, singleUse);

  const isBody = typeof returned === 'string' || isBytes(returned);
  const contents = isBody ? [resourceContents(uri, returned, mimeType)] : returned;
  const written = Array.isArray(contents) ? { contents } : Object(contents);
  const { ttlMs = hints.ttlMs, cacheScope = hints.cacheScope, ...result } = written;
  return { ...result, resultType: 'complete', ttlMs, cacheScope: scopes || authorize ? 'private' : cacheScope };
}

/** An exact URI wins, in any spelling; then the first template that matches. */
export function findResource(
  registry: Registry,
  uri: string,
  limits: Limits,
): { resource: Readable; variables: Variables } | undefined {
  const { resources, templates } = registry;
  const exact = resources.get(uri);
  if (exact) return { resource: exact, variables: {} };
  assertMatchable(uri, limits.uriLength);
  const lookup = new UriLookup(uri);
  const { canonical } = lookup;
  const respelt = resources.derived(byCanonicalUri).get(canonical);
  if (respelt) return { resource: respelt, variables: {} };
  // A handler cannot tell `a%40b` from `a@b`, so neither spelling may get round the other's guard.
  const plain = plainUri(canonical);
  const twin = resources.derived(guardedByPlainUri).get(plain);
  for (const resource of templates.all()) {
    const variables = resource.template.match(lookup);
    if (!variables) continue;
    // Only a catch-all yields to a template for any delimiter. In a simple `{email}`, `%40` is meant as data.
    for (const each of [twin?.key, canonical.replaceAll('%2F', '/'), /{[+#]|\*}/.test(resource.key) && plain]) {
      const fits = each && each !== canonical && resource.template.match(new UriLookup(each));
      const other = fits && findResource(registry, each, limits);
      if (other && other.resource !== resource && isGuarded(other.resource)) return other;
    }
    return { resource, variables };
  }
  return twin && { resource: twin, variables: {} };
}

function isGuarded({ scopes, authorize, tags }: Readable): unknown {
  return scopes || authorize || tags;
}

/** Of several spellings of one URI, the first that was defined counts. */
function byCanonicalUri(resources: readonly ResourceEntry[]): Map<string, ResourceEntry> {
  return new Map(resources.toReversed().map((entry) => [canonicalUri(entry.key), entry]));
}

function guardedByPlainUri(resources: readonly ResourceEntry[]): Map<string, ResourceEntry> {
  return new Map(resources.filter(isGuarded).map((entry) => [plainUri(canonicalUri(entry.key)), entry]));
}
