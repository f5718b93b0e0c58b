import { isContainer } from '../../json-schema/json.js';

/** Each list of names that has been used, as a set. */
const sets = new Map<string, ReadonlySet<string>>();

/**
 * Throws if `given` has a key that is nearly one of `names`, as a misspelt option would be silently ignored.
 * Other unknown keys pass, and so does a near miss that stands beside the name itself.
 * @param names Separated by spaces.
 */
export function checkSpelling(owner: string, given: unknown, names: string): void {
  if (!isContainer(given)) return;
  let known = sets.get(names);
  if (!known) {
    known = new Set(names.split(' '));
    sets.set(names, known);
  }
  for (const key of Object.keys(given)) {
    if (known.has(key) || given[key] === undefined || /^x-|[./:$]/i.test(key)) continue;
    const meant = [...known].find((name) => given[name] === undefined && isNearMiss(key, name));
    if (meant) throw new TypeError(`${owner && `${owner}: `}there is no option "${key}". Did you mean "${meant}"?`);
  }
}

/** A key as a reader that ignores case sees it. By way of upper case, since Go also reads `ſ` as `s`. */
export function caseless(key: string): string {
  return key.toUpperCase().toLowerCase();
}

/** A word without its case, separators, plural, unit of milliseconds or final `Hint`. */
function stemOf(word: string): string {
  return word
    .replace(/(Ms|_ms|_?Hint|s)$/i, '')
    .replace(/[-_]/g, '')
    .toLowerCase();
}

/** Whether `key` is within one typo of `name`. Short names allow fewer kinds of typo: `post` is not `host`. */
export function isNearMiss(key: string, name: string): boolean {
  const pairs = [
    [stemOf(key), stemOf(name)],
    [key.toLowerCase(), name.toLowerCase()],
  ] as const;
  return pairs.some(([typed, meant]) => {
    if (typed === meant) return true;
    let at = 0;
    while (typed[at] === meant[at]) at++;
    const agree = (typedFrom: number, meantFrom: number): boolean =>
      typed.slice(at + typedFrom) === meant.slice(at + meantFrom);
    if (typed[at] === meant[at + 1] && typed[at + 1] === meant[at] && agree(2, 2)) return true;
    return (meant.length >= 5 && (agree(1, 0) || agree(0, 1))) || (meant.length >= 6 && agree(1, 1));
  });
}
