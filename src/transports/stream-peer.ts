import { errorCodes } from '../../generated/constants.js';
import type { Error as ErrorObject, RequestId } from '../../generated/types.js';
import { internalError, messageOf } from '../protocol/errors.js';
import { BusyMap } from '../protocol/support/busy-map.js';
import { encodeError } from '../protocol/wire/encode-message.js';
import {
  type NotificationMessage,
  type ParsedMessage,
  parseMessage,
  parseOlderMessage,
  type RequestMessage,
} from '../protocol/wire/parse-message.js';
import { callerIdOf } from '../server/runtime/caller.js';
import { Call, type Edge } from '../server/serving/call.js';
import { cancellationIn, encodeCancellation } from '../server/serving/cancellation.js';
import type { Sender } from '../server/serving/channel.js';
import { batchRefusal } from '../server/serving/direct.js';
import { declaresVersion, isHandshake, isPing } from '../server/serving/era.js';
import type { Service } from '../server/serving/service.js';
import { OpenCalls } from './open-calls.js';
import { type Outbox, tooMuchUnread } from './outbox.js';

/** The session of a client that begins with a handshake. */
export interface PeerSession {
  /** Whether its handshake has succeeded. */
  readonly hasBegun: boolean;
  receive(parsed: ParsedMessage): void;
  close(): void;
}

/** @param first The message that opens it, which is then given to its `receive`. */
export type OpenSession = (peer: StreamPeer, first: ParsedMessage) => Promise<PeerSession>;

/** Serves one peer whose requests all share a pair of streams, as over stdio. */
export class StreamPeer {
  readonly service: Service;
  readonly caller: Sender;
  readonly #outbox: Outbox;
  readonly #startSession: OpenSession;
  readonly #open = new OpenCalls();
  readonly #byId = new BusyMap<RequestId, Call>();
  /** The older client's session, once it has started one. */
  #session: PeerSession | undefined;
  /** While a session's code loads, what arrives waits here, so that order is kept. */
  #held: ParsedMessage[] | undefined;
  #loading: Promise<void> | undefined;

  constructor(service: Service, outbox: Outbox, caller: Sender, openSession: OpenSession) {
    this.service = service;
    this.#startSession = openSession;
    this.#outbox = outbox;
    this.caller = { ...caller, callerId: callerIdOf(caller.identity, Symbol()) };
  }

  receive(input: Uint8Array | string): void {
    const { limits } = this.service.runtime;
    const parsed = parseMessage(input, limits);
    const older = parsed.kind === 'invalid' ? parseOlderMessage(input, limits) : undefined;
    const isOlder =
      older && !declaresVersion(older) && (this.#session?.hasBegun || this.#held || this.#opensSession(older));
    const message = isOlder ? older : parsed;
    if (this.#held) this.#held.push(message);
    else if (this.#opensSession(message)) this.#loading = this.#receiveInOrder([message]);
    else this.#deliver(message);
  }

  /** @param collect Takes the reply, or `undefined` for none, in place of the stream. */
  serve(request: RequestMessage, edge: Edge, collect?: (text: string | undefined) => void): void {
    const { id } = request;
    const reply = collect ?? ((text: string): void => this.send(text));
    if (this.#byId.has(id)) {
      reply(encodeError(id, { code: errorCodes.InvalidRequest, message: 'A request with this id is still running' }));
      return;
    }
    const forget = (): void => {
      this.#byId.delete(id);
      this.#open.delete(call);
    };
    // The members are listed by name, as a spread here would add a tenth to the time of a call.
    const { identity, locals, headers, callerId } = this.caller;
    const call: Call = new Call(this.service, request, {
      identity,
      locals,
      headers,
      callerId,
      streams: true,
      send: (text, replaceable) => this.#send(call, text, replaceable),
      reply: (text) => {
        reply(text);
        // A listen has no stream of its own to close here, so a cancellation tells the client that it has ended.
        if (call.isListen) this.send(encodeCancellation(id));
        forget();
      },
      abandon: () => {
        this.#outbox.withdraw(call);
        collect?.(undefined);
        forget();
      },
    });
    this.#byId.set(id, call);
    this.#open.start(call, edge);
  }

  notice(notification: NotificationMessage, edge: Edge): void {
    const cancellation = cancellationIn(notification);
    if (cancellation) this.#byId.get(cancellation.requestId)?.cancel(cancellation.reason);
    this.#open.hear(this.service, notification, this.caller, edge);
  }

  /** Sends a reply to the peer. Replies need no limit here, as input is not read while many wait. */
  send(text: string): void {
    this.#outbox.sendReply(text);
  }

  /** Sends a change notification that belongs to no request. It replaces an identical one that is still queued. */
  announce(text: string): void {
    this.#outbox.send(text, text);
  }

  refuse(id: RequestId | undefined, error: ErrorObject): void {
    this.send(encodeError(id, error));
  }

  /** Resolves once every request has been answered, which takes no longer than the grace time. */
  async close(graceMs = this.service.runtime.limits.graceMs): Promise<void> {
    while (this.#held) await this.#loading;
    await this.#open.close(graceMs);
    this.#session?.close();
  }

  #opensSession(parsed: ParsedMessage): boolean {
    const opens = isHandshake(parsed) || (isPing(parsed) && !this.#session);
    return opens && !declaresVersion(parsed) && this.service.runtime.legacyRevisions.length > 0;
  }

  #deliver(parsed: ParsedMessage): void {
    const session = this.#session;
    if (session && (session.hasBegun || isPing(parsed)) && !declaresVersion(parsed)) session.receive(parsed);
    else if (parsed.kind === 'request') this.serve(parsed.message, this.service.edge);
    else if (parsed.kind === 'notification') this.notice(parsed.message, this.service.edge);
    else if (parsed.kind === 'invalid') this.refuse(parsed.id, parsed.error);
    else if (parsed.kind === 'batch') this.refuse(undefined, batchRefusal);
  }

  async #receiveInOrder(held: ParsedMessage[]): Promise<void> {
    this.#held = held;
    for (const parsed of held) {
      if (this.#opensSession(parsed)) await this.#openSession(parsed);
      else this.#deliver(parsed);
    }
    this.#held = undefined;
  }

  async #openSession(first: ParsedMessage): Promise<void> {
    try {
      const session = await this.#startSession(this, first);
      session.receive(first);
      // A handshake that is refused leaves the session before it as it was.
      if (this.#session && !session.hasBegun) return;
      this.#session?.close();
      this.#session = session;
    } catch (error) {
      this.service.runtime.log.warn(`A handshake failed: ${messageOf(error)}`);
      if (first.kind === 'request') this.refuse(first.message.id, internalError);
    }
  }

  /**
   * Sends a request's notification. All requests share the stream, so when too many notifications are unread, the
   * sending request fails and the connection stays. Queued replies do not count, since pausing input bounds those.
   */
  #send(call: Call, text: string, replaceable: boolean): Promise<void> | undefined {
    const { unreadBytes } = this.service.runtime.limits;
    if (replaceable) {
      this.#outbox.send(text, call);
    } else if (this.#outbox.unreadNotifications > unreadBytes) {
      call.fail(tooMuchUnread(unreadBytes));
    } else {
      this.#outbox.send(text);
      return this.#outbox.room();
    }
    return undefined;
  }
}
