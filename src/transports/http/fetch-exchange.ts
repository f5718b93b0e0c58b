import { toUtf8 } from '../../protocol/support/bytes.js';
import { anyone } from '../../server/runtime/caller.js';
import type { Upload } from '../../server/runtime/uploads.js';
import { bodyAlreadyRead, type Exchange, type HeaderRecord, type ResponseStream } from './exchange.js';

const streamBufferBytes = 64 * 1024;
/** A body up to this size is read in one piece, since a stream costs more than the rest of a call on some platforms. */
const smallBodyBytes = 16 * 1024;
/** By convention, "the client closed the request". Nobody receives it. */
const clientClosed = 499;

export class FetchExchange implements Exchange {
  readonly method: string;
  /** The Fetch API does not tell connections apart. */
  callerId = anyone;
  readonly hostArguments: readonly unknown[];
  extraHeaders: HeaderRecord | undefined;
  readonly #request: Request;
  readonly #resolve: (response: Response) => void;
  readonly #onDisconnect: (() => void)[] = [];
  #body: ReadableStreamDefaultController<Uint8Array> | undefined;
  #state: 'open' | 'complete' | 'disconnected' = 'open';

  constructor(hostArguments: readonly [Request, ...unknown[]], resolve: (response: Response) => void) {
    const [request] = hostArguments;
    this.hostArguments = hostArguments;
    this.method = request.method;
    this.#request = request;
    this.#resolve = resolve;
  }

  header(name: string): string | undefined {
    // Some platforms keep the host in the URL only.
    return this.#request.headers.get(name) ?? (name === 'host' ? new URL(this.#request.url).host : undefined);
  }

  headers(): Iterable<readonly [string, string]> {
    return this.#request.headers;
  }

  path(): string {
    return new URL(this.#request.url).pathname;
  }

  remoteAddress(): undefined {
    return undefined;
  }

  request(): Request {
    return this.#request;
  }

  async readBody(upload: Upload): Promise<void> {
    try {
      if (this.#request.bodyUsed) throw bodyAlreadyRead('read a clone of the request instead');
      if (this.#hasSmallBody()) upload.add(new Uint8Array(await this.#request.arrayBuffer()));
      else await this.#streamBody(upload);
      upload.end();
    } catch (error) {
      upload.fail(error);
    }
  }

  respond(status: number, headers: HeaderRecord, body?: string): void {
    this.#state = 'complete';
    this.#resolve(new Response(body, { status, headers: { ...headers, ...this.extraHeaders } }));
  }

  stream(headers: HeaderRecord, onDrain: () => void): ResponseStream {
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#body = controller;
        },
        // The stream may pull in the middle of a write, before the outbox has learnt that it is full.
        pull: () => queueMicrotask(() => this.#hasRoom() && onDrain()),
        cancel: () => {
          this.#body = undefined;
          this.#disconnect();
        },
      },
      { highWaterMark: streamBufferBytes, size: (chunk) => chunk.length },
    );
    this.#resolve(new Response(body, { headers: { ...headers, ...this.extraHeaders } }));
    return {
      write: (text) => {
        if (this.#state === 'open') this.#body?.enqueue(toUtf8(text));
        return this.#hasRoom();
      },
      end: () => {
        if (this.#state !== 'open') return;
        this.#state = 'complete';
        this.#body?.close();
      },
      abort: () => this.#disconnect(new DOMException('The client stopped reading', 'AbortError')),
    };
  }

  onDisconnect(callback: () => void): void {
    // The request of Azure Functions has no signal.
    const { signal }: Partial<Request> = this.#request;
    if (this.#onDisconnect.length === 0) signal?.addEventListener('abort', () => this.#disconnect());
    if (signal?.aborted) this.#disconnect();
    if (this.#state === 'disconnected') callback();
    else this.#onDisconnect.push(callback);
  }

  /** Whether the body is known to be small. `Content-Length` proves nothing if it is chunked or compressed. */
  #hasSmallBody(): boolean {
    const { headers } = this.#request;
    const length = Number(headers.get('content-length'));
    return (
      length > 0 && length <= smallBodyBytes && !headers.has('transfer-encoding') && !headers.has('content-encoding')
    );
  }

  async #streamBody(upload: Upload): Promise<void> {
    const reader = this.#request.body?.getReader();
    upload.onRefused = () => reader?.cancel().catch(() => {});
    for (let read = await reader?.read(); read && !read.done; read = await reader?.read()) upload.add(read.value);
  }

  #hasRoom(): boolean {
    return (this.#body?.desiredSize ?? 0) > 0;
  }

  /** Ends the response. Without `fault` the stream closes normally, since platforms log every stream that errors. */
  #disconnect(fault?: Error): void {
    if (this.#state !== 'open') return;
    this.#state = 'disconnected';
    if (fault) this.#body?.error(fault);
    else this.#body?.close();
    this.#resolve(new Response(null, { status: clientClosed }));
    for (const callback of this.#onDisconnect) callback();
  }
}
