import { ClientError, mayPass, RemoteError } from '../../client/errors.js';
import type { JsonRecord } from '../../protocol/json.js';
import { canonicalUri } from '../../server/parsing/uri-spelling.js';
import { type Followed, keepListening } from './keep-listening.js';

export const resourceUpdated = 'notifications/resources/updated';

interface Watcher {
  /** For the `_meta` of each listen. */
  readonly meta: JsonRecord;
  updated(uri: string): void;
  refused(error: unknown): void;
}

interface Listen {
  readonly uris: readonly string[];
  readonly ended: AbortController;
}

/** One caller's listen on an upstream. When its URIs change, a new listen is opened before the old one is closed. */
export class UpstreamWatch {
  readonly #upstream: Followed;
  readonly #watcher: Watcher;
  /** The caller's spelling, by canonical URI. */
  #wanted = new Map<string, string>();
  /** What was added to a listen that was then refused. One URI that needs scopes would have every later one refused too. */
  #refused = new Set<string>();
  #current: Listen | undefined;
  #opening: Listen | undefined;
  #lastChange: Promise<void> = Promise.resolve();
  #hasGap = false;

  constructor(upstream: Followed, watcher: Watcher) {
    this.#upstream = upstream;
    this.#watcher = watcher;
  }

  /** Resolves once the upstream has answered, or has failed to. Changes take turns, and each goes by the latest URIs. */
  change(uris: readonly string[]): Promise<void> {
    this.#wanted = new Map(uris.map((uri) => [canonicalUri(uri), uri]));
    this.#refused = new Set(uris.filter((uri) => this.#refused.has(uri)));
    this.#lastChange = this.#lastChange.then(() => this.#reopen());
    return this.#lastChange;
  }

  /** The caller believes that it is being told of updates. So when a listen opens, all its URIs count as updated. */
  noteGap(): void {
    this.#hasGap = true;
  }

  stop(): void {
    this.#wanted.clear();
    for (const listen of [this.#current, this.#opening]) listen?.ended.abort();
  }

  async #reopen(): Promise<void> {
    const uris = [...this.#wanted.values()].filter((uri) => !this.#refused.has(uri));
    const before = new Set(this.#current?.uris);
    const added = uris.filter((uri) => !before.has(uri));
    if (added.length === 0 && uris.length === before.size) return;
    const listen = { uris, ended: new AbortController() };
    this.#opening = listen;
    if (uris.length > 0 && (await this.#open(listen)) === 'refused') {
      for (const uri of added) this.#refused.add(uri);
      return;
    }
    this.#current?.ended.abort();
    this.#current = listen;
  }

  /** Resolves with the fate of the first attempt. Unless that is a refusal, the listen is kept up until it is ended. */
  #open({ uris, ended: { signal } }: Listen): Promise<'refused' | undefined> {
    const { meta, updated, refused } = this.#watcher;
    const tell = (uri: string): void => {
      const spelling = this.#wanted.get(canonicalUri(uri));
      if (spelling !== undefined) updated(spelling);
    };
    return new Promise((settle) => {
      keepListening(
        { signal, client: () => this.#upstream.client() },
        {
          meta,
          filter: ({ serverCapabilities: { resources } }) =>
            resources?.subscribe ? { resourceSubscriptions: [...uris] } : undefined,
          read: async (changes) => {
            settle(undefined);
            const granted = changes.granted.resourceSubscriptions ?? [];
            if (this.#hasGap) for (const uri of granted) tell(uri);
            this.#hasGap = false;
            if (granted.length === 0) return false;
            for await (const { method, params } of changes) if (method === resourceUpdated) tell(params.uri);
            this.#hasGap ||= !signal.aborted;
            return true;
          },
          failed: (error) => {
            const isFinal = isRefusal(error);
            if (isFinal) refused(error);
            else this.#hasGap = true;
            settle(isFinal ? 'refused' : undefined);
            return !isFinal;
          },
        },
      ).then(() => settle(undefined));
    });
  }
}

function isRefusal(error: unknown): boolean {
  if (error instanceof ClientError) return error.kind === 'unsupported' || error.status === 403;
  return error instanceof RemoteError && !mayPass(error);
}
