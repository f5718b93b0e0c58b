const mostEdits = 2;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
const sorted = (letters: string): string => [...letters].sort().join();

/**
 * The nearest of the names that `key` is likely a typo of. A match refuses a call that would otherwise have run, so it
 * takes more likeness than a mere hint would: `ip` does not match `id`.
 */
export function meantBy(key: string, names: readonly string[]): string | undefined {
  const [typed, letters] = [key.toLowerCase(), lettersOf(key)];
  function isSlip({ name, edits }: { name: string; edits: number }): boolean {
    if (letters === lettersOf(name)) return true;
    const length = Math.max(key.length, name.length);
    if (length < 4 || edits > mostEdits) return false;
    return edits < mostEdits || length >= 9 || sorted(letters) === sorted(lettersOf(name));
  }
  const slips = names.map((name) => ({ name, edits: editsBetween(typed, name.toLowerCase()) })).filter(isSlip);
  return slips.sort((one, other) => one.edits - other.edits)[0]?.name;
}

/** The edit distance from `typed` to `name`, or `mostEdits + 1` if it is greater than `mostEdits`. */
function editsBetween(typed: string, name: string): number {
  function from(inTyped: number, inName: number, made: number): number {
    if (made + Math.abs(typed.length - inTyped - (name.length - inName)) > mostEdits) return mostEdits + 1;
    let [i, j] = [inTyped, inName];
    for (; i < typed.length && typed[i] === name[j]; i++) j++;
    if (i >= typed.length && j >= name.length) return made;
    return Math.min(from(i + 1, j + 1, made + 1), from(i + 1, j, made + 1), from(i, j + 1, made + 1));
  }
  return from(0, 0, 0);
}
