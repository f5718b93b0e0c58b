import { type McpError, Refusal } from '../../protocol/errors.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import type { Exchange } from '../../transports/http/exchange.js';
import { respondWithJson } from '../../transports/http/http-channel.js';
import type { Accepted } from '../../transports/http/media-types.js';

interface ReplyStream {
  readonly isOverfull: boolean;
  send(text: string, replaceable: boolean): Promise<void> | undefined;
  end(lastMessage?: string): void;
}

const slowMs = 1_000;

/** The response to an older client's POST: JSON, unless something must be sent ahead of the answer. */
export class PostReply {
  readonly accepted: Accepted;
  readonly #exchange: Exchange;
  readonly #openStream: (resumable: boolean) => ReplyStream;
  #stream: ReplyStream | undefined;
  #opening: ReturnType<typeof setTimeout> | undefined;

  constructor(exchange: Exchange, accepted: Accepted, openStream: (resumable: boolean) => ReplyStream) {
    this.#exchange = exchange;
    this.accepted = accepted;
    this.#openStream = openStream;
  }

  get isOverfull(): boolean {
    return this.#stream?.isOverfull ?? false;
  }

  /** Gives a slow call a stream, which is kept alive, even if it sends nothing before its answer. */
  streamIfSlow(): void {
    if (!this.accepted.events) return;
    this.#opening = backgroundTimer(slowMs, () => {
      this.#stream ??= this.#openStream(true);
    });
    // A client that disconnects before the stream opens has no event id to resume from, so none is opened.
    this.#exchange.onDisconnect(() => clearTimeout(this.#opening));
  }

  send(text: string, replaceable: boolean): Promise<void> | undefined {
    if (!this.accepted.events) return undefined;
    this.#stream ??= this.#openStream(true);
    return this.#stream.send(text, replaceable);
  }

  /** With no `text` the request was cancelled, and the response ends with no answer. */
  end(text: string | undefined, error?: McpError): void {
    clearTimeout(this.#opening);
    // To these clients a 404 means that the session is gone, so JSON-RPC errors travel with 200.
    const refusal = error instanceof Refusal ? error : undefined;
    if (!this.#stream && text !== undefined && (refusal || this.accepted.json)) {
      respondWithJson(this.#exchange, text, refusal);
    } else if (this.accepted.events) {
      // An event id would invite the client to come back for an answer that there will never be.
      (this.#stream ?? this.#openStream(text !== undefined)).end(text);
    } else {
      this.#exchange.respond(202, {});
    }
  }
}
