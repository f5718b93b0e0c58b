import { own, quote } from '../../protocol/json.js';
import { parseUrl } from '../../protocol/support/url.js';
import { isHttp } from '../http/fetching.js';
import type { Document } from './document.js';

/** Checks the `baseUrl` option. Its text is not repeated, as it may hold a password. */
export function parseBaseUrl(baseUrl: string | URL): URL {
  const url = httpUrl(String(baseUrl));
  if (!url) throw new TypeError('baseUrl must be an http: or https: URL, with no user name or password in it');
  return url;
}

/** The URL of the first server that has one. A relative server has one only if the document came from a URL. */
export function serverUrlOf(
  document: Document,
  servers: readonly unknown[],
  givenFor: (variable: string) => string | undefined,
): URL | undefined {
  const base = isHttp(document.url) ? document.url.href : undefined;
  for (const server of servers.length > 0 ? servers : [{ url: '/' }]) {
    const { url, variables } = document.record(server);
    const filled = (document.text(url) ?? '/').replace(/\{([^{}]+)\}/g, (written, name: string) => {
      const variable = document.record(own(document.record(variables), name));
      const value = givenFor(name);
      const choices = document.list(variable.enum).map(String);
      if (value !== undefined && choices.length > 0 && !choices.includes(value)) {
        throw new Error(`serverVariables: ${quote(name)} must be one of ${quote(choices.join(', '))}`);
      }
      return value ?? (variable.default === undefined ? written : String(variable.default));
    });
    const found = /[{}]/.test(filled) ? undefined : httpUrl(base ? filled : filled.replace(/^\/\//, 'https://'), base);
    if (found) return found;
  }
  return undefined;
}

function httpUrl(text: string, base?: string): URL | undefined {
  const url = parseUrl(text, base);
  return url && isHttp(url) && !url.username && !url.password ? url : undefined;
}
