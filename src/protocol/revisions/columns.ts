import { modernRevisions } from '../../../generated/revisions.js';
import { serverModel, serverTables } from '../../../generated/server.js';
import { own } from '../json.js';
import type { RequestRow, ServerTable } from '../table.js';

/**
 * The row whose `inputRequired` and `cacheable` apply under a revision. The model's row is not enough, as it has a flag
 * if any revision does. Handshake revisions have no such flags, and use those of the oldest modern revision. Gives
 * `row` itself for a custom method, and wherever the revision agrees with the model.
 */
export function columnsUnder(revision: string, row: RequestRow): RequestRow {
  const table = own(serverTables, revision) ?? own(serverTables, modernRevisions.at(-1) as string);
  const spoken = own((table as ServerTable).requests, row.method);
  const model = own<RequestRow>(serverModel.requests, row.method);
  const differs = spoken?.cacheable !== model?.cacheable || spoken?.inputRequired !== model?.inputRequired;
  return spoken && differs ? spoken : row;
}
