import type { RequestRow } from '../../protocol/table.js';
import type { CacheHints } from '../api/definitions.js';
import type { Outcome } from '../pipeline/outcome.js';
import type { Round } from '../pipeline/round.js';
import type { Listed, ListName } from './entries.js';
import { keptPage } from './paging.js';

/** The row of a method that lists definitions. */
export interface ListRow extends RequestRow {
  readonly paged: NonNullable<RequestRow['paged']> & { readonly key: string };
  readonly capability: readonly [ListName];
}

/** The options of a server that shape its lists. */
export interface ListSettings {
  readonly pageSize: number | undefined;
  readonly cache: CacheHints;
}

/** What a catalog needs of its registry. */
export interface CatalogOwner extends ListSettings {
  /** Throws to refuse the entry. */
  adding(list: ListName, entry: Listed): void;
  changed(list: ListName, removed?: Listed): void;
}

/** The definitions of one kind, in the order they were made, and the pages that list them. */
export class Catalog<Entry extends Listed> {
  readonly row: ListRow;
  readonly #owner: CatalogOwner;
  readonly #entries = new Map<string, Entry>();
  readonly #derived = new Map<object, unknown>();
  #all: readonly Entry[] | undefined;

  constructor(row: ListRow, owner: CatalogOwner) {
    this.row = row;
    this.#owner = owner;
  }

  get(key: string): Entry | undefined {
    return this.#entries.get(key);
  }

  /** The same list until the entries change. */
  all(): readonly Entry[] {
    this.#all ??= [...this.#entries.values()];
    return this.#all;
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

  page(cursor: string | undefined, round: Round): Outcome {
    return keptPage(this, this.#owner, cursor, round);
  }

  #changed(removed?: Entry): void {
    this.#all = undefined;
    this.#derived.clear();
    this.#owner.changed(this.row.capability[0], removed);
  }
}
