import { listParams } from '../../../generated/constants.js';
import { copyPlain, type JsonRecord, pick, quote } from '../../protocol/json.js';
import type { ListRow } from '../define/catalog.js';
import type { Listed } from '../define/entries.js';
import { Listing, type ListingRound, listResult, takesWhole } from '../define/paging.js';
import { ConstantOutcome, isAsk, type Outcome } from '../pipeline/outcome.js';
import type { Step } from '../pipeline/pipeline.js';
import type { Round } from '../pipeline/round.js';
import type { Service } from '../serving/service.js';
import { type Items, keyOf } from './backend.js';
import { Remembering } from './remembering.js';
import type { Reach } from './required-mount.js';

interface Merged {
  readonly listing: Listing;
  /** The cached result with the whole list in one page, as a server that mounts this one asks for it. */
  whole?: Outcome;
}

const mostWarnings = 100;

/** A server's own lists and its mounts', as one. */
export class MergedLists {
  readonly #service: Service;
  readonly #byMethod = new Map<string, Remembering<Merged>>();
  readonly #clashes = new Set<string>();

  constructor(service: Service) {
    this.#service = service;
  }

  /** Asks all the sources side by side. @param own Serves the server's own list. */
  async page(
    row: ListRow,
    { cursor, ...params }: JsonRecord,
    round: ListingRound,
    own: Step,
    reaches: readonly Reach[],
  ): Promise<Outcome> {
    const { registry, pipeline } = this.#service;
    const reuses = cursor === undefined ? round.reuses : 'recent';
    const onward: ListingRound = { ...round, reuses, listParams: pick(params, listParams) };
    const lists = await Promise.all([
      wholeList(row, own, params, round),
      ...reaches.map((reach) => reach.list(row, onward)),
    ]);
    const kept = this.#byMethod.get(row.method) ?? new Remembering<Merged>();
    this.#byMethod.set(row.method, kept);
    const merged = kept.of(lists) ?? kept.keep(lists, { listing: this.#merge(row, lists, reaches, round) });

    const isWhole = takesWhole(row, round) && cursor === undefined;
    // Middleware may change a merged list in place, so it gets a copy.
    const isCopied = pipeline.count('middleware') > 0;
    const answer = (): Outcome => {
      // The result is private, as a mount's list may depend on the caller, and uncacheable while a mount is missing.
      const result = listResult(row, merged.listing, registry, cursor as string, round, true);
      if (reaches.some((reach) => reach.isOut(row))) result.ttlMs = 0;
      return isCopied ? copyPlain(result) : result;
    };
    if (!isWhole || isCopied || !lists.every(Object.isFrozen)) return answer();
    merged.whole ??= new ConstantOutcome(row, answer());
    return merged.whole;
  }

  /** @param lists The server's own, then one for each of `reaches`. */
  #merge(row: ListRow, lists: readonly Items[], reaches: readonly Reach[], round: Round): Listing {
    const isNamed = row.capability[0] !== 'resources';
    const byKey = new Map<string, Listed>();
    for (const [place, list] of lists.entries()) {
      const prefix = isNamed && reaches[place - 1]?.mount.prefix;
      for (const item of list) {
        const description = prefix ? { ...item, name: prefix + item.name } : item;
        const key = keyOf(row, description);
        if (!byKey.has(key)) byKey.set(key, { key, description });
        else if (isNamed) this.#reportClash(key, round);
      }
    }
    return new Listing([...byKey.values()]);
  }

  /** A provider's or an upstream's names are known only once listed, so a clash among them is logged, once. */
  #reportClash(name: string, { log }: Round): void {
    const warning = `${quote(name)} is defined twice, and only the first is served. Give its mount another prefix`;
    if (this.#clashes.has(warning) || this.#clashes.size >= mostWarnings) return;
    this.#clashes.add(warning);
    log.warn(warning);
  }
}

/** Asks for a list in one page, and follows its cursors if middleware gives some all the same. */
export async function wholeList({ paged }: ListRow, read: Step, params: JsonRecord, round: Round): Promise<Items> {
  const whole: ListingRound = { ...round, wantsWhole: true };
  const pages: Items[] = [];
  let cursor: unknown;
  do {
    const page = (await read(cursor === undefined ? params : { ...params, cursor }, whole)) as Outcome & JsonRecord;
    if (isAsk(page)) throw new Error('A merged list cannot ask for input');
    pages.push(page[paged.field] as Items);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return pages.length === 1 ? (pages[0] as Items) : pages.flat();
}
