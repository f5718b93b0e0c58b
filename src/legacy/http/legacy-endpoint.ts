import { errorCodes } from '../../../generated/constants.js';
import { Refusal, unavailable } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { BusyMap } from '../../protocol/support/busy-map.js';
import type { ParsedMessage, RequestMessage } from '../../protocol/wire/parse-message.js';
import { callerIdOf } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { SharedState } from '../../server/runtime/shared-state.js';
import { Call } from '../../server/serving/call.js';
import { cancellationIn } from '../../server/serving/cancellation.js';
import { isHandshake } from '../../server/serving/era.js';
import type { Service } from '../../server/serving/service.js';
import { shuttingDown } from '../../server/serving/shutting-down.js';
import type { SessionEndpoint } from '../../transports/http/endpoint.js';
import { EventStream } from '../../transports/http/event-stream.js';
import { type Exchange, senderOf } from '../../transports/http/exchange.js';
import { type Accepted, acceptedBy } from '../../transports/http/media-types.js';
import type { OpenCalls } from '../../transports/open-calls.js';
import { tooMuchUnread } from '../../transports/outbox.js';
import { BatchReply, isAnswered, membersOf } from '../server/batch.js';
import { dialectOf, negotiate } from '../server/dialect.js';
import { LegacyEdge } from '../server/legacy-edge.js';
import type { Handshake, ServedSession } from '../server/session.js';
import { HttpSession } from './http-session.js';
import { PostReply } from './post-reply.js';
import { SessionIds } from './session-ids.js';
import { SessionStreams } from './session-streams.js';
import { type Signal, Switchboard } from './switchboard.js';

/** The last revision whose clients send no version header. */
const assumedRevision = '2025-03-26';

/** One request among those that are opening the same session. */
interface PlaceInLine {
  isThrough: boolean;
  wakeNext?(): void;
}

/** Streamable HTTP as the handshake revisions have it. */
export class LegacyEndpoint implements SessionEndpoint {
  readonly #service: Service;
  readonly #runtime: Runtime;
  readonly #shared: SharedState;
  readonly #open: OpenCalls;
  /** Absent where no session is issued. */
  readonly #ids: SessionIds | undefined;
  readonly #switchboard: Switchboard;
  readonly #streams: SessionStreams;
  /** For each session id that is being opened, the last request in line. */
  readonly #arriving = new BusyMap<string, PlaceInLine>();

  constructor(service: Service, open: OpenCalls, issuesSessions: boolean) {
    this.#service = service;
    this.#runtime = service.runtime;
    this.#shared = new SharedState(service.runtime);
    this.#open = open;
    this.#ids = issuesSessions ? new SessionIds(this.#shared, service.runtime) : undefined;
    this.#switchboard = new Switchboard(this.#shared, service.runtime);
    this.#streams = new SessionStreams(service, this.#switchboard);
  }

