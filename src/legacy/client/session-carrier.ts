import type { Delivery } from '../../client/connecting/carrier.js';
import { ClientError, GaveUp, SessionExpired } from '../../client/errors.js';
import { Backoff, steadyMs } from '../../client/running/backoff.js';
import type { Operation } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { noTimeout, timeoutOf } from '../../client/timeout.js';
import { messageOf } from '../../protocol/errors.js';
import type { OnEvent, StreamPosition } from '../../transports/client/event-parser.js';
import { HttpCarrier } from '../../transports/client/http-carrier.js';
import {
  discard,
  type HttpEndpoint,
  httpError,
  isEventStream,
  responseIn,
} from '../../transports/client/http-endpoint.js';

/** How long closing waits for the answer to the DELETE that ends the session. */
const deleteWaitMs = 1_000;
/** The longest `retry` that is honoured. */
const longestRetryMs = 60_000;
/** A shorter `retry` is not taken as an invitation to poll. */
const shortestPollMs = 100;

const ping = (): string => JSON.stringify({ jsonrpc: '2.0', id: `ping-${Math.random()}`, method: 'ping' });

interface StreamWatcher {
  onMessage(data: string): void;
  /**
   * @param hasGap It is a reopening, so messages may have been missed: a restarted server replays none.
   * @param wasInvited The server had ended the last stream on purpose, and asked to be polled.
   */
  onOpen(hasGap: boolean, wasInvited: boolean): void;
  /** An attempt to open it has failed. */
  onDown(failure: unknown): void;
}

/** Streamable HTTP as the handshake revisions have it: a session id, a GET stream, and streams that resume. */
export class SessionCarrier extends HttpCarrier {
  readonly #runtime: ClientRuntime;
  readonly #headers: Record<string, string> = {};
  readonly #closing = new AbortController();
  #hadStream = false;
  #hasExpired = false;

  constructor(endpoint: HttpEndpoint, runtime: ClientRuntime) {
    super(endpoint);
    this.#runtime = runtime;
  }

  agree(revision: string): void {
    this.#headers['mcp-protocol-version'] = revision;
  }

