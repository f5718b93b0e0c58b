import { allowInsecureRequests, customFetch, type HttpRequestOptions } from 'oauth4webapi';
import { without } from '../client/connecting/credentials.js';
import { IssuerUnreached } from '../client/errors.js';
import { isRecord, type JsonRecord, quote } from '../protocol/json.js';
import { readBytes } from '../protocol/support/bytes.js';
import { withFetchCause } from '../protocol/support/fetch-cause.js';
import { answerTimer } from '../protocol/support/timers.js';
import { parseUrl } from '../protocol/support/url.js';
import { BareForbidden, BareRefusal, OAuthError, unauthorized } from './errors.js';

export interface NetworkOptions {
  /** Makes the requests for metadata, registration and tokens. The client's `fetch` and `headers` never do. */
  readonly fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Admits an `http:` or `https:` URL that would be refused: plain HTTP, an IP address, metadata on another origin. */
  readonly allowUrl?: ((url: URL) => boolean) | undefined;
}

type Fetch = (url: string, init?: RequestInit) => Promise<Response>;

const requestMs = 30_000;
const mostBytes = 1024 * 1024;
const mostRedirects = 3;

export function isLoopback({ hostname }: URL): boolean {
  return /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost\.?)$/.test(hostname);
}

/** Checks the URLs that one MCP server's metadata names, and makes the requests to them. */
export class Network {
  readonly #server: URL;
  readonly #options: NetworkOptions;
  readonly #signal: AbortSignal;

  constructor(server: string, options: NetworkOptions, signal: AbortSignal) {
    this.#server = new URL(server);
    this.#options = options;
    this.#signal = signal;
  }

  readonly checkUrl = (text: unknown, origin?: string): URL => {
    const url = typeof text === 'string' ? parseUrl(text) : undefined;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
      throw unauthorized(`Refused ${quote(String(text))}: it is not a plain https: URL`);
    const fault = origin && url.origin !== origin ? "it is not on the server's origin" : this.#faultOf(url);
    // The message leaves out the query, which may hold an API key.
    if (fault && !this.#options.allowUrl?.(url))
      throw unauthorized(`Refused ${quote(url.origin + url.pathname)}: ${fault} (allowUrl)`);
    return url;
  };

  /** Gives a response that has been read whole. Only a GET follows redirects, and only within its origin. */
  readonly fetch: Fetch = async (url, init = {}) => {
    let target = this.checkUrl(url);
    for (let redirects = 0; ; redirects++) {
      const response = await this.#fetchOnce(target.href, init);
      const location = response.status >= 300 && response.status < 400 && response.headers.get('location');
      if (!location || (init.method ?? 'GET') !== 'GET' || redirects >= mostRedirects) return response;
      const next = new URL(location, target);
      if (next.origin !== target.origin) return response;
      target = next;
    }
  };

  #faultOf(url: URL): string | undefined {
    if (isLoopback(url)) return isLoopback(this.#server) ? undefined : 'a remote server may not name this machine';
    if (url.protocol !== 'https:') return 'it is not https:';
    const isAddress = /^[\d.]+$|^\[/.test(url.hostname);
    return isAddress && url.hostname !== this.#server.hostname ? 'it is an IP address' : undefined;
  }

  async #fetchOnce(url: string, init: RequestInit): Promise<Response> {
    const { fetch = globalThis.fetch } = this.#options;
    const deadline = new AbortController();
    const cancelTimer = answerTimer(requestMs, () => deadline.abort(new Error(`it took over ${requestMs} ms`)));
    const signal = AbortSignal.any([deadline.signal, this.#signal, init.signal].filter((each) => !!each));
    try {
      const response = await fetch(url, { ...init, signal, redirect: 'manual' });
      const bytes = await readBytes(response.body, mostBytes);
      if (!bytes) throw new Error(`its answer is over ${mostBytes} bytes`);
      // A browser hides a redirect behind the status 0.
      const { status, headers } = response;
      return new Response(bytes.length > 0 ? (bytes as BodyInit) : null, { status: status || 302, headers });
    } catch (error) {
      throw new IssuerUnreached('unauthorized', `The request to ${quote(url)} failed: ${withFetchCause(error)}`);
    } finally {
      cancelTimer();
    }
  }
}

/** Makes oauth4webapi use `fetch`. Its own HTTPS check is turned off, since `checkUrl` decides on plain HTTP. */
export function through(fetch: Fetch): HttpRequestOptions<string, unknown> {
  return { [allowInsecureRequests]: true, [customFetch]: (url, init) => fetch(url, init as RequestInit) };
}

export async function recordIn(response: Response): Promise<JsonRecord | undefined> {
  const body: unknown = await response.json().catch(() => undefined);
  return isRecord(body) ? body : undefined;
}

/** Whether a status means a temporary failure, so that the same request may work later. */
export function isOutage(status: number): boolean {
  return status >= 500 || status === 429;
}

/**
 * Gives a successful answer's fields, less those that are `null`. An OAuth error throws even with status 200.
 * @param secrets Values from the request to remove from error messages.
 */
export async function answerOf(
  response: Response,
  endpoint: string,
  secrets: readonly (string | undefined)[] = [],
): Promise<JsonRecord> {
  const body = await recordIn(response);
  const outage = isOutage(response.status) ? response.status : undefined;
  if (typeof body?.error === 'string' && body.error) {
    const words = typeof body.error_description === 'string' ? without(secrets, body.error_description) : undefined;
    throw new OAuthError(`The ${endpoint} refused`, without(secrets, body.error), words, outage);
  }
  if (response.status === 400 || response.status === 401)
    throw new BareRefusal('unauthorized', `The ${endpoint} refused with HTTP ${response.status}`);
  if (response.status === 403) throw new BareForbidden('unauthorized', `The ${endpoint} refused with HTTP 403`);
  if (!response.ok || !body)
    throw unauthorized(`The ${endpoint} answered with HTTP ${response.status} and no usable JSON`, outage);
  return Object.fromEntries(Object.entries(body).filter(([, value]) => value !== null));
}
