import { invalidParams } from '../../protocol/errors.js';
import type { JsonRecord } from '../../protocol/json.js';
import { toBase64, toUtf8 } from '../../protocol/support/bytes.js';
import { ConstantOutcome, type Outcome } from '../pipeline/outcome.js';
import type { Round } from '../pipeline/round.js';
import { mayUse } from '../pipeline/scopes.js';
import type { Catalog, ListRow, ListSettings } from './catalog.js';
import type { Listed } from './entries.js';

/** The round of a list that a host is putting together from its mounts. */
export interface ListingRound extends Round {
  /** The host does the paging, so one page of any size is best. */
  readonly wantsWhole?: boolean;
  /** Lets a proxy reuse its cached list: if that is `recent`, or if it has `followed` the upstream's changes since. */
  readonly reuses?: 'recent' | 'followed' | undefined;
  /** The caller's list params that a newer protocol schema adds, such as a filter. */
  readonly listParams?: JsonRecord;
  /** No caller waits for it: it finds out whether an optional mount has returned. */
  readonly isProbe?: boolean;
  /** The id of the `searchable` that is to list all its tools. */
  readonly unfolds?: string;
}

/** Whether a list goes in one page: for a host, or for a caller whose revision has no cursor to follow. */
export function takesWhole({ method }: ListRow, { wantsWhole, dialect }: ListingRound): boolean {
  return Boolean(wantsWhole || dialect?.gaps.requests[method]?.lacks?.includes('cursor'));
}

interface Page {
  items: object[];
  nextCursor: string | undefined;
}

/** An entry may be in many listings, and its cursor is encoded only once. */
const cursors = /* @__PURE__ */ new WeakMap<Listed, string>();

/** A cursor names the first item of its page, so changes elsewhere in the list skip and repeat nothing. */
function cursorOf(entry: Listed): string {
  let cursor = cursors.get(entry);
  if (cursor === undefined) {
    cursor = toBase64(toUtf8(`@${entry.key}`));
    cursors.set(entry, cursor);
  }
  return cursor;
}

/** A list that does not change. While it is kept, a page costs only its own size. */
export class Listing {
  readonly #entries: readonly Listed[];
  #starts: Map<string, number> | undefined;

  constructor(entries: readonly Listed[]) {
    this.#entries = entries;
  }

  page(cursor: string | undefined, pageSize: number | undefined): Page {
    const entries = this.#entries;
    const start = cursor === undefined ? 0 : this.#startOf(cursor);
    // Without `pageSize` no cursor is issued. Accepting one would cache another copy of the list for each cursor.
    if (start === undefined || (cursor !== undefined && !pageSize))
      throw invalidParams('Invalid cursor: list again from the start');
    const end = start + (pageSize ?? entries.length);
    const next = entries[end];
    return {
      items: entries.slice(start, end).map((entry) => entry.description),
      nextCursor: next && cursorOf(next),
    };
  }

  #startOf(cursor: string): number | undefined {
    this.#starts ??= new Map(this.#entries.map((entry, start) => [cursorOf(entry), start]));
    return this.#starts.get(cursor);
  }
}

/** The answer to a request for a list. @param isPersonal Whether it depends on who asks. */
export function listResult(
  row: ListRow,
  listing: Listing,
  { pageSize, cache }: ListSettings,
  cursor: string | undefined,
  round: ListingRound,
  isPersonal: boolean,
): Outcome & JsonRecord {
  const isWhole = cursor === undefined && takesWhole(row, round);
  const { items, nextCursor } = listing.page(cursor, isWhole ? undefined : pageSize);
  return {
    resultType: 'complete',
    [row.paged.field]: items,
    ...(nextCursor && { nextCursor }),
    ...cache,
    ...(isPersonal && { cacheScope: 'private' }),
  };
}

/** The entries that some callers are shown, and the constant pages that have been made of them. */
interface View {
  readonly listing: Listing;
  /** By cursor, or `true` for the whole list. Only cursors that name an entry get this far. */
  readonly pages: Map<string | boolean, Outcome>;
}

const mostViews = 32;

/** A catalog's views, keyed by the scopes that a caller has. There is only one, unless forbidden definitions are hidden. */
const viewsOf = (): Map<string, View> => new Map();

/** A page of a catalog, made once for all the callers who are shown the same. */
export function keptPage(
  catalog: Catalog<Listed>,
  settings: ListSettings,
  cursor: string | undefined,
  round: ListingRound,
): Outcome {
  const { row } = catalog;
  const hides = hidesFrom(round);
  const views = catalog.derived(viewsOf);
  const verdictOn = (guard: Listed): number => Number(mayUse(guard, round.facts(), round.runtime));
  const verdicts = hides ? `:${catalog.derived(guardsAmong).map(verdictOn).join('')}` : '';
  let view = views.get(verdicts);
  if (!view) {
    if (views.size >= mostViews) views.clear();
    view = { listing: shownTo(round, catalog.all()), pages: new Map() };
    views.set(verdicts, view);
  }
  const { listing, pages } = view;
  const key = cursor ?? takesWhole(row, round);
  const make = (): Outcome => listResult(row, listing, settings, cursor, round, hides);
  if (hides && key !== true) return make();
  const page = pages.get(key) ?? new ConstantOutcome(row, make());
  pages.set(key, page);
  return page;
}

export function hidesFrom({ runtime }: Round): boolean {
  return runtime.auth?.hidesForbidden === true;
}

export function shownTo(round: Round, entries: readonly Listed[]): Listing {
  return new Listing(
    hidesFrom(round) ? entries.filter((entry) => mayUse(entry, round.facts(), round.runtime)) : entries,
  );
}

/** One entry for each distinct list of scopes. */
function guardsAmong(entries: readonly Listed[]): Listed[] {
  return [...new Map(entries.map((entry) => [entry.scopes?.join(' '), entry])).values()];
}