  /**
   * Reads the GET stream, reopening it as the budget allows. Resolves if the server has none or the carrier closes,
   * and rejects on giving up.
   */
  async watch({ onMessage, onOpen, onDown }: StreamWatcher): Promise<void> {
    const { signal } = this.#closing;
    const read = async (operation: Operation): Promise<void> => {
      // The stream has no deadline, but the client's idle timeout says when its connection has gone silent.
      operation.silenceMs = timeoutOf(undefined, this.#runtime.config.options.timeout).idleMs;
      const position: StreamPosition = {};
      const backoff = new Backoff(this.#runtime.config.limits.reconnects);
      let wasInvited = false;
      for (let hasGap = false; ; hasGap = true) {
        let openedAt = Number.POSITIVE_INFINITY;
        const onEvent: OnEvent = (data, name) => {
          if (name !== 'message') return;
          backoff.reset();
          onMessage(data);
        };
        const attempt = new AbortController();
        const forget = operation.onStop(() => attempt.abort());
        const askedAt = performance.now();
        const failure = await this.#get(position, attempt.signal, operation)
          .then((response) => {
            openedAt = performance.now();
            // Some servers send no headers until they have an event, and their silence says nothing.
            operation.isRepeatable ||= openedAt - askedAt < steadyMs;
            onOpen(hasGap, wasInvited);
            return this.endpoint.readEvents(response, position, onEvent, operation);
          })
          .catch((error) => error);
        forget();
        attempt.abort();
        if (failure instanceof SessionExpired) throw failure;
        wasInvited = !failure && invitesPolling(position);
        if (performance.now() - openedAt > steadyMs || wasInvited) backoff.reset();
        if (isRefusal(failure)) {
          if (failure.kind === 'unauthorized') throw failure;
          if (!this.#hadStream) return;
          // The server may have refused only because it no longer has that event, so the next attempt names none.
          position.lastEventId = undefined;
        }
        if (openedAt === Number.POSITIVE_INFINITY) onDown(failure);
        const delay = backoff.next();
        if (delay === undefined) {
          const last = failure ? `. ${messageOf(failure)}` : '';
          throw new GaveUp(`The stream of changes keeps ending (limits.reconnects)${last}`, failure);
        }
        await operation.sleep(waitFor(position, delay));
      }
    };
    await this.#runtime.run({ signal, timeout: noTimeout }, read).catch((error) => {
      if (!signal.aborted && !this.#runtime.isClosed) throw error;
    });
  }

  override async close(): Promise<void> {
    this.#closing.abort();
    super.close();
    if (this.#hasExpired || !this.#headers['mcp-session-id']) return;
    const signal = AbortSignal.timeout(deleteWaitMs);
    discard(await this.endpoint.fetch({ method: 'DELETE', headers: this.#headers, signal }));
  }

  protected override async post(delivery: Delivery, signal: AbortSignal): Promise<Response> {
    const send = (text: string): Promise<Response> => super.post({ ...delivery, text, headers: this.#headers }, signal);
    const response = await send(delivery.text);
    if (response.status === 400 && this.#headers['mcp-session-id']) {
      const body = await this.endpoint.readBody(response);
      // A plain-text 400 may come from a call that ran ("the session is full"), so a ping must confirm the expiry.
      if (disownsSession(body) && (responseIn(body) || (await this.#isDisowning(await send(ping()))))) this.#expire();
      return new Response(body as BodyInit, response);
    }
    this.#throwIfExpired(response);
    const id = response.headers.get('mcp-session-id');
    if (id && response.ok && !this.#headers['mcp-protocol-version']) this.#headers['mcp-session-id'] = id;
    return response;
  }

  /** A stream that breaks off after an event with an id is picked up from there, so the request is not sent again. */
  protected override async exchange(delivery: Delivery, running: AbortController): Promise<number> {
    const position: StreamPosition = {};
    const canResume = (error?: unknown): boolean =>
      Boolean(position.lastEventId) && delivery.isPending() && !running.signal.aborted && !isFinal(error);
    const unlessResumable = (error: unknown): number => {
      if (canResume(error)) return 200;
      // The request may have run, so this must not read as a refusal after which it can be repeated.
      throw error instanceof SessionExpired && position.lastEventId ? new ClientError('closed', error.message) : error;
    };
    const status = await super.exchange(delivery, running, position).catch(unlessResumable);
    const backoff = new Backoff(this.#runtime.config.limits.reconnects);
    let refusal: ClientError | undefined;
    while (canResume()) {
      const delay = backoff.next();
      if (delay === undefined && refusal) throw refusal;
      if (delay === undefined) break;
      refusal = undefined;
      await delivery.operation.sleep(waitFor(position, delay));
      const before = position.lastEventId;
      await this.#get(position, running.signal, delivery.operation)
        .then((response) => this.readMessages(response, delivery, running, position))
        .then(() => invitesPolling(position) && backoff.reset())
        .catch((error) => {
          if (error?.kind !== 'http' || !isRefusal(error)) return void unlessResumable(error);
          refusal = new ClientError('closed', `The stream could not be resumed. ${error.message}`);
          // A Tenon replica says so if it does not hold the stream, and the next attempt may reach the one that does.
          if (!error.message.includes('resumed here')) throw refusal;
        });
      if (position.lastEventId !== before) backoff.reset();
    }
    return status;
  }

  async #get({ lastEventId }: StreamPosition, signal: AbortSignal, operation: Operation): Promise<Response> {
    const headers = {
      ...this.#headers,
      accept: 'text/event-stream',
      ...(lastEventId && { 'last-event-id': lastEventId }),
    };
    const response = await this.endpoint.fetch({ method: 'GET', headers, signal, operation });
    // Servers with no GET route also answer 404, so it means an expired session only if a stream has worked before.
    if (lastEventId || this.#hadStream) this.#throwIfExpired(response);
    if (response.status === 400) throw httpError(response, await this.endpoint.readBody(response));
    if (!response.ok || !isEventStream(response)) {
      discard(response);
      throw httpError(response);
    }
    this.#hadStream = true;
    return response;
  }

  async #isDisowning(response: Response): Promise<boolean> {
    if (response.status === 400) return disownsSession(await this.endpoint.readBody(response));
    discard(response);
    return response.status === 404;
  }

  #throwIfExpired(response: Response): void {
    if (response.status !== 404 || !this.#headers['mcp-session-id']) return;
    discard(response);
    this.#expire();
  }

  #expire(): never {
    this.#hasExpired = true;
    throw new SessionExpired();
  }
}

/** Whether the server answered with a status that trying again will not change. */
function isRefusal(error: unknown): error is ClientError {
  const status = error instanceof ClientError ? error.status : undefined;
  return status !== undefined && status < 500 && ![408, 409, 429].includes(status);
}

function isFinal(error: unknown): boolean {
  return error instanceof ClientError && (error.kind !== 'http' || isRefusal(error));
}

/**
 * Whether the body of a 400 says that the session is unknown, as many servers answer in place of 404. A JSON-RPC error
 * counts only if it has no id, since one with an id is about the request itself.
 */
function disownsSession(body: Uint8Array): boolean {
  const response = responseIn(body);
  if (response) return response.id == null && /\bsession|not initialized/i.test(response.error?.message ?? '');
  // Only whole words match, since plain text may quote an argument's name, such as `session_title`.
  return /\bsession(id)?\b|not initialized/i.test(new TextDecoder().decode(body));
}

/** A server that gives an event id and a `retry` may end a stream on purpose, any number of times. */
function invitesPolling({ lastEventId, retryMs = 0 }: StreamPosition): boolean {
  return Boolean(lastEventId) && retryMs >= shortestPollMs;
}

function waitFor({ retryMs }: StreamPosition, backoffMs: number): number {
  return Math.max(Math.min(retryMs ?? 0, longestRetryMs), backoffMs);
}
