import { invalidParams } from '../../protocol/errors.js';

/** Matches one valid percent-encoded UTF-8 character. Letting `decodeURIComponent` throw would cost far more. */
const character =
  /%[0-7][\da-f]|(?:%c[2-9a-f]|%d[\da-f]|%e0%[ab][\da-f]|%ed%[89][\da-f]|(?:%e[1-9a-cef]|%f0%[9ab][\da-f]|%f[1-3]%[89ab][\da-f]|%f4%8[\da-f])%[89ab][\da-f])%[89ab][\da-f]/;
const escapes = /* @__PURE__ */ new RegExp(`((?:${character.source}){1,1000})|%[\\da-f]{2}`, 'gi');

/**
 * One spelling for the URIs that differ only in their escapes or their scheme's case: the scheme is in lower case, and
 * only delimiters and `%` stay escaped, in upper case. An escape that is not UTF-8 is left for the reader to refuse.
 */
export function canonicalUri(uri: string): string {
  const spelt = uri.includes('%') ? uri.replace(escapes, canonicalEscapes) : uri;
  return /^[a-z][a-z\d+.-]*:/.test(spelt)
    ? spelt
    : spelt.replace(/^[a-z][a-z\d+.-]*:/i, (scheme) => scheme.toLowerCase());
}

/**
 * A canonical URI with its delimiters unescaped, as a handler gets them in a variable. `%`, `?`, `#` and a query's `&`
 * stay escaped, since bare they would start an escape or end a value.
 */
export function plainUri(canonical: string): string {
  return canonical
    .replace(/%(?!2[356]|3F)[2-5][\da-f]/gi, decodeURIComponent)
    .replace(/[^?]*/, (path) => path.replaceAll('%26', '&'));
}

/** Throws if a caller's URI is too long. Call it before making the URI canonical or matching it. */
export function assertMatchable(uri: string, uriLength: number): void {
  if (uri.length > uriLength) throw invalidParams(`The URI is over ${uriLength} characters (limits.uriLength)`);
}

function canonicalEscapes(found: string, characters: string | undefined): string {
  const escaped = (delimiter: string): string => `%${delimiter.charCodeAt(0).toString(16).toUpperCase()}`;
  return characters ? decodeURIComponent(characters).replace(/[%:/?#[\]@!$&'()*+,;=]/g, escaped) : found.toUpperCase();
}
