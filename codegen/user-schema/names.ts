const longestName = 60;

/** Any text as an identifier in ASCII that starts with a capital, and so is no reserved word. */
export function pascalCase(text: string): string {
  return joined(unaccented(text).match(/[A-Za-z0-9]+/g));
}

/** Visible letters, marks and digits that an identifier may hold. Older compilers refuse those past U+FFFF. */
const nativeWord = /(?:(?![\p{DI}\u{10000}-\u{10ffff}])(?=\p{IDC})[\p{L}\p{M}\p{Nd}])+/gu;

/** Like `pascalCase`, but it keeps the letters of every script. */
export function nativeCase(text: string): string {
  return joined(text.normalize('NFKC').match(nativeWord));
}

/** Whether `nativeCase` keeps a letter that `pascalCase` drops. If so, no result of `pascalCase` equals its own. */
export function hasNativeName(text: string): boolean {
  return /\P{ASCII}/u.test(unaccented(nativeCase(text)));
}

const unaccented = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '');

function joined(words: readonly string[] | null): string {
  const name = (words ?? ['Unnamed']).map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
  return name.replace(/^\P{IDS}/u, 'N$&').slice(0, longestName);
}

/** Returns a function that turns texts into distinct identifiers: `GetUser`, then `GetUser_2`. */
export function createNamer(
  taken: readonly string[] = [],
  spell: (text: string) => string = pascalCase,
): (text: string, suffix?: string) => string {
  const uses = new Map(taken.map((name) => [name, 1]));
  return (text, suffix = '') => {
    const name = spell(text) + suffix;
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    return count === 1 ? name : `${name}_${count}`;
  };
}
