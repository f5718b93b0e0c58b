import { ClientError, isUnreached, mayPass, RemoteError } from '../../client/errors.js';
import type { JsonRecord } from '../../protocol/json.js';
import { canonicalUri } from '../../server/parsing/uri-spelling.js';
import { type Followed, keepListening } from './keep-listening.js';

export const resourceUpdated = 'notifications/resources/updated';

/** Past this many, one caller's listens are merged. */
const mostListens = 8;
/** How often a refused listen is halved. */
const mostSplits = 16;

interface Watcher {
  /** For the `_meta` of each listen. */
  readonly meta: JsonRecord;
  /** @param meta That of the upstream's notification, if there was one. */
  updated(uri: string, meta?: object): void;
  refused(error: unknown): void;
}

/** How the first attempt at a listen ended. After a failure, more follow. */
type Fate = 'taken' | 'failed' | 'refused';

interface Listen {
  /** Canonical. */
  readonly keys: ReadonlySet<string>;
  readonly ended: AbortController;
}

/** One caller's listens on an upstream. An older client adds URIs one by one, and each addition is a listen. */
export class UpstreamWatch {
  readonly #upstream: Followed;
  readonly #watcher: Watcher;
  readonly #listens = new Set<Listen>();
  /** The caller's spelling, by canonical URI. */
  #wanted = new Map<string, string>();
  #refused = new Set<string>();
  #lastChange: Promise<void> = Promise.resolve();
  #isLate = false;

  constructor(upstream: Followed, watcher: Watcher) {
    this.#upstream = upstream;
    this.#watcher = watcher;
  }

  /** Resolves once the upstream has answered, or has failed to. Changes take turns, and each goes by the latest URIs. */
  change(uris: readonly string[]): Promise<void> {
    this.#wanted = new Map(uris.map((uri) => [canonicalUri(uri), uri]));
    this.#refused = new Set([...this.#refused].filter((key) => this.#wanted.has(key)));
    for (const listen of this.#listens) if (![...listen.keys].some((key) => this.#wanted.has(key))) this.#end(listen);
    const change = this.#lastChange.then(async () => {
      await this.#catchUp();
      if (this.#lastChange === change) this.#isLate = false;
    });
    this.#lastChange = change;
    return change;
  }

  /** The caller was told that it is subscribed before the changes under way were done, so their URIs count as updated. */
  noteLateness(): void {
    this.#isLate = true;
  }

  async #catchUp(): Promise<void> {
    const old = [...this.#listens];
    const keys = [...this.#wanted.keys()].filter((key) => !this.#refused.has(key));
    const added = keys.filter((key) => !old.some((listen) => listen.keys.has(key)));
    if (added.length === 0) return;
    if (old.length >= mostListens) {
      const isMerged = (await this.#open(keys)) === 'taken';
      for (const listen of this.#listens) if (old.includes(listen) === isMerged) this.#end(listen);
      if (isMerged) return;
    }
    // One URI that needs scopes makes an upstream refuse a whole listen.
    const parts = [added];
    for (const part of parts) {
      if ((await this.#open(part)) !== 'refused') continue;
      if (part.length === 1 || parts.length > 2 * mostSplits) for (const key of part) this.#refused.add(key);
      else parts.push(part.slice(0, part.length >> 1), part.slice(part.length >> 1));
    }
  }

  #end(listen: Listen): void {
    this.#listens.delete(listen);
    listen.ended.abort();
  }

  /** Unless it is refused, the listen is kept up until it is ended. */
  async #open(given: readonly string[]): Promise<Fate> {
    const keys = new Set(given.filter((key) => this.#wanted.has(key)));
    if (keys.size === 0) return 'taken';
    const listen: Listen = { keys, ended: new AbortController() };
    this.#listens.add(listen);
    return new Promise<Fate>((settle) => this.#keepUp(listen, settle).then(() => settle('taken')));
  }

  #keepUp(listen: Listen, settle: (fate: Fate) => void): Promise<void> {
    const { keys, ended } = listen;
    const { meta, updated, refused } = this.#watcher;
    const stillWanted = (): string[] => [...keys].flatMap((key) => this.#wanted.get(key) ?? []);
    // An older upstream has one session for all, on which a URI's children would come too.
    const tell = (uri: string, sent?: object): void => {
      const key = canonicalUri(uri);
      const spelling = keys.has(key) && this.#wanted.get(key);
      if (spelling) updated(spelling, sent);
    };
    return keepListening(
      { signal: ended.signal, client: () => this.#upstream.client() },
      {
        meta,
        filter: ({ serverCapabilities }) =>
          serverCapabilities.resources?.subscribe ? { resourceSubscriptions: stillWanted() } : undefined,
        read: async (changes, hasGap) => {
          const granted = changes.granted.resourceSubscriptions ?? [];
          if (hasGap || this.#isLate) for (const uri of granted) tell(uri);
          settle('taken');
          if (granted.length === 0) return false;
          for await (const { method, params } of changes)
            if (method === resourceUpdated) tell(params.uri, params._meta);
          return true;
        },
        failed: (error) => {
          const isFinal = isRefusal(error);
          if (isFinal || (error instanceof RemoteError && !isUnreached(error))) refused(error);
          settle(isFinal ? 'refused' : 'failed');
          if (!isFinal) return true;
          this.#end(listen);
          // If it was refused on reopening, nothing is waiting to split it.
          this.change([...this.#wanted.values()]);
          return false;
        },
      },
    );
  }
}

function isRefusal(error: unknown): boolean {
  if (error instanceof ClientError) return error.kind === 'unsupported' || error.status === 403;
  return error instanceof RemoteError && !mayPass(error) && !isUnreached(error);
}
