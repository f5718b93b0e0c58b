import type { IncomingMessage, ServerResponse } from 'node:http';
import type { CallerId } from '../../server/runtime/caller.js';
import type { Shares } from '../../server/runtime/shares.js';
import type { Upload } from '../../server/runtime/uploads.js';
import { alwaysSent } from '../../server/serving/call.js';
import { ClientSocket } from './client-socket.js';
import { bodyAlreadyRead, type Exchange, type HeaderRecord, type ResponseStream } from './exchange.js';

/** How long a client may take nothing of a finished response before it is dropped. */
const stalledMs = 60_000;

/** Works on node:http's own objects. No `Request` is built unless a handler asks for one. */
export class NodeExchange implements Exchange {
  readonly method: string;
  callerId: CallerId;
  unread?: Shares;
  hasOtherReader = false;
  extraHeaders: HeaderRecord | undefined;
  readonly #incoming: IncomingMessage;
  readonly #outgoing: ServerResponse;
  readonly #socket: ClientSocket;
  readonly #parsedBody: unknown;
  #request: Request | undefined;
  /** Whether Tenon ended the response. If a framework ends it, as on its own timeout, that counts as a disconnect. */
  #isEnded = false;

  /** @param parsedBody Used if a framework has already read the request. */
  constructor(incoming: IncomingMessage, outgoing: ServerResponse, parsedBody?: unknown) {
    this.method = incoming.method ?? '';
    this.#incoming = incoming;
    this.#outgoing = outgoing;
    this.#parsedBody = parsedBody;
    this.#socket = ClientSocket.of(incoming);
    this.callerId = this.#socket.id;
    // Some hosts imitate node:http with no sockets at all.
    if (outgoing.socket === null && incoming.socket && !outgoing.writableEnded) this.#socket.enqueue(outgoing);
  }

  get backlog(): number {
    return this.#isQueued ? this.#socket.unread : 0;
  }

