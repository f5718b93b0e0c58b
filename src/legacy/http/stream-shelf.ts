import { backgroundTimer } from '../../protocol/support/timers.js';
import type { Limits } from '../../server/api/limits.js';
import { Shares } from '../../server/runtime/shares.js';
import type { Exchange } from '../../transports/http/exchange.js';
import type { HttpSession } from './http-session.js';
import { ResumableStream } from './resumable-stream.js';

const mostIdle = 1_000;
const mostKeptBytes = 64 * 1024 * 1024;

/**
 * The streams that this process can resume. An idle one (ended, or a GET stream with no reader) is kept for
 * `limits.resumeMs`. When there are too many, the oldest of a caller who holds at least the average goes first.
 */
export class StreamShelf {
  /** The bytes of the events that are kept for a replay. */
  readonly #kept = new Shares(mostKeptBytes);
  readonly #limits: Limits;
  readonly #streams = new Map<string, ResumableStream>();
  /** The idle streams, oldest first, each with the time at which it expires. */
  readonly #idle = new Map<ResumableStream, number>();
  readonly #idlePlaces = new Shares(mostIdle);
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  open(kind: 'post' | 'get', session: HttpSession, exchange: Exchange): ResumableStream {
    const stream = new ResumableStream(kind, session, exchange, this.#limits, this.#kept);
    this.#streams.set(stream.id, stream);
    return stream;
  }

  find({ key }: HttpSession, id: string): ResumableStream | undefined {
    const stream = this.#streams.get(id);
    return stream?.sessionKey === key ? stream : undefined;
  }

  /** Marks a stream as idle. After `limits.resumeMs` it is ended and forgotten. */
  markIdle(stream: ResumableStream): void {
    if (!this.#streams.has(stream.id)) return;
    this.markBusy(stream);
    this.#idle.set(stream, Date.now() + this.#limits.resumeMs);
    this.#idlePlaces.add(stream.callerId, 1);
    this.#shed(this.#idlePlaces);
    this.#shed(this.#kept);
    this.#sweep();
  }

  markBusy(stream: ResumableStream): void {
    if (this.#idle.delete(stream)) this.#idlePlaces.add(stream.callerId, -1);
  }

  #shed(shares: Shares): void {
    for (const stream of this.#idle.keys()) {
      if (shares.total <= shares.limit) return;
      if (shares.holdsMuch(stream.callerId)) this.#remove(stream);
    }
  }

  #sweep(): void {
    for (const [stream, until] of this.#idle) {
      if (until > Date.now()) {
        this.#timer ??= backgroundTimer(until - Date.now(), () => {
          this.#timer = undefined;
          this.#sweep();
        });
        return;
      }
      this.#remove(stream);
    }
  }

  #remove(stream: ResumableStream): void {
    this.markBusy(stream);
    this.#streams.delete(stream.id);
    stream.end();
    stream.forget();
  }
}
