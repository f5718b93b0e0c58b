import { errorCodes } from '../../../generated/constants.js';
import type { SubscriptionFilter } from '../../../generated/types.js';
import type { Subscription } from '../../client/calling/subscription.js';
import {
  ClientError,
  isClientClosed,
  isServersFault,
  isUnreached,
  mayPass,
  RemoteError,
  statusOf,
} from '../../client/errors.js';
import { type JsonRecord, valueAt } from '../../protocol/json.js';
import { serially } from '../../protocol/support/serially.js';
import type { NotificationRow } from '../../protocol/table.js';
import { canonicalUri } from '../../server/parsing/uri-spelling.js';
import { type Followed, Pauses } from './reopening.js';

/** A notification that a listen asks for by a list of subjects, as for a resource's updates by its URI. */
export type SubjectRow = NotificationRow & { readonly filter: string; readonly filterBy: string };

/** Past this many, one caller's listens are merged. */
const mostListens = 8;
/** How often a failed listen is split in one pass. */
const mostSplits = 16;
/** The fractions of its multiples are spread evenly between 0 and 1. */
const goldenRatio = (1 + Math.sqrt(5)) / 2;

interface Watcher {
  readonly row: SubjectRow;
  /** The `_meta` of each listen. */
  readonly meta: JsonRecord;
  heard(subject: string, params: JsonRecord): void;
  /** The subject has a listen again, after a time without one. */
  missed(subject: string): void;
  /** The upstream has refused a listen, or has answered it with an error. */
  failed(error: unknown): void;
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
  readonly #queuePass = serially(() => this.#pass());
  /** The caller's spelling, by the canonical one. */
  #wanted = new Map<string, string>();
  /** Subjects that the upstream will not listen for. */
  readonly #refused = new Set<string>();
  /** Subjects whose updates may have been missed. The watcher is told of each once it has a listen again. */
  readonly #missed = new Set<string>();
  /** Subjects whose listen has failed. They are tried again when the pause ends, and not before. */
  readonly #postponed = new Set<string>();
  #probes = 0;
  #isPausing = false;

  constructor(upstream: Followed, watcher: Watcher) {
    this.#upstream = upstream;
    this.#watcher = watcher;
  }

