import { metaKeys } from '../../../generated/constants.js';
import { messageOf } from '../../protocol/errors.js';
import { isLargerThan, isRecord, type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import { BusyMap } from '../../protocol/support/busy-map.js';
import { fromUtf8, isBytes } from '../../protocol/support/bytes.js';
import { encodeNotification, wellFormed } from '../../protocol/wire/encode-message.js';
import { outlineOf } from '../../protocol/wire/json-outline.js';
import {
  type NotificationMessage,
  type ParsedMessage,
  parseMessage,
  type RequestMessage,
  type ResponseMessage,
} from '../../protocol/wire/parse-message.js';
import { isEmptyList } from '../accept.js';
import type { ClientConfig } from '../config.js';
import { asClientError, ClientError, invalid, RemoteError } from '../errors.js';
import type { ClientLimits } from '../limits.js';
import type { CallOptions } from '../options.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import type { Carrier, Child, TransportListener } from './carrier.js';

export interface Request {
  /** From `nextId`. The progress token is made from it. */
  readonly id: number;
  readonly method: string;
  readonly params: object;
  readonly operation: Operation;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** The request opens the connection. It is never sent a cancellation, and an error with no id is attributed to it. */
  readonly opens?: boolean;
  /** Takes the notifications about it, in place of the connection's own. */
  readonly inbox?: Inbox;
  /** Takes what a listen delivers. */
  readonly onChange?: ((notification: NotificationMessage) => void) | undefined;
}

export interface Pending extends Request {
  resolve(result: JsonRecord): void;
  reject(error: unknown): void;
}

/** What a link does with the messages that a server starts. `about` is the request they concern, if that is known. */
export interface Inbox {
  /** Under a modern revision, closing a request's response is what cancels it. */
  readonly isModern: boolean;
  /** The id of the request that a progress token was made from. */
  idOf?(progressToken: unknown): unknown;
  onNotification(message: NotificationMessage, about: Pending | undefined): void;
  onRequest(message: RequestMessage, about: Pending | undefined): void;
}

/** One connection: matches answers to requests, and settles each request exactly once. */
export class Rpc implements TransportListener {
  /** Takes the server's notifications and requests. It is replaced while a revision is being agreed. */
  inbox: Inbox | undefined;
  /** Why the connection has ended, once it has. */
  closedBy: ClientError | undefined;
  /** How many messages have come. */
  received = 0;
  readonly messageBytes: number;
  readonly pending = new BusyMap<unknown, Pending>();
  /** Called once, when the connection ends for any reason. */
  readonly whenClosed = new Set<(error: ClientError) => void>();
  readonly #runtime: ClientRuntime;
  readonly #config: ClientConfig;
  /** Unset until the transport has opened. It may deliver messages, and even close, before then. */
  #carrier: Carrier | undefined;
  #lastId = 0;
  #isRetired = false;
  #closing: Promise<void> | undefined;

  constructor(runtime: ClientRuntime) {
    this.#runtime = runtime;
    this.#config = runtime.config;
    this.messageBytes = runtime.config.limits.messageBytes;
  }

  async open(dial: (listener: TransportListener) => Carrier | Promise<Carrier>): Promise<void> {
    try {
      this.#carrier = await dial(this);
    } catch (error) {
      throw asClientError(error);
    }
    this.#runtime.connections.add(this);
    if (!this.isOpen) await this.close();
  }

  get hasResponses(): boolean {
    return this.#carrier?.hasResponses ?? false;
  }

  get child(): Child | undefined {
    return this.#carrier?.child;
  }

  get isEndingChild(): boolean {
    return this.child !== undefined && !this.isOpen;
  }

  get isOpen(): boolean {
    return this.closedBy === undefined;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  /** Sends a request whose params need not hold its id. */
  call(method: string, params: object, operation: Operation, role?: Pick<Request, 'opens'>): Promise<JsonRecord> {
    return this.request({ id: this.nextId(), method, params, operation, ...role });
  }

  request(request: Request): Promise<JsonRecord> {
    const { id, method, params, operation, headers } = request;
    return new Promise((resolve, reject) => {
      operation.throwIfStopped();
      const text = this.#outgoing(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
      const { hasResponses } = this;
      const settle =
        <Value>(how: (value: Value) => void) =>
        (value: Value): void => {
          if (!this.pending.delete(id)) return;
          forget();
          how(value);
          if (this.#isRetired) this.closeWhenIdle();
        };
      const pending: Pending = { resolve: settle(resolve), reject: settle(reject), ...request };
      const forget = operation.onStop((error) => {
        pending.reject(error);
        if (!request.opens && !(hasResponses && this.inbox?.isModern))
          this.post(cancellation(id, error), { headers: operation.options.headers, isCancellation: true });
      });
      this.pending.set(id, pending);

      const receive = (message: unknown, status: number): void => this.onMessage(message, pending, status);
      const isPending = (): boolean => this.pending.has(id);
      const sending = async (): Promise<void> => {
        const status = (await this.#carrier?.send({ text, headers, operation, receive, isPending })) as number;
        if (!hasResponses || !isPending()) return;
        throw new ClientError('closed', `The response to ${method} ended before its result`, { status });
      };
      sending().catch((error) => pending.reject(asClientError(error)));
    });
  }

  /** Sends a notification or a response. */
  async send(text: string, operation: Operation, headers?: Request['headers']): Promise<void> {
    const delivery = { text: this.#outgoing(text), operation, headers, receive() {}, isPending: () => false };
    try {
      await this.#carrier?.send(delivery);
    } catch (error) {
      throw asClientError(error);
    }
  }

  /** Like `send`, where a failure is only reported, and given as the result. */
  post(text: string, options: CallOptions): Promise<unknown> {
    return this.#runtime
      .deliver(options, (operation) => this.send(text, operation))
      .catch((error) => {
        if (this.isOpen && !this.#runtime.isClosed) this.#config.note(`A message was not sent: ${messageOf(error)}`);
        return error;
      });
  }

  onMessage(message: unknown, about?: Pending, status?: number): void {
    if (!this.isOpen) return;
    this.received++;
    const { options, limits } = this.#config;
    if (options.onMessage) this.#config.callBack(options.onMessage, 'received', textOf(message));
    const parsed = parseMessage(message, limits);
    if (parsed.kind !== 'batch') this.#receive(parsed, message, about, status);
    for (const each of parsed.kind === 'batch' ? parsed.messages : []) {
      const member = parseMessage(each, limits);
      this.#receive(member, each, about, status);
      // One report is enough for a batch, which may hold millions of faults.
      if (member.kind === 'invalid' || member.kind === 'batch') break;
    }
  }

  onClose(cause?: unknown): void {
    this.close(asClientError(cause ?? 'the server closed it'));
  }

  /** Fails whatever is pending with `error`. Never rejects. */
  close(error = new ClientError('closed', 'The connection is closed')): Promise<void> {
    if (this.isOpen) {
      this.closedBy = error;
      for (const pending of this.pending.values()) pending.reject(error);
      for (const callback of this.whenClosed) callback(error);
    }
    const release = (): void => void this.#runtime.connections.delete(this);
    if (this.#carrier) this.#closing ??= (async () => this.#carrier?.close())().then(release, release);
    return this.#closing ?? Promise.resolve();
  }

  closeWhenIdle(): void {
    this.#isRetired = true;
    if (this.pending.size === 0) this.close();
  }

  #receive(parsed: ParsedMessage, raw: unknown, about: Pending | undefined, status: number | undefined): void {
    if (parsed.kind === 'response') {
      this.#answer(parsed.message, about, status);
    } else if (parsed.kind === 'notification') {
      const concerned = this.#concerned(parsed.message) ?? about;
      (concerned?.inbox ?? this.inbox)?.onNotification(parsed.message, concerned);
    } else if (parsed.kind === 'request') {
      this.inbox?.onRequest(parsed.message, about);
    } else {
      const fault = parsed.kind === 'invalid' ? parsed.error.message : 'Invalid message: a batch within a batch';
      const envelope = envelopeOf(raw, this.#config.limits);
      const repaired = parseMessage(envelope, this.#config.limits);
      if (repaired.kind !== 'invalid' && !this.#config.options.strict) {
        this.#config.report(`A message needed repair. ${fault}`);
        this.#receive(repaired, envelope, about, status);
        return;
      }
      // Only a response's id can name one of our requests. The ids of the server's own requests are unrelated.
      const spoiled = (envelope.method === undefined && this.pending.get(envelope.id)) || about;
      const message = `The server sent something unusable. ${fault}: ${quote(textOf(raw))}`;
      if (spoiled) spoiled.reject(new ClientError('invalid', message, { ...(status && { status }) }));
      else this.#config.report(message);
    }
  }

  #answer({ id, result, error }: ResponseMessage, about: Pending | undefined, status: number | undefined): void {
    // Some servers refuse a discovery under an id of their own. After a slow start, the handshake is pending too.
    const opening = (): Pending | undefined =>
      [...this.pending.values()].findLast(({ opens, method }) => opens && (id == null || method !== 'initialize'));
    // An error on a request's own response is about that request, whatever id it has.
    const pending = error ? (about ?? (this.wasIssued(id) ? this.pending.get(id) : opening())) : this.pending.get(id);
    if (pending && error) pending.reject(new RemoteError(error, status));
    else if (pending && result && (about ?? pending) === pending) pending.resolve(result);
    else if (about) about.reject(invalid(`The server answered ${about.method} with another id`));
    else if (!this.wasIssued(id))
      this.#config.report(
        `The server answered a request that was never sent${error ? `: ${quote(error.message)}` : ''}`,
      );
  }

  #concerned({ params }: NotificationMessage): Pending | undefined {
    return this.pending.get(
      valueAt(params, ['_meta', metaKeys.subscriptionId]) ?? this.inbox?.idOf?.(params?.progressToken),
    );
  }

  /** Whether a request once had this id, so that a message about it is late rather than wrong. */
  wasIssued(id: unknown): boolean {
    return typeof id === 'number' && id > 0 && id <= this.#lastId;
  }

  #outgoing(json: string): string {
    if (this.closedBy) throw this.closedBy;
    const text = wellFormed(json);
    if (isLargerThan(text, this.messageBytes))
      throw invalid(`The message is over ${this.messageBytes} bytes (limits.messageBytes)`);
    this.#config.callBack(this.#config.options.onMessage, 'sent', text);
    return text;
  }
}

function cancellation(requestId: number, { message }: Error): string {
  return encodeNotification('notifications/cancelled', { requestId, reason: message });
}

function textOf(message: unknown): string {
  if (isBytes(message)) return new TextDecoder().decode(message);
  return typeof message === 'string' ? message : String(JSON.stringify(message));
}

/**
 * A faulty message's members, without the nulls that some servers write for `error`, `result`, `params` and `id`, and
 * with `{}` for a `result` or `params` of `[]`.
 */
function envelopeOf(message: unknown, { jsonDepth, jsonValues }: ClientLimits): JsonRecord {
  try {
    const text = isBytes(message) ? fromUtf8(message) : message;
    const outline = typeof text === 'string' && outlineOf(text);
    // A message over a limit is not parsed. Its id is enough to find the call that must fail.
    if (outline && (outline.depth > jsonDepth || outline.values > jsonValues)) {
      return outline.hasMethod ? {} : { id: outline.id };
    }
    const value = typeof text === 'string' ? JSON.parse(text) : text;
    const members = Object.entries(isRecord(value) ? value : {}).filter(([, member]) => member !== null);
    const envelope = Object.fromEntries(members);
    for (const name of ['result', 'params']) if (isEmptyList(envelope[name])) envelope[name] = {};
    return envelope;
  } catch {
    return {};
  }
}
