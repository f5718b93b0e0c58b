import { ClientError, mayPass, RemoteError } from '../client/errors.js';
import { messageOf } from '../protocol/errors.js';
import { quote } from '../protocol/json.js';
import { concerns } from '../protocol/support/sub-resource.js';
import { backgroundPause, within } from '../protocol/support/timers.js';
import type { Host } from '../server/composition/backend.js';
import { canonicalUri } from '../server/parsing/uri-spelling.js';
import type { Interest } from '../server/runtime/changes.js';
import { type Followed, keepListening } from './keep-listening.js';

const method = 'notifications/resources/updated';
/** How long a caller's subscription waits for the upstream's. */
const patienceMs = 2_000;

/** A resource that the gateway's callers watch. */
interface Watched {
  /** Its canonical URI. */
  readonly key: string;
  /** As its first caller spelt it. */
  readonly uri: string;
  readonly listeners: Set<object>;
  group?: Group;
}

/** The resources that were first wanted together. They share a listen, which lasts while any of them is wanted. */
interface Group {
  readonly members: Set<Watched>;
  readonly ended: AbortController;
  /** Resolves when the listen is open, has failed, or is no longer waited for. */
  readonly ready: Promise<unknown>;
}

/** Subscribes to the resources that a host's callers watch, once for each, and announces their updates. */
export class UpdateRelay {
  readonly #host: Host;
  readonly #upstream: () => Followed;
  readonly #watched = new Map<string, Watched>();
  readonly #watchedBy = new Map<object, Set<string>>();
  #listens = 0;
  #pause: Promise<void> | undefined;
  #hasWarned = false;

  constructor(host: Host, upstream: () => Followed) {
    this.#host = host;
    this.#upstream = upstream;
  }

  /** Replaces what one listener watches. Resolves once the upstream is listening for it. */
  async follow(listener: object, interests: readonly Interest[]): Promise<void> {
    const uris = interests.flatMap(([kind, uri]) => (kind === method && uri ? uri : []));
    const wanted = new Map(uris.map((uri) => [canonicalUri(uri), uri]));
    for (const key of this.#watchedBy.get(listener) ?? []) if (!wanted.has(key)) this.#leave(listener, key);
    if (wanted.size === 0) return void this.#watchedBy.delete(listener);
    this.#watchedBy.set(listener, new Set(wanted.keys()));
    const resources = [...wanted].map(([key, uri]) => this.#join(listener, key, uri));
    this.#open(resources.filter(({ group }) => !group));
    await Promise.all(resources.map(({ group }) => group?.ready));
  }

  #join(listener: object, key: string, uri: string): Watched {
    const resource = this.#watched.get(key) ?? { key, uri, listeners: new Set() };
    this.#watched.set(key, resource);
    resource.listeners.add(listener);
    return resource;
  }

  #leave(listener: object, key: string): void {
    const resource = this.#watched.get(key);
    if (!resource?.listeners.delete(listener) || resource.listeners.size > 0) return;
    this.#watched.delete(key);
    const { group } = resource;
    if (group?.members.delete(resource) && group.members.size === 0) group.ended.abort();
  }

  #open(resources: readonly Watched[]): Promise<unknown> | undefined {
    if (resources.length === 0) return undefined;
    const { listenUris } = this.#host.runtime.limits;
    if (this.#listens >= listenUris) return void this.#warn(`${listenUris} listens are open (limits.listenUris)`);
    const [members, ended] = [new Set(resources), new AbortController()];
    let isLate = false;
    const opening = new Promise<true>((settle) => {
      this.#listens++;
      this.#relay(members, ended.signal, () => isLate, settle).finally(() => this.#listens--);
    });
    const ready = within(patienceMs, opening).then((isSettled) => {
      isLate = !isSettled;
    });
    const group = { members, ended, ready };
    for (const resource of resources) resource.group = group;
    return ready;
  }

  async #relay(
    members: ReadonlySet<Watched>,
    signal: AbortSignal,
    isLate: () => boolean,
    settle: (isSettled: true) => void,
  ): Promise<void> {
    const upstream = this.#upstream();
    let refusal: unknown;
    await keepListening(
      { signal, client: () => upstream.client() },
      {
        filter: ({ serverCapabilities: { resources } }) =>
          resources?.subscribe ? { resourceSubscriptions: [...members].map(({ uri }) => uri) } : undefined,
        read: async (changes, hasGap) => {
          settle(true);
          const granted = new Set(changes.granted.resourceSubscriptions);
          if (granted.size === 0) return false;
          if (hasGap || isLate()) for (const { uri } of members) if (granted.has(uri)) this.#announce(uri, uri);
          for await (const change of changes) {
            if (change.method !== method) continue;
            const updated = canonicalUri(change.params.uri);
            for (const { key, uri } of members) {
              if (concerns(updated, key)) this.#announce(updated === key ? uri : change.params.uri, uri);
            }
          }
          return true;
        },
        failed(error) {
          if (isRefusal(error)) refusal = error;
          else settle(true);
          return !refusal;
        },
        pause: (ms) => this.#pauseTogether(ms),
      },
    );
    if (refusal) await this.#afterRefusal([...members], refusal);
    settle(true);
  }

  /** One URI that needs scopes makes an upstream refuse a whole listen. The others may be another caller's too. */
  async #afterRefusal(resources: readonly Watched[], refusal: unknown): Promise<void> {
    if (resources.length < 2) return this.#warn(quote(messageOf(refusal)));
    await Promise.all([0, 1].map((half) => this.#open(resources.filter((_, index) => index % 2 === half))));
  }

  /** Listens that wake together share one attempt to connect. */
  #pauseTogether(ms: number): Promise<void> {
    this.#pause ??= backgroundPause(ms).then(() => {
      this.#pause = undefined;
    });
    return this.#pause;
  }

  #announce(uri: string, subject: string): void {
    this.#host.announce({ method, params: { uri }, subject });
  }

  /** Only once, since callers choose the URIs. */
  #warn(cause: string): void {
    if (!this.#hasWarned) this.#host.runtime.log.warn(`An upstream's resource updates are not passed on: ${cause}`);
    this.#hasWarned = true;
  }
}

function isRefusal(error: unknown): boolean {
  if (error instanceof ClientError) return error.kind === 'unsupported' || error.status === 403;
  return error instanceof RemoteError && !mayPass(error);
}
