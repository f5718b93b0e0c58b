import { errorCodes } from '../../../generated/constants.js';
import type { SubscriptionFilter } from '../../../generated/types.js';
import type { Subscription } from '../../client/calling/subscription.js';
import { ClientError, isClientClosed, isUnreached, mayPass, RemoteError } from '../../client/errors.js';
import { type JsonRecord, valueAt } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import { canonicalUri } from '../../server/parsing/uri-spelling.js';
import { type Followed, Pauses } from './reopening.js';

/** A notification that a listen asks for by a list of subjects, as for a resource's updates by its URI. */
export type SubjectRow = NotificationRow & { readonly filter: string; readonly filterBy: string };

/** Past this many, one caller's listens are merged. */
const mostListens = 8;
/** How often a refused listen is halved. */
const mostSplits = 16;

interface Watcher {
  readonly row: SubjectRow;
  /** The `_meta` of each listen. */
  readonly meta: JsonRecord;
  /** @param params Those of the upstream's notification. Without them, some may have been missed. */
  updated(subject: string, params?: JsonRecord): void;
  refused(error: unknown): void;
}

interface Listen {
  /** Its subjects, in their canonical spelling. */
  readonly keys: ReadonlySet<string>;
  readonly ended: AbortController;
  isAcknowledged: boolean;
}

/**
 * One caller's listens on an upstream. Whenever the caller's subjects change or a listen is lost, it opens one for
 * those that have none. An older client adds URIs one by one, so it may have several.
 */
export class UpstreamWatch {
  readonly #upstream: Followed;
  readonly #watcher: Watcher;
  readonly #listens = new Set<Listen>();
  readonly #pauses = new Pauses();
  /** The caller's spelling, by the canonical one. */
  #wanted = new Map<string, string>();
  /** Subjects that the upstream will not listen for. */
  readonly #refused = new Set<string>();
  /** Subjects whose updates may have been missed. The watcher is told of each once it has a listen again. */
  readonly #missed = new Set<string>();
  #lastPass: Promise<void> = Promise.resolve();
  #isPassQueued = false;
  #isPausing = false;

  constructor(upstream: Followed, watcher: Watcher) {
    this.#upstream = upstream;
    this.#watcher = watcher;
  }

  /** Replaces the caller's subjects. Resolves once the upstream has answered, or has failed to. */
  change(subjects: readonly string[]): Promise<void> {
    this.#wanted = new Map(subjects.map((subject) => [canonicalUri(subject), subject]));
    for (const keys of [this.#refused, this.#missed])
      for (const key of keys) if (!this.#wanted.has(key)) keys.delete(key);
    for (const listen of this.#listens) if (![...listen.keys].some((key) => this.#wanted.has(key))) this.#end(listen);
    return this.#queuePass();
  }

  /** Notes that the caller takes itself to be subscribed to subjects that have no listen now. */
  noteGap(): void {
    for (const key of this.#unheard()) this.#missed.add(key);
  }

  #acceptable(): string[] {
    return [...this.#wanted.keys()].filter((key) => !this.#refused.has(key));
  }

  #unheard(): string[] {
    const open = [...this.#listens].filter(({ isAcknowledged }) => isAcknowledged);
    return this.#acceptable().filter((key) => !open.some(({ keys }) => keys.has(key)));
  }

  /** One pass runs at a time, and one waits at most. Never rejects. */
  #queuePass(): Promise<void> {
    if (!this.#isPassQueued)
      this.#lastPass = this.#lastPass.then(() => this.#pass()).catch((error) => this.#retryLater(error));
    this.#isPassQueued = true;
    return this.#lastPass;
  }

  async #pass(): Promise<void> {
    this.#isPassQueued = false;
    if (this.#unheard().length === 0) return;
    const old = [...this.#listens];
    if (old.length >= mostListens && (await this.#open(this.#acceptable()).catch(() => false))) {
      for (const listen of old) this.#end(listen);
      return;
    }
    // One URI that needs scopes makes an upstream refuse a whole listen.
    const parts = [this.#unheard()];
    for (const part of parts) {
      if (await this.#open(part)) continue;
      if (part.length === 1 || parts.length > 2 * mostSplits) this.#giveUp(part);
      else parts.push(part.slice(0, part.length >> 1), part.slice(part.length >> 1));
    }
  }

  /** Gives `false` if the upstream refuses a listen for these subjects, and throws if trying again may work. */
  async #open(given: readonly string[]): Promise<boolean> {
    const { row, meta } = this.#watcher;
    const subjects = given.flatMap((key) => this.#wanted.get(key) ?? []);
    if (subjects.length === 0) return true;
    const filter: SubscriptionFilter = { [row.filter]: subjects };
    const keys = new Set(subjects.map(canonicalUri));
    const listen: Listen = { keys, ended: new AbortController(), isAcknowledged: false };
    const { signal } = listen.ended;
    this.#listens.add(listen);
    try {
      const client = await this.#upstream.client();
      const changes = valueAt(client.serverCapabilities, row.capability ?? [])
        ? await client.listen(filter, { reopens: false, signal, meta })
        : undefined;
      if (signal.aborted) return true;
      const granted = valueAt(changes?.granted, [row.filter]) as string[] | undefined;
      if (changes && granted?.length) this.#read(listen, changes, granted);
      else this.#giveUp(keys);
      return true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      this.#watcher.refused(error);
      return false;
    } finally {
      if (!listen.isAcknowledged) this.#end(listen);
    }
  }

  /** Passes updates on until the listen ends. Never rejects. */
  async #read(listen: Listen, changes: Subscription, granted: readonly string[]): Promise<void> {
    const { row } = this.#watcher;
    listen.isAcknowledged = true;
    const tell = (key: string, params?: JsonRecord): void => {
      // An older upstream has one session for all, on which a URI's children would come too.
      const spelling = listen.keys.has(key) && this.#wanted.get(key);
      if (spelling) this.#watcher.updated(spelling, params);
    };
    const failure = await this.#pauses
      .during(async () => {
        for (const key of granted.map(canonicalUri)) if (this.#missed.delete(key)) tell(key);
        for await (const { method, params } of changes)
          if (method === row.method) tell(canonicalUri(String(valueAt(params, [row.filterBy]))), { ...params });
      })
      .catch((error) => error);
    if (listen.ended.signal.aborted) return;
    this.#end(listen);
    this.#retryLater(failure);
  }

  #end(listen: Listen): void {
    this.#listens.delete(listen);
    listen.ended.abort();
  }

  #giveUp(keys: Iterable<string>): void {
    for (const key of keys) if (this.#wanted.has(key)) this.#refused.add(key);
  }

  #retryLater(failure: unknown): void {
    if (isClientClosed(failure)) return;
    if (failure instanceof RemoteError && !isUnreached(failure)) this.#watcher.refused(failure);
    this.noteGap();
    if (this.#isPausing) return;
    this.#isPausing = true;
    this.#pauses.next().then(() => {
      this.#isPausing = false;
      this.#queuePass();
    });
  }
}

/** An internal error is no refusal: where there is no HTTP status, that is all that a full upstream says. */
function isRefusal(error: unknown): boolean {
  if (error instanceof ClientError) return error.kind === 'unsupported' || error.status === 403;
  return error instanceof RemoteError && !mayPass(error) && error.code !== errorCodes.InternalError;
}
