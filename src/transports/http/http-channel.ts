import { httpStatusOfError } from '../../../generated/constants.js';
import { type McpError, Refusal } from '../../protocol/errors.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import type { Limits } from '../../server/api/limits.js';
import type { Channel } from '../../server/serving/channel.js';
import { tooMuchUnread } from '../outbox.js';
import { EventStream } from './event-stream.js';
import type { Exchange } from './exchange.js';
import type { Accepted } from './media-types.js';

const jsonHeaders = { 'content-type': 'application/json' };

export function respondWithJson(exchange: Exchange, text: string, error?: Pick<McpError, 'code'>): void {
  if (error instanceof Refusal) exchange.respond(error.status, { ...jsonHeaders, ...error.headers }, text);
  else exchange.respond((error && httpStatusOfError[error.code]) ?? 200, jsonHeaders, text);
}

/**
 * Answers with JSON, or with an event stream if a notification is sent or `keepAliveMs` passes first. No headers are
 * sent until then, since an error determines the HTTP status.
 */
export class HttpChannel implements Channel {
  readonly http: Exchange;
  readonly identity: Exchange['identity'];
  readonly locals: Exchange['locals'];
  readonly callerId: Exchange['callerId'];
  readonly streams: boolean;
  readonly #accepted: Accepted;
  readonly #limits: Limits;
  readonly #onEnd: () => void;
  readonly #fail: (error: McpError) => void;
  readonly #silence: ReturnType<typeof setTimeout> | undefined;
  #stream: EventStream | undefined;

  constructor(
    exchange: Exchange,
    accepted: Accepted,
    limits: Limits,
    onEnd: () => void,
    fail: (error: McpError) => void,
  ) {
    this.http = exchange;
    this.identity = exchange.identity;
    this.locals = exchange.locals;
    this.callerId = exchange.callerId;
    this.streams = accepted.events;
    this.#accepted = accepted;
    this.#limits = limits;
    this.#onEnd = onEnd;
    this.#fail = fail;
    // A proxy cuts a response that says nothing for long, and only a stream can be kept alive.
    if (accepted.events) this.#silence = backgroundTimer(limits.keepAliveMs, () => this.#events().sendRaw(':\n\n'));
  }

  send(text: string, replaceable: boolean): Promise<void> | undefined {
    if (this.#stream?.isOverfull) this.#fail(tooMuchUnread(this.#limits.unreadBytes));
    else if (this.#accepted.events) return this.#events().send(text, replaceable);
    return undefined;
  }

  reply(text: string, error?: McpError): void {
    clearTimeout(this.#silence);
    if (this.#stream || !(error || this.#accepted.json)) this.#events().end(text);
    else respondWithJson(this.http, text, error);
    this.#onEnd();
  }

  /** Only a disconnect cancels, so there is no response left to end. */
  abandon(): void {
    clearTimeout(this.#silence);
    this.#onEnd();
  }

  #events(): EventStream {
    this.#stream ??= new EventStream(this.http, this.#limits);
    return this.#stream;
  }
}
