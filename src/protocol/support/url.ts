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
