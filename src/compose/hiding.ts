import { valueAt } from '../protocol/json.js';
import type { ListName } from '../server/define/entries.js';
import { notFound } from '../server/define/read-resources.js';
import { assertMatchable, canonicalUri } from '../server/parsing/uri-spelling.js';
import { UriLookup, UriTemplate } from '../server/parsing/uri-template.js';
import type { Route } from '../server/pipeline/pipeline.js';

export type IsHidden = (kind: ListName, key: string) => boolean;

/** Makes the test for a transform's `hide`. Templates decode their variables, so escaping must not get round it. */
export function hiddenBy(hide: readonly string[]): IsHidden {
  const templates = hide.filter((key) => /:.*\{/.test(key)).map((key) => new UriTemplate(key));
  const uris = hide.map(canonicalUri).map(decoded);
  return (kind, key) => {
    if (kind !== 'resources' || hide.length === 0) return hide.includes(key);
    const lookup = new UriLookup(key);
    const plain = lookup.canonical.replaceAll('%2F', '/');
    const spellings = plain === lookup.canonical ? [lookup] : [lookup, new UriLookup(plain)];
    const fits = (template: UriTemplate): boolean => spellings.some((spelling) => template.match(spelling));
    return uris.includes(decoded(lookup.canonical)) || templates.some(fits);
  };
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

function decoded(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
