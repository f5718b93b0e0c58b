import type { ClientConfig } from '../../client/config.js';
import type { Credentials } from '../../client/connecting/credentials.js';
import { ClientError, tooLarge } from '../../client/errors.js';
import type { Operation } from '../../client/running/operation.js';
import { mergeHeaders, quote } from '../../protocol/json.js';
import { readBytes } from '../../protocol/support/bytes.js';
import { parseUrl } from '../../protocol/support/url.js';
import { isHeaderName, isHeaderValue } from '../../protocol/wire/header-syntax.js';
import { parseMessage, type ResponseMessage } from '../../protocol/wire/parse-message.js';
import { eventParser, type OnEvent, type StreamPosition } from './event-parser.js';
import { KeepAliveWatch, type StreamReader, unlessLate } from './silence.js';

interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** Default: the server's. */
  readonly url?: string | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  readonly body?: string;
  readonly signal: AbortSignal;
  /** The call that it is made for, if any. */
  readonly operation?: Operation | undefined;
}

const mostRedirects = 5;
const lineFeed = 10;
const space = 32;

/** The absolute form of a URL that a client can call. */
export function serverUrl(url: string | URL): string {
  const base = globalThis.location?.href;
  const parsed = parseUrl(String(url), base);
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new TypeError(`${quote(String(url))} is not an http: or https: URL`);
  // `fetch` would refuse it, and quote the password.
  if (parsed.username || parsed.password) throw new TypeError('The URL holds credentials; send them in headers');
  return parsed.href;
}

/** One server's URL, and the only place where the client calls `fetch`. */
export class HttpEndpoint {
  readonly url: string;
  readonly #headers: HttpRequest['headers'];
  readonly #config: ClientConfig;
  readonly #credentials: Credentials | undefined;

  /** @param url From `serverUrl`. */
  constructor(url: string, headers: HttpRequest['headers'], config: ClientConfig, credentials?: Credentials) {
    this.url = url;
    this.#headers = headers;
    this.#config = config;
    this.#credentials = credentials;
  }

  /** Follows redirects that keep the method and the origin, so that no header or token goes anywhere else. */
  async fetch({ method, url = this.url, headers: own, body, signal, operation }: HttpRequest): Promise<Response> {
    const { fetch = globalThis.fetch, headers: shared } = this.#config.options;
    const request = {
      method,
      signal,
      mayRenew: method !== 'DELETE',
      isCancellation: operation?.options.isCancellation,
    };
    const given = mergeHeaders(this.#headers, shared, operation?.options.headers);
    if (operation) operation.sentHeaders = given;
    const headers = mergeHeaders(given, own);
    for (const [name, value] of Object.entries(headers)) assertHeader(name, value);
    for (let target = url, redirects = 0; ; redirects++) {
      const send = (added?: Readonly<Record<string, string>>): Promise<Response> => {
        const responding = fetch(target, {
          method,
          headers: { ...headers, ...added },
          body: body ?? null,
          signal,
          redirect: 'manual',
        });
        return operation?.isRepeatable ? unlessLate(responding, operation, this.#config.limits) : responding;
      };
      const response = await (this.#credentials?.authorize({ ...request, url: target, send }) ?? send());
      const location = [307, 308].includes(response.status) ? response.headers.get('location') : null;
      const next = location !== null && parseUrl(location, target);
      if (!next || next.origin !== new URL(this.url).origin || redirects >= mostRedirects) return response;
      discard(response);
      target = next.href;
    }
  }

  /** @param operation Its server does not count as silent while the body arrives. */
  async readBody(response: Response, operation?: Operation): Promise<Uint8Array> {
    const bytes = await readBytes(response.body, this.#config.limits.messageBytes, (chunk) => {
      // White space alone is a keep-alive.
      if (chunk.some((byte) => byte > space)) operation?.touch();
    });
    if (!bytes) throw tooLarge(this.#config.limits.messageBytes);
    return bytes;
  }

  /** Reads server-sent events until the stream ends. */
  async readEvents(
    response: Response,
    position: StreamPosition,
    onEvent: OnEvent,
    waiting: StreamReader,
  ): Promise<void> {
    const reader = response.body?.getReader();
    let silence: ClientError | undefined;
    const watch = new KeepAliveWatch(waiting, (error) => {
      silence = error;
      reader?.cancel().catch(() => {});
    });
    const feed = eventParser(position, onEvent, () => watch.noteComment(), this.#config.limits.messageBytes);
    try {
      for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
        // Bytes that stop within a line are part of a long message, which unlike a keep-alive counts as activity.
        if (read.value.at(-1) !== lineFeed) waiting.touch();
        feed(read.value);
        watch.restart();
      }
    } catch (error) {
      reader?.cancel().catch(() => {});
      throw error;
    } finally {
      watch.stop();
    }
    if (silence) throw silence;
  }
}

/** Checks a header here, since the error from `fetch` would look like a broken connection and might quote a secret. */
function assertHeader(name: string, value: unknown): void {
  if (typeof value === 'function') throw new ClientError('invalid', `The header ${quote(name)} must be a string`);
  if (isHeaderName(name) && isHeaderValue(String(value).trim())) return;
  throw new ClientError('invalid', `The header ${quote(name)} holds a character that HTTP does not allow`);
}

export function isEventStream(response: Response): boolean {
  return /^text\/event-stream\b/i.test(response.headers.get('content-type') ?? '');
}

export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}

/** The error for a status that is no success. */
export function httpError({ status, headers, type }: Response, body?: Uint8Array): ClientError {
  const location = headers.get('location');
  const detail = location
    ? `a redirect to ${quote(location)}, which is not followed`
    : quote(reasonIn(body?.subarray(0, 4_000)));
  const message =
    type === 'opaqueredirect'
      ? 'a redirect, which is not followed'
      : `HTTP ${status}${detail === '""' ? '' : `: ${detail}`}`;
  return new ClientError(
    status === 401 || status === 403 ? 'unauthorized' : 'http',
    `The server answered with ${message}`,
    { status },
  );
}

/** The message of a JSON-RPC error, the title of a page, or else the body's text. */
function reasonIn(body: Uint8Array | undefined): string {
  const text = new TextDecoder().decode(body).trim();
  return responseIn(text)?.error?.message || /^<.*?<title>([^<]+)/is.exec(text)?.[1] || text;
}

/** The JSON-RPC response that a body holds, if it holds one. */
export function responseIn(body: Uint8Array | string): ResponseMessage | undefined {
  const parsed = parseMessage(body);
  return parsed.kind === 'response' ? parsed.message : undefined;
}