  async post(parsed: ParsedMessage, exchange: Exchange, accepted: Accepted): Promise<void> {
    const session =
      parsed.kind === 'request' && isHandshake(parsed)
        ? this.#newSession(parsed.message, exchange)
        : ((await this.#sessionOf(exchange)) ?? this.#noSession(exchange));
    const { limits } = this.#runtime;
    const members = parsed.kind === 'batch' ? membersOf(parsed.messages, session.dialect, limits) : [parsed];
    if (!members.some(isAnswered)) {
      await this.#relay(members, session, exchange);
      return exchange.respond(202, {});
    }
    const reply = new PostReply(exchange, accepted, (resumable) =>
      resumable && session instanceof HttpSession
        ? this.#streams.forPost(session, exchange)
        : new EventStream(exchange, limits),
    );
    if (session instanceof HttpSession) reply.streamIfSlow();
    const batch = parsed.kind === 'batch' ? new BatchReply(members, limits, (text) => reply.end(text)) : undefined;
    for (const member of members) {
      if (member.kind === 'request') this.#serve(member.message, session, exchange, reply, batch);
    }
    // Relayed last, as a batch may cancel one of its own requests. A bus failure is ignored: it has been logged, and
    // the response belongs to the batch's replies.
    if (batch) await this.#relay(members, session, exchange).catch(() => {});
  }

  async manage(exchange: Exchange): Promise<void> {
    const session = (await this.#sessionOf(exchange)) as HttpSession;
    if (exchange.method === 'DELETE') {
      await session.end();
      return exchange.respond(204, {});
    }
    if (!acceptedBy(exchange.header('accept')).events) {
      throw new Refusal(406, { message: 'Accept must allow text/event-stream' });
    }
    if (this.#open.isClosing) throw unavailable(shuttingDown);
    await this.#streams.serveGet(session, exchange);
  }

  /** Ends the GET streams now, and stops hearing of cancellations and answers once `drained` resolves. */
  async close(drained: Promise<void>): Promise<void> {
    this.#streams.close();
    await drained;
    this.#switchboard.close();
  }

  /** Hands notifications to their handlers, and passes cancellations and answers on to the session's running requests. */
  async #relay(members: readonly ParsedMessage[], session: ServedSession, http: Exchange): Promise<void> {
    for (const member of members) {
      if (member.kind === 'notification')
        this.#open.hear(this.#service, member.message, senderOf(http), new LegacyEdge(session));
    }
    if (!(session instanceof HttpSession)) return;
    for (const signal of members.flatMap(signalOf)) await session.signal(signal);
  }

  /** A disconnect does not cancel: the client may come back for the answer. */
  #serve(
    request: RequestMessage,
    session: ServedSession,
    exchange: Exchange,
    reply: PostReply,
    batch?: BatchReply,
  ): void {
    const end: PostReply['end'] = (text, error) => {
      if (batch) batch.add(request.id, text);
      else reply.end(text, error);
      disconnect?.();
      this.#open.delete(call);
    };
    const call: Call = new Call(this.#service, request, {
      http: exchange,
      identity: exchange.identity,
      locals: exchange.locals,
      callerId: exchange.callerId,
      streams: reply.accepted.events,
      send: (text, replaceable) => {
        if (!reply.isOverfull) return reply.send(text, replaceable && !batch);
        call.fail(tooMuchUnread(this.#runtime.limits.unreadBytes));
        return undefined;
      },
      reply: end,
      abandon: () => end(undefined),
    });
    const disconnect =
      session instanceof HttpSession
        ? this.#switchboard.connect(session.key, (signal) => heed(signal, call, session))
        : undefined;
    this.#open.start(call, new LegacyEdge(session));
  }

  #newSession({ params }: RequestMessage, exchange: Exchange): ServedSession {
    const dialect = negotiate(this.#runtime, params?.protocolVersion);
    const begin = async (handshake: Handshake): Promise<boolean> => {
      const id = await this.#ids?.issue(dialect.revision, handshake, exchange);
      if (id) exchange.extraHeaders = { ...exchange.extraHeaders, 'mcp-session-id': id };
      return id !== undefined;
    };
    return { dialect, handshake: { capabilities: {} }, settings: {}, begin };
  }

  async #sessionOf(exchange: Exchange): Promise<HttpSession | undefined> {
    const id = exchange.header('mcp-session-id');
    // If this endpoint issues no session ids, any that arrives was added by the hosting platform, and is ignored.
    if (id === undefined || !this.#ids) return undefined;
    this.#requireServed(exchange.header('mcp-protocol-version'));
    const before = this.#arriving.get(id);
    const place: PlaceInLine = { isThrough: false };
    this.#arriving.set(id, place);
    try {
      const ticket = await this.#ids.open(id, exchange.identity);
      exchange.callerId = callerIdOf(exchange.identity, ticket.key);
      const dialect = dialectOf(ticket.revision);
      return await new HttpSession(ticket, dialect, exchange.callerId, this.#shared, this.#switchboard).open();
    } finally {
      // Requests of one session go on in order of arrival, so that a cancellation cannot overtake its request.
      if (before && !before.isThrough) await new Promise<void>((wakeNext) => Object.assign(before, { wakeNext }));
      place.isThrough = true;
      place.wakeNext?.();
      if (this.#arriving.get(id) === place) this.#arriving.delete(id);
    }
  }

  /** Without a session, all that is known of a client is its revision. */
  #noSession(exchange: Exchange): ServedSession {
    const revision = exchange.header('mcp-protocol-version') ?? assumedRevision;
    this.#requireServed(revision);
    return { dialect: dialectOf(revision), handshake: { capabilities: {} }, settings: {}, begin: () => false };
  }

  #requireServed(requested: string | undefined): void {
    const { legacyRevisions, revisions: supported } = this.#runtime;
    if (requested === undefined || legacyRevisions.includes(requested)) return;
    const message = `Unsupported protocol version ${quote(requested)}`;
    throw new Refusal(400, { code: errorCodes.UnsupportedProtocolVersion, message, data: { supported, requested } });
  }
}

function signalOf(parsed: ParsedMessage): Signal[] {
  if (parsed.kind === 'response') return [{ kind: 'response', response: parsed.message }];
  const cancellation = parsed.kind === 'notification' && cancellationIn(parsed.message);
  return cancellation ? [{ kind: 'cancel', ...cancellation }] : [];
}

/** Says whether the signal was an answer that this call awaited. */
function heed(signal: Signal, call: Call, session: HttpSession): boolean {
  if (signal.kind === 'cancel' && signal.requestId === call.request.id) call.cancel(signal.reason);
  else if (signal.kind === 'end') call.cancel('The client ended its session');
  if (signal.kind !== 'response') return false;
  const awaiting = session.awaited.get(signal.response.id);
  awaiting?.(signal.response);
  return awaiting !== undefined;
}
