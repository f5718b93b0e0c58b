import { modernRevisions } from '../../../generated/revisions.js';
import { serverModel, serverTables } from '../../../generated/server.js';
import { own } from '../json.js';
import type { RequestRow, ServerTable } from '../table.js';

/**
 * The row that says whether a method may ask, or be cached, under a revision. The model's row says so if any revision's
 * does. A handshake revision has no such columns, and goes by the first modern one.
 * `row` itself holds for a vendor's method, and wherever the revision agrees with the model.
 */
export function columnsUnder(revision: string, row: RequestRow): RequestRow {
  const table = own(serverTables, revision) ?? own(serverTables, modernRevisions.at(-1) as string);
  const spoken = own((table as ServerTable).requests, row.method);
  const model = own<RequestRow>(serverModel.requests, row.method);
  const differs = spoken?.cacheable !== model?.cacheable || spoken?.inputRequired !== model?.inputRequired;
  return spoken && differs ? spoken : row;
}
