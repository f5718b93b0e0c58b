import { modernRevisions } from '../../generated/revisions.js';
import type { Round } from '../server/pipeline/round.js';

/**
 * The revision in which to call the upstream: the oldest modern one that is not older than the caller's. A later
 * revision may have removed something that the caller uses.
 */
export function hopRevision({ dialect }: Round): string {
  return modernRevisions.findLast((revision) => dialect && revision >= dialect.revision) ?? modernRevisions[0];
}
