import { ToolError } from '../../index.js';
import { ByteBuffer } from '../../protocol/support/byte-buffer.js';
import { causeOf } from '../../protocol/support/fetch-cause.js';
import { parseUrl } from '../../protocol/support/url.js';
import type { OpenApiLimits } from '../limits.js';
import type { Credentials } from './credentials.js';
import { type Fetch, isHttp } from './fetching.js';
import type { ApiRequest } from './request.js';

/** A response, with as much of its body as the limit allows. */
export interface Answer {
  readonly response: Response;
  /** What was asked for last, which a redirect may have changed. */
  readonly url: URL;
  readonly bytes: Uint8Array;
  readonly isCut: boolean;
  /** Why the body ended early, if the connection broke or the time ran out. */
  readonly failure?: string;
  /** The response to a write itself. It is not `response` if it was a redirect to a `GET`. */
  readonly verdict: Response | undefined;
}

export interface Sending {
  readonly fetch: Fetch;
  readonly limits: OpenApiLimits;
  readonly credentials: Credentials;
  readonly signal: AbortSignal;
}

const mostRedirects = 10;
const redirects = new Set([301, 302, 303, 307, 308]);
/** Node's codes for a connection that was never made. */
const neverSent = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT|TLS|SSL/;

/** Sends a request and reads its answer. Throws a `ToolError` if none begins in time. */
export async function send(first: ApiRequest, { fetch, limits, credentials, signal }: Sending): Promise<Answer> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, limits.requestMs);
  signal.addEventListener('abort', abort);
  // A `fetch` option may ignore its signal.
  const aborted = new Promise<never>((_, reject) => controller.signal.addEventListener('abort', reject));
  const bytes = new ByteBuffer();
  let verdict: Response | undefined;
  let head: Pick<Answer, 'response' | 'url'> | undefined;
  try {
    signal.throwIfAborted();
    let request = first;
    for (let count = 0; count <= mostRedirects; count++) {
      const { method, url, headers, body = null } = request;
      const init = { method, headers: Object.fromEntries(headers), body, signal: controller.signal };
      const response = await Promise.race([fetch(url.href, { ...init, redirect: 'manual' }), aborted]);
      const next = redirected(request, response, credentials);
      if (isWrite(request) && next?.method !== method) verdict = response;
      if (!next) {
        head = { response, url };
        const isCut = await readInto(bytes, response, limits.responseBytes, controller.signal);
        return { ...head, verdict, bytes: bytes.take(), isCut };
      }
      await response.body?.cancel();
      request = next;
    }
    throw new Error(`it was redirected over ${mostRedirects} times`);
  } catch (error) {
    if (signal.aborted) throw new ToolError('The call was cancelled.');
    const failure = controller.signal.aborted
      ? `The request timed out after ${limits.requestMs} ms (limits.requestMs).${isWrite(first) ? ' It may still take effect.' : ''}`
      : `The request failed: ${causeOf(error)}${isWrite(first) ? effectOf(verdict, error) : ''}`;
    const arrived = bytes.take();
    if (!head || arrived.length === 0) throw new ToolError(credentials.redact(failure));
    return { ...head, verdict, bytes: arrived, isCut: true, failure };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}

function isWrite({ method }: ApiRequest): boolean {
  return method !== 'GET' && method !== 'HEAD';
}

/** What a failed write may have done, so that a model does not simply repeat it. */
function effectOf(verdict: Response | undefined, error: unknown): string {
  const location = verdict?.headers.get('location');
  if (verdict) return `\nThe API had answered HTTP ${verdict.status}${location ? `, with Location: ${location}` : ''}`;
  return neverSent.test(String(Object(Object(error).cause).code)) ? '' : '\nIt may still have taken effect.';
}

/** The request that a redirect asks for. Another origin gets no header but `Accept`, no credential and no body. */
function redirected(
  request: ApiRequest,
  { status, headers }: Response,
  credentials: Credentials,
): ApiRequest | undefined {
  const location = headers.get('location');
  const url = redirects.has(status) && location !== null && parseUrl(location, request.url);
  if (!url || !isHttp(url) || url.username || url.password) return undefined;
  // A 301 comes in place of doing what was asked, so the `GET` that browsers then send would hide a lost write.
  if (status === 301 && request.method === 'POST') return undefined;
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status === 302 && request.method === 'POST';
  const method = becomesGet ? 'GET' : request.method;
  const keep = (test: (name: string) => boolean): Map<string, string> =>
    new Map([...request.headers].filter(([name]) => test(name)));
  if (url.origin === request.url.origin) {
    for (const [name, value] of credentials.query) {
      if (request.url.searchParams.get(name) === value && !url.searchParams.has(name))
        url.searchParams.set(name, value);
    }
    return becomesGet
      ? { method, url, headers: keep((name) => !/^content-(type|disposition)$/.test(name)), body: undefined }
      : { ...request, url };
  }
  if (isWrite(request) && !becomesGet) return undefined;
  // A redirect often repeats the request's query, whose credentials must not reach another origin.
  for (const [name, value] of credentials.query)
    if (url.searchParams.get(name) === value) url.searchParams.delete(name);
  if (credentials.areIn(url)) return undefined;
  return { method, url, headers: keep((name) => name === 'accept'), body: undefined };
}

/** Reads up to `limit` bytes of the body, and tells whether it had more. */
async function readInto(bytes: ByteBuffer, { body }: Response, limit: number, signal: AbortSignal): Promise<boolean> {
  let size = 0;
  // Piping applies the deadline even to a body from a `fetch` option that ignores it.
  const reader = body?.pipeThrough(new TransformStream<Uint8Array, Uint8Array>(), { signal }).getReader();
  for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) {
    bytes.add(read.value.subarray(0, limit - size));
    size += read.value.length;
    if (size <= limit) continue;
    reader?.cancel().catch(() => {});
    break;
  }
  return size > limit;
}
