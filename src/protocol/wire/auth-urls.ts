import { parseUrl } from '../support/url.js';

const loopback = /^(localhost|127(\.\d+){3}|\[::1])$/;

export function httpUrl(text: unknown): URL | undefined {
  return typeof text === 'string' && /^https?:\/\//i.test(text) ? parseUrl(text) : undefined;
}

/** The URL, if it is HTTPS or loopback and holds no credentials, so that its response cannot be tampered with. */
export function secureUrl(text: unknown): URL | undefined {
  const url = httpUrl(text);
  if (!url || url.username || url.password) return undefined;
  return url.protocol === 'https:' || loopback.test(url.hostname) ? url : undefined;
}

export function withoutTrailingSlash(path: string): string {
  return path.replace(/\/$/, '');
}

/** Where an issuer may publish its OAuth or OpenID metadata, in the order in which to look. */
export function metadataPlacesOf({ origin, pathname }: URL): Set<string> {
  const path = withoutTrailingSlash(pathname);
  return new Set([
    `${origin}/.well-known/oauth-authorization-server${path}`,
    `${origin}/.well-known/openid-configuration${path}`,
    `${origin}${path}/.well-known/openid-configuration`,
  ]);
}
