import { modernRevisions } from '../../generated/revisions.js';
import type { Round } from '../server/pipeline/round.js';

/** The modern revision nearest to the caller's. Under a later one, the hop would lose whatever that has removed. */
export function hopRevision({ dialect }: Round): string {
  return modernRevisions.findLast((revision) => dialect && revision >= dialect.revision) ?? modernRevisions[0];
}
