import { type Facts, readFacts } from '../../../generated/facts.js';
import { internalError, McpError, serverFault } from '../../protocol/errors.js';
import { isLargerThan, type JsonRecord } from '../../protocol/json.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import { encodeError, encodeResult } from '../../protocol/wire/encode-message.js';
import type { RequestMessage } from '../../protocol/wire/parse-message.js';
import type { Retry } from '../asking/rounds.js';
import type { Dialect } from '../pipeline/dialect.js';
import { headerFacts } from '../pipeline/header-facts.js';
import { report } from '../pipeline/request-context.js';
import { type Link, noLocals, type Round } from '../pipeline/round.js';
import { type CallerId, callerIdOf } from '../runtime/caller.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Shares } from '../runtime/shares.js';
import type { Channel } from './channel.js';
import type { Service } from './service.js';

/** Stands between the wire of some revisions and the one model inside. */
export interface Edge {
  /** Serves a request, and gives its result as JSON text. */
  answer(call: Call): Promise<string>;
  /** Serves a notification, which is passed as a call that gets no reply. */
  hear(call: Call): Promise<string>;
}

interface RoundInput extends Pick<Round, 'dialect' | 'mirror'> {
  /** Where the protocol's facts are read from, in the model's terms. Default: the request's own `_meta`. */
  readonly declared?: JsonRecord;
  readonly retry?: Retry | undefined;
}

/** A message up to this length is sent however much is unread, as an error in its place would be about as large. */
export const alwaysSent = 4096;

const nobody = /* @__PURE__ */ Object.freeze({});

/** The error for a client that reads too slowly. It is no 503, which would say that nothing has run. */
function leftUnread(): McpError {
  const limits = '(limits.unreadBytes), or its share of limits.totalUnreadBytes';
  return serverFault(`A message was dropped. The client left too many bytes unread ${limits}`);
}

/** One request in flight. It holds all the request's mutable state, and sees to it that it settles exactly once. */
export class Call implements Link {
  readonly service: Service;
  readonly request: RequestMessage;
  readonly channel: Channel;
  readonly callerId: CallerId;
  progress = -Infinity;
  readonly #runtime: Runtime;
  /** The limit that this call counts against: that of requests, or that of listens. */
  #counted: Shares | undefined;
  #dialect: Dialect | undefined;
  #settled = false;
  /** Set once the request counts as a listen. */
  #release: (() => void) | undefined;
  #isWindingDown = false;
  #stopReason: Error | undefined;
  #controller: AbortController | undefined;

  constructor(service: Service, request: RequestMessage, channel: Channel) {
    this.service = service;
    this.#runtime = service.runtime;
    this.request = request;
    this.channel = channel;
    this.callerId = channel.callerId ?? callerIdOf(channel.identity);
    this.#runtime.load.hasServed = true;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopReason) this.#controller.abort(this.#stopReason);
    return this.#controller.signal;
  }

  get isCancelled(): boolean {
    return this.#stopReason !== undefined;
  }

  get isSettled(): boolean {
    return this.#settled;
  }

  get isListen(): boolean {
    return this.#release !== undefined;
  }

  get streams(): boolean {
    return this.channel.streams;
  }

  get auth(): Link['auth'] {
    return this.channel.http?.auth;
  }

  get httpRequest(): Request | undefined {
    return this.channel.http?.request();
  }

