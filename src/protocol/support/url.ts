/**
 * Gives `undefined` for what is no URL. `URL.parse` is newer than some runtimes, and once Node 20 has optimized
 * `URL.canParse`, it refuses a host such as `bücher.example`.
 */
export function parseUrl(text: string, base?: string | URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** The text without its percent-escapes, or as it is if one is malformed. */
export function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
