import { type Lazy, lazy } from '../../loading/lazy.js';
import { internalError, McpError, messageOf, Refusal } from '../../protocol/errors.js';
import { encodeError } from '../../protocol/wire/encode-message.js';
import {
  type NotificationMessage,
  type ParsedMessage,
  parseMessage,
  parseOlderMessage,
  type RequestMessage,
} from '../../protocol/wire/parse-message.js';
import { callerIdOf } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { Call } from '../../server/serving/call.js';
import { batchRefusal } from '../../server/serving/direct.js';
import { declaresVersion, isHandshake, isLegacyRevision } from '../../server/serving/era.js';
import type { Service } from '../../server/serving/service.js';
import { OpenCalls } from '../open-calls.js';
import { type Exchange, senderOf } from './exchange.js';
import { type AnyHostOptions, asLocals, authFor } from './host.js';
import { HttpChannel, respondWithJson } from './http-channel.js';
import { type Accepted, acceptedBy, isJson } from './media-types.js';
import { type HttpOptions, OriginPolicy } from './origin-policy.js';
import { serveWellKnown } from './well-known.js';

/** Serves the clients that begin with a handshake. Its methods throw a `Refusal` where they do not respond. */
export interface SessionEndpoint {
  post(parsed: ParsedMessage, exchange: Exchange, accepted: Accepted): Promise<void>;
  /** Answers a GET or a DELETE that names a session. */
  manage(exchange: Exchange): Promise<void>;
  /** @param drained Resolves once the running requests are answered. */
  close(drained: Promise<void>): Promise<void>;
}

/** What an entry hands to its endpoint. */
export interface EndpointParts {
  openSessions(service: Service, open: OpenCalls, issuesIds: boolean): Promise<SessionEndpoint>;
  servePage?(exchange: Exchange): Promise<void>;
}

/** The rules of Streamable HTTP, written once for the Fetch and Node handlers. */
export class Endpoint {
  readonly open = new OpenCalls();
  readonly #service: Service;
  readonly #runtime: Runtime;
  readonly #origins: OriginPolicy;
  readonly #auth: Runtime['auth'];
  readonly #locals: AnyHostOptions['locals'];
  readonly #servePage: EndpointParts['servePage'];
  readonly #sessions: Lazy<SessionEndpoint>;
  readonly #issuesIds: boolean;
  /** Set once an older client has turned up. */
  #opening: Promise<SessionEndpoint> | undefined;

