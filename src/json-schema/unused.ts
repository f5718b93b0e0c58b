import { isRecord, type JsonRecord } from './json.js';
import { reachableIn } from './references.js';
import type { Subschema } from './walk.js';

/** A peer's schema without the definitions that nothing refers to. Some servers send all of theirs with every tool. */
export function withoutUnusedDefinitions<Schema extends JsonRecord>(root: Schema): Schema {
  const keywords = ['$defs', 'definitions'].filter((keyword) => isRecord(root[keyword]));
  const used = keywords.length > 0 && placesUsedIn(root);
  if (!used) return root;
  const copy: JsonRecord = { ...root };
  for (const keyword of keywords) {
    const isKept = ([name, each]: [string, unknown]): boolean => !isRecord(each) || used.has(`${keyword}/${name}`);
    const kept = Object.entries(root[keyword] as JsonRecord).filter(isKept);
    if (kept.length > 0) copy[keyword] = Object.fromEntries(kept);
    else delete copy[keyword];
  }
  return copy as Schema;
}

/** The first two steps of the path to each part that can apply, or `undefined` if that cannot be told. */
function placesUsedIn(root: JsonRecord): Set<string> | undefined {
  try {
    const reached = reachableIn(root);
    if (reached.some(({ schema }) => schema.$dynamicRef)) return undefined;
    return new Set(reached.map((part) => outermost(part).path.slice(0, 2).join('/')));
  } catch {
    return undefined;
  }
}

/** The part's ancestor just inside the root. Its path is short, where that of a deep part is slow to work out. */
const outermost = (part: Subschema): Subschema => (part.parent?.parent ? outermost(part.parent) : part);
