import { errorCodes } from '../../../generated/constants.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { RequestRow } from '../../protocol/table.js';
import { hasCode, invalid } from '../errors.js';
import type { Operation } from '../running/operation.js';
import type { Requester } from './requester.js';

/** Follows a list's cursors to its end. If the server rejects one, the list has changed, and is read again, once. */
export async function listAll<Item>(
  row: RequestRow,
  operation: Operation,
  requester: Requester,
  params: JsonRecord = {},
): Promise<Item[]> {
  const { config } = requester.runtime;
  if (!row.paged) throw new TypeError(`${row.method} is not paged`);
  const { field, key } = row.paged;
  const cursors = new Set<unknown>();
  const readPages = async (): Promise<Item[]> => {
    const { pages, heldBytes } = config.limits;
    const items = new Map<unknown, JsonRecord>();
    let bytes = 0;
    for (let cursor: unknown; ; cursors.add(cursor)) {
      const page = await requester.request(row, cursor === undefined ? params : { ...params, cursor }, operation);
      const listed = (page[field] ?? []) as JsonRecord[];
      // An item may appear on two pages, so items are deduplicated by key. Those without a key are all kept.
      const onPage = new Map(listed.map((item) => [(key && item?.[key]) ?? Symbol(), item]));
      if (onPage.size < listed.length) config.tolerate(`A page of ${row.method} has an item twice; the last is kept`);
      for (const [id, item] of onPage) items.set(id, item);
      cursor = page.nextCursor;
      if (cursors.has(cursor))
        config.tolerate(`The server repeated a cursor of ${row.method}, so the list stops there`);
      if (cursor === undefined || cursors.has(cursor)) return [...items.values()] as Item[];
      bytes += JSON.stringify(page).length;
      if (bytes > heldBytes) throw invalid(`${row.method} is over ${heldBytes} bytes (limits.heldBytes)`);
      if (cursors.size + 1 >= pages) throw invalid(`${row.method} has over ${pages} pages (limits.pages)`);
    }
  };
  try {
    return await readPages();
  } catch (error) {
    if (cursors.size === 0 || !hasCode(error, errorCodes.InvalidParams)) throw error;
    requester.cache.forget((entry) => entry.method === row.method);
    cursors.clear();
    return readPages();
  }
}
