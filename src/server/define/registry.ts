import { declarationOf } from '../../protocol/revisions/declaration.js';
import type { MessageRow } from '../../protocol/table.js';
import type { CacheHints } from '../api/definitions.js';
import type { ServerOptions } from '../api/options.js';
import { modelRow } from '../pipeline/model-rows.js';
import type { Route } from '../pipeline/pipeline.js';
import { Catalog, type CatalogOwner } from './catalog.js';
import { Discovery } from './discovery.js';
import type { Feed, Listed, ListName, PromptEntry, ResourceEntry, TemplateEntry, ToolEntry } from './entries.js';

/** Is told what is defined, as it is defined. */
export interface RegistryObserver {
  /** Throws to refuse the entry. */
  adding?(list: ListName, entry: Listed): void;
  changed?(list: ListName, removed: Listed | undefined): void;
  /** A capability, a route or a feed is new. */
  grew?(): void;
}

/** All that has been defined on one server. It holds nothing of any request. */
export class Registry implements CatalogOwner {
  readonly pageSize: number | undefined;
  readonly cache: Required<CacheHints>;
  readonly parsing: Pick<ServerOptions, 'validator' | 'toJsonSchema' | 'repairArguments'>;
  readonly discovery: Discovery;
  readonly tools = new Catalog<ToolEntry>(modelRow('tools/list'), this);
  readonly prompts = new Catalog<PromptEntry>(modelRow('prompts/list'), this);
  readonly resources = new Catalog<ResourceEntry>(modelRow('resources/list'), this);
  readonly templates = new Catalog<TemplateEntry>(modelRow('resources/templates/list'), this);
  readonly #routes = new Map<string, Route>();
  readonly #feeds = new Map<string, Feed>();
  /** Routes and feeds are keyed by their method. */
  readonly routes: ReadonlyMap<string, Route> = this.#routes;
  readonly feeds: ReadonlyMap<string, Feed> = this.#feeds;
  readonly #observers: RegistryObserver[] = [];

  /** @param revisions Those that are served. */
  constructor(options: ServerOptions<unknown>, revisions: readonly string[]) {
    const { pageSize = 1, cache, validator, toJsonSchema, repairArguments = false } = options;
    if (!Number.isInteger(pageSize) || pageSize < 1) throw new TypeError('pageSize must be a positive integer');
    this.pageSize = options.pageSize;
    this.cache = { ttlMs: cache?.ttlMs ?? 0, cacheScope: cache?.cacheScope ?? 'private' };
    this.parsing = { repairArguments, ...(validator && { validator }), ...(toJsonSchema && { toJsonSchema }) };
    this.discovery = new Discovery(options, revisions, this.cache);
  }

  observe(observer: RegistryObserver): void {
    this.#observers.push(observer);
  }

  /** Adds a route. One borrowed from a mount never replaces another, and is replaced by one of the server's own. */
  addRoute(route: Route): void {
    const taken = this.#routes.get(route.row.method);
    if (taken && route.origin === 'borrowed') return;
    if (taken && taken.origin !== 'borrowed') throw new TypeError('it is already defined');
    this.#routes.set(route.row.method, route);
    this.#grew();
  }

  addFeed(feed: Feed): void {
    this.#feeds.set(feed.row.method, feed);
    this.#grew();
  }

  /** Declares a capability, unless it is declared. @param path Such as `tools`, or `extensions` and an identifier. */
  declare(path: readonly string[], value: unknown = {}): void {
    if (this.discovery.declare(path, value)) this.#grew();
  }

  /** Declares the capability that a row needs. */
  declareFor(row: MessageRow, value: unknown = declarationOf(row)): void {
    if (row.capability) this.declare(row.capability, value);
  }

  adding(list: ListName, entry: Listed): void {
    for (const observer of this.#observers) observer.adding?.(list, entry);
  }

  changed(list: ListName, removed?: Listed): void {
    this.declare([list]);
    for (const observer of this.#observers) observer.changed?.(list, removed);
  }

  #grew(): void {
    for (const observer of this.#observers) observer.grew?.();
  }
}
