import { ClientError, type ClientOptions } from '../../../src/client.js';
import type { WatchEvent } from '../../../src/playground/relay-contract.js';
import type { Revision } from '../../../src/protocol.js';
import { type Entry, loadCatalog } from '../catalog.js';
import { type Failure, failureOf } from '../failure.js';
import { Store } from '../store.js';
import type { Tap } from '../wire/tap.js';
import { WireLog } from '../wire/wire-log.js';
import { Alarm } from './alarm.js';
import { findChange, hearChanges } from './changes.js';
import type { Link, Route } from './link.js';
import { openPeer, type Peer } from './peer.js';

export interface Connection {
  readonly status: 'connecting' | 'connected' | 'failed';
  /** The entries of the last successful connection. They stay listed until a new one succeeds. */
  readonly entries: readonly Entry[];
  readonly peer?: Peer;
  readonly route?: Route;
  readonly failure?: (Failure & { readonly wasConnected: boolean }) | undefined;
}

interface Preferences {
  readonly revision?: Revision | undefined;
  /** The current text of the token field, which may not have been applied yet. Kept in memory only. */
  readonly token?: string | undefined;
}

interface Surroundings {
  readonly link: Link;
  readonly log: WireLog;
  answerers(tap: Tap): ClientOptions;
  /** Whether a call is running. */
  isBusy(): boolean;
  onEvent(event: WatchEvent): void;
}

/** How often a server at a URL is polled. A spawned server is not polled, as the relay reports when it exits. */
const routineMs = { loopback: 3_000, elsewhere: 15_000 };
/** The pause after a slow poll is this many times the poll's duration, up to this many normal intervals. */
const restPerLook = 10;

/** Keeps one connection to the server, and keeps the page's status and lists up to date. */
export class Connector {
  readonly connection = new Store<Connection>({ status: 'connecting', entries: [] });
  readonly preferences = new Store<Preferences>({});
  readonly #surroundings: Surroundings;
  #stop = new AbortController();
  #alarm = new Alarm();
  #attempt: Promise<void> | undefined;
  #triedToken: string | undefined;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  /** Replaces the connection, and any attempt at one. */
  connect(changes: Preferences = {}): void {
    this.preferences.patch(changes);
    this.#triedToken = this.preferences.value.token;
    this.#surroundings.log.outdate();
    this.connection.patch({ status: 'connecting', failure: undefined });
    this.#attempt = this.#open(this.#takeOver());
  }

  /** Connects again if another token has been typed. */
  applyToken(): void {
    if (this.preferences.value.token !== this.#triedToken) this.connect();
  }

  /** The connection for a call. One that was lost is tried again first. */
  async ready(): Promise<Peer> {
    if (this.connection.value.status === 'failed') this.connect();
    else this.applyToken();
    while (this.connection.value.status === 'connecting') await this.#attempt;
    const { peer, failure } = this.connection.value;
    if (failure || !peer) throw new Error(`Nothing was sent. ${failure?.message}`);
    return peer;
  }

  /** Polls a server at a URL at once, because it may have changed or gone. */
  suspect(): void {
    this.#alarm.ring('suspicion');
  }

  /** Marks the connection as failed. A server at a URL is then polled until it is back, unless it answered 401. */
  fail(error: unknown): void {
    const { status, route } = this.connection.value;
    const failure = { ...failureOf(error), wasConnected: status === 'connected' };
    const signal = this.#takeOver();
    this.connection.patch({ status: 'failed', failure });
    if (route && routineOf(route) && !failure.isUnauthorized) this.#awaitReturn(route, signal);
  }

  /** Ends whatever was connecting, watching or waiting. */
  #takeOver(): AbortSignal {
    this.#stop.abort();
    this.#stop = new AbortController();
    this.#alarm = new Alarm();
    return this.#stop.signal;
  }

  async #open(signal: AbortSignal): Promise<void> {
    const { link, log, onEvent } = this.#surroundings;
    try {
      await this.connection.value.peer?.client.close();
      const route = await link.route(onEvent);
      this.preferences.set({ revision: route.revision, ...this.preferences.value });
      this.connection.patch({ route });
      const { peer, entries } = await this.#reach(route, log, signal);
      this.connection.patch({ status: 'connected', peer, entries });
      this.#watch(peer, route, signal).catch((error) => signal.aborted || this.fail(error));
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    }
  }

  async #reach(route: Route, log: WireLog, signal: AbortSignal): Promise<{ peer: Peer; entries: Entry[] }> {
    const { revision: protocolVersion } = this.preferences.value;
    let onEnd: ((cause: unknown) => void) | undefined;
    const peer = await openPeer(route, {
      log,
      clientOptions: (tap) => ({
        ...this.#surroundings.answerers(tap),
        protocolVersion,
        auth: this.#triedToken,
        signal,
      }),
      onEnd: (cause) => onEnd?.(cause),
    });
    // Set only after connecting, as an older server may exit on the first request and be restarted by the client.
    onEnd = (cause) => signal.aborted || this.fail(cause);
    try {
      const entries = await loadCatalog(peer, (message) => log.warn(message));
      signal.throwIfAborted();
      return { peer, entries };
    } catch (error) {
      await peer.client.close();
      throw error;
    }
  }

  /** Keeps the lists fresh. Rejects when the server is gone. */
  async #watch(peer: Peer, route: Route, signal: AbortSignal): Promise<void> {
    const { log, isBusy } = this.#surroundings;
    const alarm = this.#alarm;
    const routine = routineOf(route);
    hearChanges(peer.client, alarm, log, signal);
    for (let tookMs = 0; ; ) {
      const reason = await alarm.next(routine && Math.max(routine, tookMs * restPerLook), signal);
      if (reason !== 'announcement') {
        if (!routine) continue;
        const began = performance.now();
        const change = await findChange(peer, this.connection.value.entries, reason === 'suspicion').catch((error) => {
          // A single-threaded server cannot answer while its tool runs, so a timeout during a call is ignored.
          if (!(error instanceof ClientError && error.kind === 'timeout' && isBusy())) throw error;
        });
        tookMs = Math.min(performance.now() - began, routine);
        signal.throwIfAborted();
        if (!change || alarm.pending === 'announcement') continue;
        log.note('The server has changed');
        if (change === 'server') return this.connect();
        log.outdate();
      }
      const entries = await loadCatalog(peer, (message) => log.warn(message));
      signal.throwIfAborted();
      this.connection.patch({ entries });
    }
  }

  /** Reconnects once the server is back. Attempts are not shown, so the failure stays readable. Never rejects. */
  async #awaitReturn(route: Route, signal: AbortSignal): Promise<void> {
    const alarm = this.#alarm;
    while (!signal.aborted) {
      try {
        await alarm.next(routineOf(route), signal);
        await (await this.#reach(route, new WireLog(), signal)).peer.client.close();
        if (!signal.aborted) this.connect();
      } catch (error) {
        if (!signal.aborted && failureOf(error).isUnauthorized) this.fail(error);
      }
    }
  }
}

function routineOf({ target }: Route): number | undefined {
  if (typeof target !== 'string') return undefined;
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(target).hostname) ? routineMs.loopback : routineMs.elsewhere;
}
