import { valueAt } from '../protocol/json.js';
import { decoded, parseUrl } from '../protocol/support/url.js';
import type { ListName } from '../server/define/entries.js';
import { notFound } from '../server/define/read-resources.js';
import { assertMatchable, canonicalUri, plainUri } from '../server/parsing/uri-spelling.js';
import { UriLookup, UriTemplate } from '../server/parsing/uri-template.js';
import type { Route } from '../server/pipeline/pipeline.js';

export type IsHidden = (kind: ListName, key: string) => boolean;

/** Makes the test for a transform's `hide`. No other spelling of a hidden URI may get round it. */
export function hiddenBy(hide: readonly string[]): IsHidden {
  // A template may have an escape in its own text, as in `file:///C%3A/`.
  const written = hide.filter((key) => /:.*\{/.test(key)).flatMap((key) => [key, plainUri(key)]);
  const templates = Array.from(new Set([...written, ...written.map(loosened)]), (key) => new UriTemplate(key));
  const uris = new Set(hide.flatMap(spellingsOf).map(({ canonical }) => decoded(canonical)));
  const isHidden = (spelling: UriLookup): boolean =>
    uris.has(decoded(spelling.canonical)) ||
    readingsOf(spelling).some((reading) => templates.some((template) => fits(template, reading)));
  return (kind, key) => {
    if (kind !== 'resources' || hide.length === 0) return hide.includes(key);
    const spellings = spellingsOf(key);
    return spellings.length === 0 || spellings.some(isHidden);
  };
}

/**
 * A template as other SDKs read it. In Python and PHP only `/` ends a value, so `?` and `#` are escaped, here and in
 * the URI. In FastMCP, `{path*}` spans segments.
 */
function loosened(template: string): string {
  return template
    .replace(/\{(\w+)\*\}/g, '{+$1}')
    .replace(/\{[^}]*\}|[?#]/g, (found) => (found.length > 1 ? found : encodeURIComponent(found)));
}

/** What is matched against the templates. FastMCP and Go let through a query that the template does not name. */
function readingsOf(spelling: UriLookup): UriLookup[] {
  const loose = /[?#]/.test(spelling.uri) ? new Set([spelling.uri, spelling.uri.replace(/\?.*/s, '')]) : [];
  return [spelling, ...Array.from(loose, (each) => new UriLookup(each.replace(/[?#]/g, encodeURIComponent)))];
}

/** A URI with a value that the template refuses counts as hidden. To throw would fail a whole list for one item. */
function fits(template: UriTemplate, spelling: UriLookup): boolean {
  try {
    return Boolean(template.match(spelling));
  } catch {
    return true;
  }
}

/** No real host is this long, and parsing a URL takes time quadratic in its host's length. */
const longHost = /^[\0- ]*(?:https?|wss?|ftp|file):[/\\]*[^/\\?#]{2000}/i;

/**
 * What a source may take a URI for, or nothing if that costs too much to tell. Templates decode their variables. Other
 * SDKs parse it as a URL, which resolves dot segments, drops white space and a default port, and puts a host in lower
 * case. A file system skips empty segments.
 */
function spellingsOf(uri: string): UriLookup[] {
  const canonical = canonicalUri(uri);
  // With every delimiter bare, a value that holds its own separator would no longer fit its template.
  const written = [...new Set([uri, canonical.replaceAll('%2F', '/'), plainUri(canonical)])];
  if (written.some((each) => longHost.test(each.replace(/[\t\n\r]/g, '')))) return [];
  return Array.from(new Set([...written, ...written.flatMap(asUrl)]), (each) => new UriLookup(each));
}

function asUrl(uri: string): string[] {
  const href = parseUrl(uri)?.href ?? uri;
  return href.startsWith('file://') ? [href, `file://${href.slice(7).replace(/\/+/g, '/')}`] : [href];
}

/** Keeps hidden resources out of an added method that names or lists them by `uri`, as the methods of skills do. */
export function withoutHidden(route: Route, isHidden: IsHidden): Route {
  const { paged, capability } = route.row;
  // Without a capability the method is the author's own, and its `uri` need not be a resource's.
  if (!capability) return route;
  return {
    ...route,
    async handle(params, round) {
      const { uri } = params;
      if (typeof uri === 'string') {
        assertMatchable(uri, round.runtime.limits.uriLength);
        if (isHidden('resources', uri)) throw notFound(uri);
      }
      const outcome = await route.handle(params, round);
      if (paged?.key !== 'uri') return outcome;
      const items = valueAt(outcome, [paged.field]);
      if (!Array.isArray(items)) return outcome;
      return { ...outcome, [paged.field]: items.filter((item) => !isHidden('resources', item.uri)) };
    },
  };
}
