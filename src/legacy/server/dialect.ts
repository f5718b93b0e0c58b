import { legacyTables } from '../../../generated/legacy.js';
import { legacyRevisions } from '../../../generated/revisions.js';
import { type Lazy, lazyModule } from '../../loading/lazy.js';
import type { RevisionGaps } from '../../protocol/gaps.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { TranslatingDialect } from '../../server/serving/translating-dialect.js';

export type LegacyDialect = TranslatingDialect<RevisionGaps>;

const dialects = new Map<string, Lazy<LegacyDialect>>(
  legacyRevisions.map((revision) => {
    const { server, gaps, inputs } = legacyTables[revision];
    const asks = lazyModule(inputs);
    return [revision, lazyModule(async () => new TranslatingDialect(...(await Promise.all([server(), gaps()])), asks))];
  }),
);

/** @param revision One of the handshake revisions. */
export function dialectOf(revision: string): Awaitable<LegacyDialect> {
  return (dialects.get(revision) as Lazy<LegacyDialect>)();
}

/** The revision that a client asked for if it is served; else the counter-offer, which is the newest that is. */
export function negotiate({ legacyRevisions: served }: Runtime, requested: unknown): Awaitable<LegacyDialect> {
  return dialectOf(served.find((revision) => revision === requested) ?? (served[0] as string));
}
