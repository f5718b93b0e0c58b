import type { RequestId } from '../../../generated/types.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { BusyMap } from '../../protocol/support/busy-map.js';
import type { ResponseMessage } from '../../protocol/wire/parse-message.js';
import type { CallerId } from '../../server/runtime/caller.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import type { Sealer } from '../../server/runtime/sealer.js';
import { longestOnBus, type SharedState } from '../../server/runtime/shared-state.js';
import { Topic } from '../../server/runtime/topic.js';
import type { Subscribing } from '../server/session.js';
import type { SessionRecord } from './http-session.js';

/** What one request of a session tells the others, which may be running on any replica. */
export type Signal =
  | { readonly kind: 'cancel'; readonly requestId: RequestId; readonly reason?: string | undefined }
  | { readonly kind: 'response'; readonly response: ResponseMessage }
  | { readonly kind: 'settings'; readonly settings: SessionRecord }
  /** A new GET stream takes over from any other, so that no change is delivered twice. */
  | { readonly kind: 'listening'; readonly stream: string }
  | { readonly kind: 'end' };

/** Stands on the bus for a signal that is too long for it, and is in the store under this key. */
interface Pointer {
  readonly kind: 'stored';
  readonly key: string;
}

/** Receives a session's signals for one request or stream. Gives `true` if it consumed one, which stops delivery. */
type Line = (signal: Signal) => unknown;

const storedMs = 30_000;

/** Connects the running requests and open streams of each session. A session with none has no entry. */
export class Switchboard {
  /** Shared by all the sessions, since each request has a session object of its own. */
  readonly subscribing = new Set<Subscribing>();
  /** By session, a promise that resolves once its GET stream on this replica has applied a subscription change. */
  readonly following = new Map<string, Promise<unknown>>();
  readonly #lines = new BusyMap<string, Set<Line>>();
  readonly #topic: Topic<{ session: string; signal: Signal | Pointer }>;
  readonly #shared: SharedState;
  readonly #sharesStore: boolean;
  /** Present where other replicas may be running a session's requests. */
  readonly #askIds: Sealer<string> | undefined;
  #joined: Promise<void> | undefined;
  #closed = false;

  constructor(shared: SharedState, { sharesBus, sharesStore }: Runtime) {
    this.#sharesStore = sharesStore;
    this.#shared = shared;
    this.#askIds = sharesBus ? shared.sealer('ask') : undefined;
    this.#topic = new Topic(shared, 'sessions', ({ session, signal }) => {
      if (signal.kind !== 'stored') this.#deliver(session, signal);
      // A failing store has been logged.
      else if (this.#lines.has(session)) this.#fetch(session, signal).catch(() => {});
    });
  }

  /**
   * An id for a request to the client. With a shared bus it is sealed, so that any replica can verify that a long
   * response was asked for before storing it.
   */
  newAskId(session: string): Awaitable<string> {
    return this.#askIds?.seal(session) ?? crypto.randomUUID();
  }

  /** Resolves once signals arrive. The subscription is kept, as taking it for each call would cost a round trip. */
  ready(): Promise<void> {
    if (this.#closed) return Promise.resolve();
    this.#joined ??= this.#topic.join().catch((error) => {
      this.#joined = undefined;
      throw error;
    });
    return this.#joined;
  }

  /**
   * Sends a signal to the session on every replica. A response that this process awaits is not published, and neither
   * is a long signal, unless it holds settings or answers one of our requests.
   */
  async send(session: string, signal: Signal, caller: CallerId): Promise<void> {
    if (signal.kind === 'response' && this.#deliver(session, signal)) return;
    if (!this.#askIds || JSON.stringify(signal).length <= longestOnBus) {
      return this.#topic.publish({ session, signal }, caller);
    }
    const askId = signal.kind === 'response' ? String(signal.response.id) : undefined;
    const isAsked = askId !== undefined && askId.length < 200 && (await this.#askIds.open(askId)) === session;
    if (!isAsked && signal.kind !== 'settings') return void this.#deliver(session, signal);
    if (!this.#sharesStore) return this.#topic.publish({ session, signal }, caller);
    // One key for each ask, and one for the settings, so that sending the same again takes no more room.
    const key = `signal:${session}:${askId ?? ''}`;
    await this.#shared.for(caller).write(key, signal, storedMs);
    await this.#topic.publish({ session, signal: { kind: 'stored', key } }, caller);
  }

  noteFollowing(session: string, done: Promise<unknown>): void {
    this.following.set(session, done);
    done.then(() => this.following.get(session) === done && this.following.delete(session));
  }

  /** Gives the function that disconnects. */
  connect(session: string, line: Line): () => void {
    const lines = this.#lines.get(session) ?? new Set();
    this.#lines.set(session, lines.add(line));
    return () => {
      if (lines.delete(line) && lines.size === 0) this.#lines.delete(session);
    };
  }

  async #fetch(session: string, { key }: Pointer): Promise<void> {
    const signal = await this.#shared.read<Signal>(key);
    if (signal) this.#deliver(session, signal);
  }

  #deliver(session: string, signal: Signal): boolean {
    return [...(this.#lines.get(session) ?? [])].some((line) => line(signal) === true);
  }

  close(): void {
    this.#closed = true;
    this.#joined?.then(() => this.#topic.leave()).catch(() => {});
    this.#joined = undefined;
  }
}
