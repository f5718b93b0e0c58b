import { isRecord, type JsonRecord } from './json.js';
import { follow, fragmentOf, fromPointer } from './pointer.js';

/** A peer's schema without the definitions that nothing refers to. Some servers send all of theirs with every tool. */
export function withoutUnusedDefinitions<Schema extends JsonRecord>(root: Schema): Schema {
  const keywords = ['$defs', 'definitions'].filter((keyword) => isRecord(root[keyword]));
  if (keywords.length === 0) return root;
  const rest = Object.fromEntries(Object.entries(root).filter(([keyword]) => !keywords.includes(keyword)));
  /** A definition is kept whole, so every reference in it counts. The set grows while it is read. */
  const used = new Set<unknown>([rest]);
  for (const part of used) {
    for (const reference of referencesIn(part)) {
      // An anchor or an address may name any definition.
      if (!/^#(\/|$)/.test(reference)) return root;
      const keys = fromPointer(fragmentOf(reference)).slice(0, 2);
      if (keywords.includes(keys[0] as string)) used.add(follow(root, keys));
    }
  }
  const copy: JsonRecord = { ...root };
  for (const keyword of keywords) {
    const kept = Object.entries(root[keyword] as JsonRecord).filter(([, each]) => used.has(each));
    if (kept.length > 0) copy[keyword] = Object.fromEntries(kept);
    else delete copy[keyword];
  }
  return copy as Schema;
}

function referencesIn(part: unknown): string[] {
  const references: string[] = [];
  JSON.stringify(part, (key, value) => {
    if (/^\$(ref|dynamicRef)$/.test(key) && typeof value === 'string') references.push(value);
    return value;
  });
  return references;
}
