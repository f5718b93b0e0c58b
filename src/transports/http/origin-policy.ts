import { Refusal } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import type { Exchange } from './exchange.js';

/** The options that every way of serving HTTP takes. */
export interface HttpOptions {
  /**
   * The web origins that may call, such as `https://app.example.com`, or `*` for all. Setting it turns on CORS.
   * Requests with no `Origin`, or a loopback one, are always let in.
   */
  allowedOrigins?: readonly string[];
  /** The names that the `Host` header may hold, each with a port or for any port. */
  allowedHosts?: readonly string[];
  /** Shows a browser that opens the endpoint's address a page on which to try the server. Default: `false`. */
  playground?: boolean;
}

export const loopbackNames: readonly string[] = ['localhost', '127.0.0.1', '[::1]'];

const withoutPort = (host: string): string => host.replace(/:\d+$/, '');

/** Keeps out pages of other sites, including those that reach a local server by DNS rebinding. */
export class OriginPolicy {
  readonly #origins: ReadonlySet<string> | undefined;
  readonly #hosts: ReadonlySet<string> | undefined;
  #lastGoodHost: string | undefined;

  constructor({ allowedOrigins, allowedHosts }: HttpOptions) {
    this.#origins = allowedOrigins && new Set(allowedOrigins.map(normaliseOrigin));
    this.#hosts = allowedHosts && new Set(allowedHosts.map(normaliseHost));
  }

  /** Throws a 403 if `allowedHosts` is set and does not have the request's `Host`. */
  admitHost(exchange: Exchange): void {
    if (!this.#hosts) return;
    const host = exchange.header('host') ?? '';
    if (host === this.#lastGoodHost) return;
    const name = host.toLowerCase();
    if (!this.#hosts.has(name) && !this.#hosts.has(withoutPort(name))) {
      throw new Refusal(403, { message: `The host ${quote(host)} is not in allowedHosts` });
    }
    this.#lastGoodHost = host;
  }

  /** Throws a 403 unless the request's `Origin` is allowed. Adds CORS headers if `allowedOrigins` is set. */
  admitOrigin(exchange: Exchange): void {
    const origin = exchange.header('origin');
    if (origin === undefined) return;
    const isLoopback = loopbackNames.includes(withoutPort(/^https?:\/\/(.*)$/.exec(origin)?.[1] ?? ''));
    if (!isLoopback && !this.#origins?.has(origin) && !this.#origins?.has('*')) {
      throw new Refusal(403, { message: `The origin ${quote(origin)} is not in allowedOrigins` });
    }
    if (!this.#origins) return;
    exchange.extraHeaders = {
      'access-control-allow-origin': origin,
      'access-control-expose-headers': 'mcp-session-id, www-authenticate, retry-after',
      vary: 'origin',
    };
  }

  /** Answers the request if it is an admitted CORS preflight. */
  answerPreflight(exchange: Exchange): boolean {
    if (exchange.method !== 'OPTIONS' || !exchange.extraHeaders) return false;
    exchange.respond(204, {
      'access-control-allow-methods': 'POST, GET, DELETE',
      // Tools name their own `Mcp-Param-*` headers, so no fixed list would do.
      'access-control-allow-headers': exchange.header('access-control-request-headers') ?? '',
      'access-control-max-age': '600',
    });
    return true;
  }
}

function normaliseOrigin(origin: string): string {
  if (origin === '*') return origin;
  const url = URL.canParse(origin) ? new URL(origin) : undefined;
  if (url?.host && !url.host.includes('*') && url.pathname.length <= 1) return `${url.protocol}//${url.host}`;
  throw new TypeError(`allowedOrigins: ${quote(origin)} is not an origin such as "https://app.example.com"`);
}

function normaliseHost(host: string): string {
  if (/^[^\s/*]+$/.test(host)) return host.toLowerCase();
  throw new TypeError(`allowedHosts: ${quote(host)} is not a host name such as "mcp.example.com"`);
}
