import { modernRevisions } from '../../../generated/revisions.js';
import { serverTables } from '../../../generated/server.js';
import { own } from '../json.js';
import type { RequestRow, ServerTable } from '../table.js';

/**
 * The row that says whether a method may ask, or be cached, under a revision. The model's row says so if any revision's
 * does. A handshake revision has no such columns, and goes by the first modern one. A vendor's row holds under all.
 */
export function columnsUnder(revision: string, row: RequestRow): RequestRow {
  const table = own(serverTables, revision) ?? own(serverTables, modernRevisions.at(-1) as string);
  return own((table as ServerTable).requests, row.method) ?? row;
}
