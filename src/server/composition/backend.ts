import type { JsonRecord } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { RequestRow } from '../../protocol/table.js';
import type { Tagged } from '../api/definitions.js';
import type { Source } from '../api/source.js';
import type { Announcement } from '../changes/announcer.js';
import type { Follower, Governing } from '../changes/changing.js';
import type { WatchCheck } from '../changes/watch-check.js';
import type { ListRow } from '../define/catalog.js';
import type { Feed, ListName, Summary } from '../define/entries.js';
import type { ListingRound } from '../define/paging.js';
import type { Outcome } from '../pipeline/outcome.js';
import type { Route, Step } from '../pipeline/pipeline.js';
import type { Round } from '../pipeline/round.js';
import type { Runtime } from '../runtime/runtime.js';

/** What a host asks of whatever is mounted on it. Names are the backend's own, with no prefix. */
export interface Backend {
  /** Called when it is mounted, to tell the host what it has, now and from then on. Throws if it does not fit there. */
  attach(host: Host): void;
  /** Gives a whole list. If it is frozen, what is derived from it may be reused whenever the same array is given. */
  list(row: ListRow, round: ListingRound): Promise<Items>;
  /** @param key A name; for resources, a URI or a template's text. */
  find(kind: ListName, key: string, round: LookupRound): Promise<Found | undefined>;
  readonly governing?: Governing;
  /** Whether it has a name; `undefined` if only a request can tell. */
  holds?(kind: NamedKind, key: string): boolean | undefined;
  /** Serves a request about a name that it `holds`. */
  serve?(row: RequestRow, params: JsonRecord, round: Round): Awaitable<Outcome>;
  /** The backend's names for the tools that an MCP Apps view means by `name`. Views know of no prefix or renaming. */
  viewTools?(name: string): string[];
}

export type Items = readonly JsonRecord[];

export interface Mount {
  /** Names the mount at the start of a log line or an error message. */
  readonly label: string;
  /** With its separator, or empty. */
  readonly prefix: string;
  readonly backend: Backend;
  /** The added methods that it offers. */
  readonly lent: Set<string>;
  /** Present if it is optional. */
  readonly waitMs: number | undefined;
}

/** What a backend tells the server that it is mounted on. Its members may be spread. */
export interface Host {
  readonly runtime: Runtime;
  /** Whether it has the `subscriptions` option. */
  readonly announces: boolean;
  /** Whether the host is `backend` itself, or is mounted on `backend` at any depth. */
  isWithin(backend: Backend): boolean;
  /** Reserves a name. Throws, having changed nothing, if the host or any server that mounts it has that name. */
  claim(kind: NamedKind, named: Named): void;
  release(kind: NamedKind, named: Named): void;
  declare(path: readonly string[], value?: unknown): void;
  /**
   * Makes the host serve a method that was added to the backend, unless it already serves that method.
   * @param declared The value of the method's capability.
   */
  lend(route: Route, declared?: unknown): void;
  offer(feed: Feed, declared?: unknown): void;
  announce(announcement: Announcement): Promise<void>;
  /** Registers a function to be told what clients listen for, on the host and on every server that mounts it. */
  addFollower(follower: Follower): void;
}

export type NamedKind = 'tools' | 'prompts';

export interface Named extends Tagged {
  readonly key: string;
  /** The prefixes that its mounts have put in front of it. */
  readonly prefix?: string;
  /** Takes the calls of a tool as they enter a host, ahead of that host's middleware. */
  readonly detour?: (named: Named, params: JsonRecord, round: Round, next: Step) => Awaitable<Outcome>;
  /** For a tool that `searchable` adds: that search's id, which it sets as `unfolds` to list all its tools. */
  readonly searchId?: string;
}

/** The round of a call that a detour has passed on. */
export interface DetouredRound extends Round {
  /** Runs after the host's middleware, ahead of the search for the tool. */
  readonly beforeRouting?: ((params: JsonRecord, round: Round, next: Step) => Awaitable<Outcome>) | undefined;
}

/** The round of a search for a definition, which precedes the middleware of the mounted servers that it looks into. */
export interface LookupRound extends Round {
  /** Some of that middleware has yet to add its locals. */
  readonly isEarly?: boolean;
  /**
   * Set while a request is being routed: `true` once no mount has been seen to have the definition. A provider that
   * was asked early is then presumed to have it, so that the request reaches it through the middleware.
   */
  readonly presumes?: boolean | undefined;
  /** A transform's filter of tags. The request may reach any of several mounts, so each is held to it. */
  readonly admits?: (found: Found) => boolean;
  /** A token for each transform that is filtering a list, outermost first, and may look up what is on that list. */
  readonly listings?: readonly object[];
}

export interface Found extends Tagged {
  /** A proxy has no `entry` for a resource, but may know that its upstream lists this very URI. */
  readonly isListed?: boolean;
  /** For a proxy's resource: whether the upstream lists a template that matches the URI. */
  fitsTemplate?(): boolean;
  /** What is known of the definition. A proxy knows only its listed description. */
  readonly entry?: Summary | undefined;
  /** For a resource: checks whether the caller may subscribe to it. If it is absent, anyone may. */
  readonly mayWatch?: WatchCheck;
  /** Serves a request about this definition, whose params name it as the backend knows it. */
  send(row: RequestRow, params: JsonRecord, round: Round): Promise<Outcome>;
}

/** The capabilities that a host has if anything mounted on it does. */
export const mountedCapabilities = ['tools', 'prompts', 'resources', 'completions'] as const;

/** Under this key, a server or a source has its backend. */
export const backendKey: unique symbol = Symbol.for('tenon.backend');

export function sourceOf<Known>(backend: Backend): Source<Known> {
  return { [backendKey]: backend } as object as Source<Known>;
}

export function backendOf(source: object): Backend {
  const backend = (source as { [backendKey]?: Backend } | undefined)?.[backendKey];
  if (!backend) throw new TypeError('Expected a server made by defineServer()');
  return backend;
}

/** What tells an item of a list from the others. */
export function keyOf({ paged }: ListRow, item: JsonRecord): string {
  return String(item[paged.key]);
}
