import type { Governor } from '../define/entries.js';
import { findResource } from '../define/read-resources.js';
import type { Governing } from './changing.js';

/**
 * The definition that decides who may hear of a URI, as far as that is known without a request. Among mounts, one with
 * scopes is preferred, then one that shows the URI, then one that hides it.
 */
export function governorOf(governing: Governing, uri: string): Governor | undefined {
  if (typeof governing !== 'object') return governing?.(uri);
  try {
    const own = findResource(governing.registry, uri, governing.runtime.limits)?.resource;
    if (own) return own.authorize ? { ...own, isConditional: true } : own;
    const mounted = governing.mounted.flatMap((each) => governorOf(each, uri) ?? []);
    // Hiding a URI is not undone by a provider that merely might have it.
    const known = mounted.filter((each) => !each.isUnknown);
    const first =
      known.find(({ scopes }) => scopes) ?? known.find(({ isHidden }) => !isHidden) ?? known[0] ?? mounted[0];
    return mounted.some((each) => each.isConditional) ? { ...first, isConditional: true } : first;
  } catch {
    // The lookup throws on a URI that is too long or malformed, and no definition governs such a URI.
    return undefined;
  }
}