  get #isQueued(): boolean {
    return this.#socket.isQueued(this.#outgoing);
  }

  get hostArguments(): unknown[] {
    return [this.#incoming, this.#outgoing];
  }

  get isAnswered(): boolean {
    return this.#outgoing.headersSent;
  }

  header(name: string): string | undefined {
    const { headers } = this.#incoming;
    // HTTP/2 has another name for the host.
    const value = headers[name] ?? (name === 'host' ? headers[':authority'] : undefined);
    return Array.isArray(value) ? value.join(', ') : value;
  }

  headers(): [string, string][] {
    return Object.keys(this.#incoming.headers).map((name) => [name, this.header(name) ?? '']);
  }

  path(): string {
    return this.#target().replace(/\?.*/s, '');
  }

  remoteAddress(): string | undefined {
    return this.#incoming.socket?.remoteAddress;
  }

  request(): Request {
    this.#request ??= this.#buildRequest();
    return this.#request;
  }

  arrivedBody(): Uint8Array | undefined {
    const incoming = this.#incoming;
    const isUntouched = incoming.readableFlowing === null && !this.hasOtherReader;
    if (!(isUntouched && incoming.complete && incoming.readableLength > 0)) return undefined;
    return this.#isQueued || this.#outgoing.destroyed ? undefined : this.#asBytes(incoming.read());
  }

  /** A pipelined request waits here, where it counts as an upload. */
  readBody(upload: Upload): void {
    if (this.#isQueued) this.#socket.whenDue(this.#outgoing, () => this.#read(upload));
    else this.#read(upload);
  }

  #read(upload: Upload): void {
    const incoming = this.#incoming;
    if (this.#outgoing.destroyed) {
      upload.fail();
    } else if (incoming.readableEnded) {
      if (this.#parsedBody === undefined) upload.fail(bodyAlreadyRead('pass it as the third argument'));
      else upload.end(this.#parsedBody);
    } else if (incoming.destroyed) {
      upload.fail();
    } else {
      incoming.on('data', (piece) => upload.add(this.#asBytes(piece)));
      incoming.on('end', upload.end).on('error', upload.fail).resume();
    }
  }

  /** Another reader may have asked for text. */
  #asBytes(piece: Buffer | string): Buffer {
    return typeof piece === 'string' ? Buffer.from(piece, this.#incoming.readableEncoding ?? 'utf8') : piece;
  }

  respond(status: number, headers: HeaderRecord, body = ''): void {
    if (this.#outgoing.headersSent) return;
    // `Call` replaces a result that has no room with an error, but that echoes the request's id, which may be huge.
    if (body.length > alwaysSent && this.unread?.passes(this.callerId, body.length) === false) {
      this.#abort();
      return;
    }
    const all = this.extraHeaders ? { ...headers, ...this.#addedHeaders() } : headers;
    this.#outgoing.writeHead(status, status === 204 ? all : { 'content-length': Buffer.byteLength(body), ...all });
    this.#end(body);
  }

  stream(headers: HeaderRecord, onDrain: () => void): ResponseStream {
    const outgoing = this.#outgoing;
    // A framework may answer first, as on a timeout of its own.
    if (outgoing.headersSent) return { write: () => true, end: () => {}, abort: () => {} };
    // In the responses that Lambda adapters make, `writeHead` and `write` return nothing.
    outgoing.writeHead(200, { ...headers, ...this.#addedHeaders() });
    outgoing.on('drain', onDrain);
    return {
      write: (text) => outgoing.writableEnded || outgoing.write(compact(text)) !== false,
      end: () => this.#end(),
      abort: () => this.#abort(),
    };
  }

  onDisconnect(callback: () => void): void {
    const outgoing = this.#outgoing;
    if (outgoing.destroyed && !this.#isEnded) callback();
    else outgoing.on('close', () => this.#isEnded || callback());
  }

  /** The extra headers, with `Vary` and the exposed CORS headers appended to any that the application has set. */
  #addedHeaders(): HeaderRecord {
    const added = { ...this.extraHeaders };
    for (const name of ['vary', 'access-control-expose-headers']) {
      const set = added[name] && this.#outgoing.getHeader(name);
      if (set) added[name] = `${set}, ${added[name]}`;
    }
    return added;
  }

  #abort(): void {
    (this.#isQueued ? this.#incoming.socket : this.#outgoing).destroy();
  }

  #end(body?: string): void {
    const outgoing = this.#outgoing;
    this.#isEnded = true;
    outgoing.end(body && compact(body));
    const bytes = outgoing.writableLength;
    if (!(bytes > 0) || outgoing.destroyed || !this.#incoming.socket) return;
    const { unread, callerId } = this;
    if (this.#incoming.httpVersionMajor === 2) this.#dropWhenSessionStalls();
    else outgoing.setTimeout(stalledMs);
    if (this.#isQueued) this.#socket.hold(outgoing, bytes);
    unread?.add(callerId, bytes);
    outgoing.once('close', () => unread?.add(callerId, -bytes));
  }

  /**
   * HTTP/2 only reports a timeout, where HTTP/1.1 would close the connection by itself. It also reports one for a stream
   * that is being read, if another stream of the session has just checked their shared progress.
   */
  #dropWhenSessionStalls(): void {
    const written = (): number => this.#incoming.socket?.bytesWritten;
    const before = written();
    this.#outgoing.setTimeout(stalledMs, () => (written() > before ? this.#dropWhenSessionStalls() : this.#abort()));
  }

  #target(): string {
    const { url = '/', originalUrl = url } = this.#incoming as IncomingMessage & { originalUrl?: string };
    return originalUrl.startsWith('/') ? originalUrl : '/';
  }

  #buildRequest(): Request {
    const scheme = 'encrypted' in this.#incoming.socket ? 'https' : 'http';
    const stated = `${scheme}://${this.header('host') ?? 'localhost'}`;
    const origin = URL.canParse(stated) ? new URL(stated).origin : `${scheme}://localhost`;
    const disconnect = new AbortController();
    this.onDisconnect(() => disconnect.abort());
    const headers = this.headers().filter(([name]) => !name.startsWith(':'));
    const init = { method: this.method, headers, signal: disconnect.signal };
    return new Request(origin + this.#target(), init);
  }
}

/** Turns long text into a Buffer. For an unsent string, Node holds the string plus three bytes for each character. */
function compact(text: string): string | Buffer {
  return text.length > 16 * 1024 ? Buffer.from(text) : text;
}