  /** @param isOneProcess Whether every request reaches this process, so that session ids need no shared `secret`. */
  constructor(service: Service, options: HttpOptions & AnyHostOptions, isOneProcess: boolean, parts: EndpointParts) {
    this.#service = service;
    this.#runtime = service.runtime;
    this.#origins = new OriginPolicy(options);
    this.#auth = authFor(service.runtime, options);
    service.runtime.checkLocals(options.locals);
    this.#locals = options.locals;
    this.#servePage = options.playground === true ? parts.servePage : undefined;
    this.#issuesIds = isOneProcess || service.runtime.secrets !== undefined;
    this.#sessions = lazy(() => {
      this.#opening = parts.openSessions(service, this.open, this.#issuesIds);
      return this.#opening;
    });
  }

  /** Gives the exchange its response. Never rejects. */
  async handle(exchange: Exchange): Promise<void> {
    const { limits, uploads, load, log } = this.#runtime;
    const auth = this.#auth;
    exchange.auth = auth;
    exchange.unread = load.unread;
    let parsed: ParsedMessage | undefined;
    try {
      this.#origins.admitHost(exchange);
      if (this.isForMetadata(exchange)) return serveWellKnown(exchange, auth?.metadataAt(exchange.path()));
      this.#origins.admitOrigin(exchange);
      if (this.#origins.answerPreflight(exchange)) return;
      if (this.#servePage && asksForPage(exchange)) return await this.#servePage(exchange);
      const early = exchange.hasOtherReader && exchange.method === 'POST' ? readAhead(uploads, exchange) : undefined;
      if (auth) exchange.identity = await auth.authenticate(exchange, (text) => log.warn(text));
      if (this.#locals && !exchange.isAnswered) {
        exchange.locals = asLocals(await this.#locals(...exchange.hostArguments));
      }
      if (exchange.isAnswered) return;
      exchange.callerId = callerIdOf(exchange.identity, exchange.callerId);
      if (exchange.method !== 'POST') return await this.#manageSession(exchange);
      const accepted = negotiate(exchange);
      const body = await (early ?? uploads.read(exchange));
      parsed = parseMessage(body, limits);
      if (parsed.kind === 'invalid') parsed = this.#asOlder(body, exchange) ?? parsed;
      if (this.#isLegacy(parsed, exchange)) await (await this.#sessions()).post(parsed, exchange, accepted);
      else this.#receive(parsed, exchange, accepted);
    } catch (thrown) {
      if (!(thrown instanceof McpError)) log.warn(`An HTTP request failed: ${messageOf(thrown)}`);
      const error = thrown instanceof McpError ? thrown : new Refusal(500, internalError);
      respondWithJson(exchange, encodeError(parsed?.kind === 'request' ? parsed.message.id : undefined, error), error);
    }
  }

  /** Whether this asks for OAuth metadata. That needs no token, so that a missing document gives 404, not 401. */
  isForMetadata(exchange: Exchange): boolean {
    if (!this.#runtime.auth || !/^(GET|HEAD|OPTIONS)$/.test(exchange.method)) return false;
    return exchange.path().includes('/.well-known/');
  }

  /** Refuses new requests, and resolves once the running ones are answered. */
  async close(): Promise<void> {
    const drained = this.open.close(this.#runtime.limits.graceMs);
    // A load that failed was reported to its request, and has left nothing to close.
    await (await this.#opening?.catch(() => undefined))?.close(drained);
    await drained;
  }

  /** Parses an invalid message again, leniently. Gives it only if it then turns out to be an older client's. */
  #asOlder(body: unknown, exchange: Exchange): ParsedMessage | undefined {
    const parsed = parseOlderMessage(body, this.#runtime.limits);
    return this.#isLegacy(parsed, exchange) ? parsed : undefined;
  }

  #isLegacy(parsed: ParsedMessage, exchange: Exchange): boolean {
    const { legacyRevisions } = this.#runtime;
    if (declaresVersion(parsed) || parsed.kind === 'invalid' || legacyRevisions.length === 0) return false;
    const version = exchange.header('mcp-protocol-version');
    return isHandshake(parsed) || version === undefined || isLegacyRevision(version);
  }

  async #manageSession(exchange: Exchange): Promise<void> {
    const concernsSession = /^(GET|DELETE)$/.test(exchange.method) && exchange.header('mcp-session-id') !== undefined;
    if (concernsSession && this.#issuesIds && this.#runtime.legacyRevisions.length > 0)
      return (await this.#sessions()).manage(exchange);
    throw new Refusal(405, { message: 'Use POST' }, { allow: 'POST' });
  }

  #receive(parsed: ParsedMessage, exchange: Exchange, accepted: Accepted): void {
    if (parsed.kind === 'request') this.#serve(parsed.message, exchange, accepted);
    else if (parsed.kind === 'notification') this.#hear(parsed.message, exchange);
    else if (parsed.kind === 'invalid') respondWithJson(exchange, encodeError(parsed.id, parsed.error), parsed.error);
    else throw new Refusal(400, parsed.kind === 'batch' ? batchRefusal : { message: 'A client cannot send responses' });
  }

  #hear(notification: NotificationMessage, exchange: Exchange): void {
    this.open.hear(this.#service, notification, senderOf(exchange), this.#service.edge);
    exchange.respond(202, {});
  }

  #serve(request: RequestMessage, exchange: Exchange, accepted: Accepted): void {
    const channel = new HttpChannel(
      exchange,
      accepted,
      this.#runtime.limits,
      () => this.open.delete(call),
      (error) => call.fail(error),
    );
    const call: Call = new Call(this.#service, request, channel);
    exchange.onDisconnect(() => call.cancel('The client disconnected'));
    this.open.start(call, this.#service.edge);
  }
}

/** Starts reading the body before the token is checked. A failure surfaces only if the promise is later awaited. */
function readAhead(uploads: Runtime['uploads'], exchange: Exchange): Promise<unknown> {
  const reading = (async () => uploads.read(exchange))();
  reading.catch(() => {});
  return reading;
}

/** Whether this is a GET for HTML. A browser sends one when it opens the endpoint's address; no MCP client does. */
function asksForPage(exchange: Exchange): boolean {
  return exchange.method === 'GET' && /^text\/html\b/.test(exchange.header('accept') ?? '');
}

function negotiate(exchange: Exchange): Accepted {
  if (!isJson(exchange.header('content-type'))) {
    throw new Refusal(415, { message: 'Content-Type must be application/json' });
  }
  const accepted = acceptedBy(exchange.header('accept'));
  if (accepted.json || accepted.events) return accepted;
  throw new Refusal(406, { message: 'Accept must allow application/json or text/event-stream' });
}
