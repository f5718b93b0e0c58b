import { errorCodes } from '../../generated/constants.js';
import type { Client } from '../client/calling/client.js';
import { hasCode, Lacked } from '../client/errors.js';
import type { CallOptions } from '../client/options.js';
import { deepFreeze, type JsonRecord, valueAt } from '../protocol/json.js';
import { isTaskOnly } from '../protocol/revisions/task-only.js';
import { type Items, keyOf } from '../server/composition/backend.js';
import { noItems } from '../server/composition/remembering.js';
import { appsPath, isVisibleTo } from '../server/composition/views.js';
import type { ListRow } from '../server/define/catalog.js';
import type { ListingRound } from '../server/define/paging.js';
import { hopRevision } from './hop-revision.js';

const listers = {
  tools: 'listTools',
  prompts: 'listPrompts',
  resources: 'listResources',
  resourceTemplates: 'listResourceTemplates',
} as const;

interface Kept {
  readonly items: Items;
  readonly byKey: ReadonlyMap<string, JsonRecord>;
  /** Its JSON. A list that comes again unchanged stays the same object, so what was derived from it holds. */
  readonly text: string;
  readonly readAt: number;
  /** How many changes the upstream had announced when this list was requested. */
  readonly changes: number;
}

const recentMs = 30_000;

/** Caches an upstream's lists. All callers of one revision share them, since the proxy uses its own credentials. */
export class UpstreamLists {
  /** Whether a subscription to the upstream's tool list changes is open. */
  isFollowingTools = false;
  /** The tools that the upstream's views may call, as last listed. */
  viewTools: ReadonlySet<unknown> = new Set();
  readonly #client: (round: ListingRound) => Promise<Client>;
  /** By revision and method. */
  readonly #kept = new Map<string, Kept>();
  #changes = 0;

  constructor(client: (round: ListingRound) => Promise<Client>) {
    this.#client = client;
  }

  outdate(): void {
    this.#changes++;
  }

  async list(row: ListRow, round: ListingRound): Promise<Items> {
    // Params may filter the list, so the answer is neither taken from the kept one nor kept.
    if (Object.keys(round.listParams ?? {}).length > 0) {
      const { listParams = {} } = round;
      const client = await this.#client(round);
      const options = optionsFor(round);
      return (await itemsOf(client, row, () => client.list(row, listParams, options))) ?? noItems;
    }
    const kept = this.#current(row, round);
    const mayReuse =
      round.reuses === 'recent'
        ? kept && performance.now() - kept.readAt < recentMs
        : round.reuses === 'followed' && this.isFollowingTools;
    return (kept && mayReuse ? kept : await this.#read(row, round))?.items ?? noItems;
  }

  /** Looks an item up in the cached list, and fetches the list again only if that is outdated or lacks the key. */
  async descriptionOf(row: ListRow, key: string, round: ListingRound): Promise<JsonRecord | undefined> {
    return this.#current(row, round)?.byKey.get(key) ?? (await this.#read(row, round))?.byKey.get(key);
  }

  /** The list as it was last read, even if it has changed since. */
  last(row: ListRow, round: ListingRound): Items {
    return this.#kept.get(placeOf(row, round))?.items ?? [];
  }

  /** Whether the list had this key when it was last read. It asks the upstream nothing. */
  hadKey(row: ListRow, key: string, round: ListingRound): boolean {
    return this.#kept.get(placeOf(row, round))?.byKey.has(key) ?? false;
  }

  #current(row: ListRow, round: ListingRound): Kept | undefined {
    const kept = this.#kept.get(placeOf(row, round));
    return kept?.changes === this.#changes ? kept : undefined;
  }

  async #read(row: ListRow, round: ListingRound): Promise<Kept | undefined> {
    const client = await this.#client(round);
    const changes = this.#changes;
    // The client's own cache is bypassed, since it may have missed the change that outdated our list.
    const options = {
      ...optionsFor(round),
      ...(changes > 0 && !this.#current(row, round) && { cache: false }),
    };
    const items = await itemsOf(client, row, () => client[listers[row.paged.field as keyof typeof listers]](options));
    if (!items) return undefined;
    const text = JSON.stringify(items);
    const last = this.#kept.get(placeOf(row, round));
    const kept = {
      ...(last?.text === text ? last : this.#learn(row, text, client)),
      readAt: performance.now(),
      changes,
    };
    this.#kept.set(placeOf(row, round), kept);
    return kept;
  }

  #learn(row: ListRow, text: string, { serverCapabilities }: Client): Pick<Kept, 'items' | 'byKey' | 'text'> {
    const items: Items = deepFreeze(JSON.parse(text));
    if (row.capability[0] === 'tools') {
      const hasViews = valueAt(serverCapabilities, appsPath) ?? items.some((tool) => valueAt(tool, ['_meta', 'ui']));
      this.viewTools = new Set(items.filter((tool) => hasViews && isVisibleTo('app', tool)).map(({ name }) => name));
    }
    return { items, text, byKey: new Map(items.map((item) => [keyOf(row, item), item])) };
  }
}

function optionsFor(round: ListingRound): CallOptions {
  return { signal: round.link.signal, preferredRevision: hopRevision(round), restartsHungChild: true };
}

function placeOf({ method }: ListRow, round: ListingRound): string {
  return `${hopRevision(round)} ${method}`;
}

/** What `list` gives; `undefined` if the upstream has no such list. */
async function itemsOf(client: Client, row: ListRow, list: () => Promise<unknown[]>): Promise<Items | undefined> {
  if (!client.serverCapabilities[row.capability[0]]) return undefined;
  const items = (await list().catch((error) => {
    // Many servers that have resources have no method for templates, and a revision may have none either.
    if (error instanceof Lacked || hasCode(error, errorCodes.MethodNotFound)) return [];
    throw error;
  })) as Items;
  return items.filter((item) => !isTaskOnly(item, client.protocolVersion));
}