  /** Replaces the caller's subjects. Resolves once the upstream has answered, or has failed to. */
  change(subjects: readonly string[]): Promise<void> {
    this.#wanted = new Map(subjects.map((subject) => [canonicalUri(subject), subject]));
    for (const keys of [this.#refused, this.#missed, this.#postponed])
      for (const key of keys) if (!this.#wanted.has(key)) keys.delete(key);
    for (const listen of this.#listens) if (![...listen.keys].some((key) => this.#wanted.has(key))) this.#end(listen);
    return this.#queuePass();
  }

  /** Notes that the caller takes itself to be subscribed to subjects that have no listen now. */
  noteGap(): void {
    this.#mark(this.#missed, this.#unheard());
  }

  #unheard(): string[] {
    const open = [...this.#listens].filter(({ isAcknowledged }) => isAcknowledged);
    return [...this.#wanted.keys()].filter((key) => !this.#refused.has(key) && !open.some(({ keys }) => keys.has(key)));
  }

  /** Never rejects. */
  async #pass(): Promise<void> {
    const due = this.#unheard().filter((key) => !this.#postponed.has(key));
    if (due.length === 0) return;
    if (this.#listens.size >= mostListens) await this.#merge();
    await this.#openInParts(due);
  }

  /** One bad subject fails a whole listen, so the subjects of a failed one are tried again in parts. */
  async #openInParts(keys: readonly string[]): Promise<void> {
    const parts = [keys];
    let [splitsLeft, isUpstreamWell] = [mostSplits, false];
    for (let part = parts.shift(); part; part = parts.shift()) {
      try {
        await this.#open(part);
        isUpstreamWell = true;
      } catch (error) {
        this.#report(error);
        const maySplit = part.length > 1 && splitsLeft-- > 0;
        if (maySplit && (isRefusal(error) || (isUpstreamWell && isInternal(error)))) parts.push(...halvesOf(part));
        // A full or failing upstream gives this error for every listen. Trying one subject alone shows whether it is.
        else if (maySplit && part === keys && isInternal(error)) parts.push(...oneApart(part, this.#probes++));
        // Where splits have run out, a refused part may still have good subjects.
        else if (isRefusal(error) && (part.length === 1 || !isUpstreamWell)) this.#mark(this.#refused, part);
        else this.#retryLater(part, error);
      }
    }
  }

  /** Replaces all listens with one. If the upstream does not take that, they stay. */
  async #merge(): Promise<void> {
    const old = [...this.#listens];
    try {
      await this.#open([...new Set(old.flatMap(({ keys }) => [...keys]))]);
    } catch {
      return;
    }
    for (const listen of old) this.#end(listen);
  }

  /** Resolves once the upstream has acknowledged a listen for these subjects, or has shown that it has no such listens. */
  async #open(given: readonly string[]): Promise<void> {
    const { row, meta } = this.#watcher;
    const subjects = given.flatMap((key) => this.#wanted.get(key) ?? []);
    if (subjects.length === 0) return;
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
      if (signal.aborted) return;
      const granted = valueAt(changes?.granted, [row.filter]) as string[] | undefined;
      if (changes && granted?.length) this.#read(listen, changes, granted);
      else this.#mark(this.#refused, keys);
    } finally {
      if (!listen.isAcknowledged) this.#end(listen);
    }
  }

  /** Passes updates on until the listen ends. Never rejects. */
  async #read(listen: Listen, changes: Subscription, granted: readonly string[]): Promise<void> {
    const { row } = this.#watcher;
    listen.isAcknowledged = true;
    // An older upstream has one session for all, on which a URI's children would come too.
    const spellingOf = (key: string): string | undefined => (listen.keys.has(key) ? this.#wanted.get(key) : undefined);
    for (const key of granted.map(canonicalUri)) {
      const subject = spellingOf(key);
      if (subject && this.#missed.delete(key)) this.#watcher.missed(subject);
    }
    const failure = await this.#pauses
      .during(async () => {
        for await (const { method, params } of changes) {
          const subject = method === row.method && spellingOf(canonicalUri(String(valueAt(params, [row.filterBy]))));
          if (subject) this.#watcher.heard(subject, { ...params });
        }
      })
      .catch((error) => error);
    if (listen.ended.signal.aborted) return;
    this.#end(listen);
    this.#report(failure);
    this.#retryLater(listen.keys, failure);
  }

  #end(listen: Listen): void {
    this.#listens.delete(listen);
    listen.ended.abort();
  }

  #mark(marked: Set<string>, keys: Iterable<string>): void {
    for (const key of keys) if (this.#wanted.has(key)) marked.add(key);
  }

  #report(failure: unknown): void {
    if (isRefusal(failure) || (failure instanceof RemoteError && !isUnreached(failure))) this.#watcher.failed(failure);
  }

  #retryLater(keys: Iterable<string>, failure: unknown): void {
    if (isClientClosed(failure)) return;
    this.#mark(this.#missed, keys);
    this.#mark(this.#postponed, keys);
    if (this.#isPausing) return;
    this.#isPausing = true;
    this.#pauses.next().then(() => {
      this.#isPausing = false;
      this.#postponed.clear();
      this.#queuePass();
    });
  }
}

/** An internal error is no refusal: where there is no HTTP status, that is all that a full upstream says. */
function isRefusal(error: unknown): boolean {
  if (error instanceof ClientError) return error.kind === 'unsupported' || error.status === 403;
  return error instanceof RemoteError && !mayPass(error) && error.code !== errorCodes.InternalError;
}

/** Whether the upstream's own code failed, which one subject may have caused. */
function isInternal(error: unknown): boolean {
  return statusOf(error) === 500 || (isServersFault(error) && !isUnreached(error));
}

function halvesOf(keys: readonly string[]): string[][] {
  const half = keys.length >> 1;
  return [keys.slice(0, half), keys.slice(half)];
}

/** One of the keys, and the others. Bad keys tend to be neighbours, so each turn picks one far from the last. */
function oneApart(keys: readonly string[], turn: number): string[][] {
  const others = [...keys];
  return [others.splice(Math.floor(((turn * goldenRatio) % 1) * keys.length), 1), others];
}
