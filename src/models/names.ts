const longestName = 64;

/**
 * Maps each name to one of at most 64 characters, none of which matches `unsafe`. A name that is already safe is kept.
 * One that is too long or would collide gets a hash as its suffix, so the result does not depend on the list's order.
 */
export function safeNames(names: readonly string[], unsafe: RegExp): Map<string, string> {
  const cleaned = new Map(names.map((name) => [name, name.replace(unsafe, '_') || '_']));
  const claims = new Map<string, number>();
  for (const clean of cleaned.values()) claims.set(clean, (claims.get(clean) ?? 0) + 1);

  for (const [name, clean] of cleaned) {
    if (clean.length <= longestName && (clean === name || claims.get(clean) === 1)) continue;
    let hash = hashOf(name);
    const hashed = (): string => `${clean.slice(0, longestName - 8)}_${hash.toString(36)}`;
    while (claims.has(hashed())) hash = hashOf(`${hash}${name}`);
    claims.set(hashed(), 1);
    cleaned.set(name, hashed());
  }
  return cleaned;
}

/** FNV-1a, which has at most seven digits in base 36. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