  /** Serves the request. Never rejects. */
  async run(edge: Pick<Edge, 'answer'>): Promise<void> {
    try {
      this.service.lifecycle.assertReady();
      this.#counted = this.#runtime.load.countRequest(this.callerId);
      const text = this.withinLimit(encodeResult(this.request.id, await edge.answer(this)));
      if (!this.#hasRoomFor(text)) throw leftUnread();
      if (this.#settle()) this.channel.reply(text);
    } catch (thrown) {
      this.#replyWithError(thrown);
    }
  }

  newRound({ dialect, declared, retry, mirror }: RoundInput): Round {
    const { channel } = this;
    const { server, runtime } = this.service;
    this.#dialect ??= dialect;
    let facts: Facts | undefined;
    const read = (): Facts => {
      const sent = channel.http?.headers() ?? channel.headers;
      const headers = sent && headerFacts(sent, runtime.auth?.header);
      const given = { headers, remoteAddress: channel.http?.remoteAddress(), ...channel.identity, ...retry };
      facts = readFacts(this.request, given, declared);
      return facts;
    };
    return {
      runtime,
      server,
      log: runtime.log,
      link: this,
      callerId: this.callerId,
      identity: channel.identity ?? nobody,
      dialect,
      facts: () => facts ?? read(),
      locals: channel.locals ?? noLocals,
      mirror,
      lifetime: channel.http?.lifetime,
      journal: { recalled: retry?.journal },
    };
  }

  notify(method: string, params: object, replaceable = false): Promise<void> | undefined {
    const text = this.#settled ? undefined : this.#dialect?.notification(method, params);
    if (text === undefined) return undefined;
    if (this.#hasRoomFor(this.withinLimit(text))) return this.channel.send(text, replaceable);
    this.fail(leftUnread());
    return undefined;
  }

  hold(): Promise<void> {
    if (this.#settled) return Promise.resolve();
    const listens = this.#runtime.load.countListen(this.callerId);
    this.#counted?.add(this.callerId, -1);
    this.#counted = listens;
    const expiresAt = this.channel.identity?.expiresAt;
    const expiry = expiresAt === undefined ? undefined : backgroundTimer(expiresAt - Date.now(), () => this.windDown());
    return new Promise<void>((resolve) => {
      this.#release = resolve;
      if (this.#isWindingDown) resolve();
    }).finally(() => clearTimeout(expiry));
  }

  /** Asks a listen to end with its result, even one that has yet to begin. Other requests end by themselves. */
  windDown(): void {
    this.#isWindingDown = true;
    this.#release?.();
  }

  /** The caller has given up: the handler's signal fires, and nothing more is sent. */
  cancel(reason = 'The client cancelled the request'): void {
    if (!this.#settle()) return;
    this.channel.abandon();
    this.#stop(reason);
  }

  /** The server gives up: the caller gets `error`, and the handler's signal fires. */
  fail(error: McpError): void {
    if (this.#settled) return;
    this.#replyWithError(error);
    this.#stop(error.message);
  }

  /** Gives a message's text back, unless it is too large to be sent. */
  withinLimit(text: string): string {
    const { messageBytes } = this.#runtime.limits;
    if (!isLargerThan(text, messageBytes)) return text;
    throw serverFault(`The server's message is over ${messageBytes} bytes (limits.messageBytes)`);
  }

  #replyWithError(thrown: unknown): void {
    let error: McpError;
    let text: string;
    try {
      if (!(thrown instanceof McpError)) throw thrown;
      error = this.#dialect?.error(thrown) ?? thrown;
      text = this.withinLimit(encodeError(this.request.id, error));
      if (!this.#hasRoomFor(text)) {
        error = leftUnread();
        text = encodeError(this.request.id, error);
      }
    } catch (fault) {
      report(fault, this.newRound({}));
      error = serverFault(internalError.message);
      text = encodeError(this.request.id, error);
    }
    if (this.#settle()) this.channel.reply(text, error);
  }

  /** Whether the caller has taken enough of what it was sent over HTTP to be sent this too. */
  #hasRoomFor({ length }: string): boolean {
    const { http } = this.channel;
    if (!http || length <= alwaysSent) return true;
    const { limits, load } = this.#runtime;
    return (http.backlog ?? 0) <= limits.unreadBytes && load.unread.passes(this.callerId, length);
  }

  /** Marks the request as settled and frees its place. Returns false if it was already settled. */
  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    this.#counted?.add(this.callerId, -1);
    this.windDown();
    return true;
  }

  #stop(reason: string): void {
    this.#stopReason = new DOMException(reason, 'AbortError');
    this.#controller?.abort(this.#stopReason);
  }
}
