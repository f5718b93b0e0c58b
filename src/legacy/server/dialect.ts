import { legacyServers } from '../../../generated/legacy-server.js';
import type { RevisionGaps } from '../../protocol/gaps.js';
import type { Runtime } from '../../server/runtime/runtime.js';
import { TranslatingDialect } from '../../server/serving/translating-dialect.js';

export type LegacyDialect = TranslatingDialect<RevisionGaps>;

const dialects = new Map(
  Object.values(legacyServers).map(({ server, gaps, inputs }) => [
    server.revision,
    new TranslatingDialect(server, gaps, () => inputs),
  ]),
);

/** @param revision One of the handshake revisions. */
export function dialectOf(revision: string): LegacyDialect {
  return dialects.get(revision) as LegacyDialect;
}

/** The revision that a client asked for if it is served; else the counter-offer, which is the newest that is. */
export function negotiate({ legacyRevisions: served }: Runtime, requested: unknown): LegacyDialect {
  return dialectOf(served.find((revision) => revision === requested) ?? (served[0] as string));
}
