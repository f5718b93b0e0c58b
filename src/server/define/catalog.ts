import type { RequestRow } from '../../protocol/table.js';
import type { CacheHints } from '../api/definitions.js';
import { ConstantOutcome, type Outcome } from '../pipeline/outcome.js';
import { mayUse } from '../pipeline/scopes.js';
import type { Listed, ListName } from './entries.js';
import { Listing, type ListingRound, takesWhole } from './paging.js';

/** The row of a method that lists definitions. */
export interface ListRow extends RequestRow {
  readonly paged: NonNullable<RequestRow['paged']> & { readonly key: string };
  readonly capability: readonly [ListName];
}

/** What a catalog needs of its registry. */
export interface CatalogOwner {
  readonly pageSize: number | undefined;
  readonly cache: CacheHints;
  /** Throws to refuse the entry. */
  adding(list: ListName, entry: Listed): void;
  changed(list: ListName, removed?: Listed): void;
}

/** The entries that some callers are shown, and the constant pages that have been made of them. */
interface View {
  readonly listing: Listing;
  /** By cursor, or `true` for the whole list. Only cursors that name an entry get this far. */
  readonly pages: Map<string | boolean, Outcome>;
}

const mostViews = 32;

/** The definitions of one kind, in the order they were made, and the pages that list them. */
export class Catalog<Entry extends Listed> {
  readonly row: ListRow;
  readonly #owner: CatalogOwner;
  readonly #entries = new Map<string, Entry>();
  /** By which lists of scopes a caller has. There is one, unless forbidden definitions are hidden. */
  readonly #views = new Map<string, View>();
  readonly #derived = new Map<object, unknown>();

  constructor(row: ListRow, owner: CatalogOwner) {
    this.row = row;
    this.#owner = owner;
  }

  get(key: string): Entry | undefined {
    return this.#entries.get(key);
  }

  all(): Entry[] {
    return [...this.#entries.values()];
  }

  /** What `make` gives for the entries, which is kept until they change. */
  derived<Made>(make: (entries: readonly Entry[]) => Made): Made {
    if (!this.#derived.has(make)) this.#derived.set(make, make(this.all()));
    return this.#derived.get(make) as Made;
  }

  add(entry: Entry): void {
    if (this.#entries.has(entry.key)) throw new TypeError('it is already defined');
    this.#owner.adding(this.row.capability[0], entry);
    this.#entries.set(entry.key, entry);
    this.#changed();
  }

  remove(key: string): boolean {
    const entry = this.#entries.get(key);
    if (this.#entries.delete(key)) this.#changed(entry);
    return entry !== undefined;
  }

  page(cursor: string | undefined, round: ListingRound): Outcome {
    const hides = round.runtime.auth?.hidesForbidden === true;
    const { listing, pages } = this.#viewFor(hides ? round : undefined);
    const key = cursor ?? takesWhole(this.row, round);
    if (hides && key !== true) return this.#pageIn(listing, cursor, round, true);
    const page = pages.get(key) ?? new ConstantOutcome(this.row, this.#pageIn(listing, cursor, round, hides));
    pages.set(key, page);
    return page;
  }

  /** A page of a list that was put together for one request. @param isPersonal Whether it depends on who asks. */
  pageFor(round: ListingRound, entries: readonly Listed[], cursor: string | undefined, isPersonal: boolean): Outcome {
    const hides = round.runtime.auth?.hidesForbidden === true;
    return this.#pageIn(new Listing(hides ? usable(entries, round) : entries), cursor, round, hides || isPersonal);
  }

  /** @param caller The round of one from whom forbidden entries are hidden. */
  #viewFor(caller: ListingRound | undefined): View {
    const key = caller ? `:${verdictsOn(this.derived(guardsAmong), caller)}` : '';
    let view = this.#views.get(key);
    if (!view) {
      if (this.#views.size >= mostViews) this.#views.clear();
      view = { listing: new Listing(caller ? usable(this.all(), caller) : this.all()), pages: new Map() };
      this.#views.set(key, view);
    }
    return view;
  }

  #pageIn(listing: Listing, cursor: string | undefined, round: ListingRound, isPersonal: boolean): Outcome {
    const { pageSize, cache } = this.#owner;
    const isWhole = cursor === undefined && takesWhole(this.row, round);
    const { items, nextCursor } = listing.page(cursor, isWhole ? undefined : pageSize);
    return {
      resultType: 'complete',
      [this.row.paged.field]: items,
      ...(nextCursor && { nextCursor }),
      ...cache,
      ...(isPersonal && { cacheScope: 'private' }),
    };
  }

  #changed(removed?: Entry): void {
    this.#views.clear();
    this.#derived.clear();
    this.#owner.changed(this.row.capability[0], removed);
  }
}

function usable(entries: readonly Listed[], { facts, runtime }: ListingRound): Listed[] {
  return entries.filter((entry) => mayUse(entry, facts(), runtime));
}

/** One entry for each distinct list of scopes. */
function guardsAmong(entries: readonly Listed[]): Listed[] {
  return [...new Map(entries.map((entry) => [entry.scopes?.join(' '), entry])).values()];
}

function verdictsOn(guards: readonly Listed[], { facts, runtime }: ListingRound): string {
  return guards.map((guard) => Number(mayUse(guard, facts(), runtime))).join('');
}
