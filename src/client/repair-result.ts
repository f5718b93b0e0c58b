import { type Issue, issuesOf } from '../protocol/issues.js';
import { isRecord, type JsonRecord, quote } from '../protocol/json.js';
import { withEmpties } from '../protocol/revisions/empties.js';
import type { RequestRow } from '../protocol/table.js';
import { accept, type Tolerant, under } from './accept.js';
import { withSchemasMended } from './mend-schema.js';

/**
 * Repairs a result's harmless faults, and drops a list's invalid items.
 * @returns The result, and a reporter for further faults that maps item indexes back to those that the server sent.
 */
export function repairResult(row: RequestRow, result: JsonRecord, config: Tolerant): [JsonRecord, Tolerant] {
  const what = `result of ${row.method}`;
  const [listed, reporter] = row.paged ? withGoodItems(result, row.paged, what, config) : [result, config];
  return [accept(row.result, listed, what, reporter, () => repaired(listed, row)) as JsonRecord, reporter];
}

function withGoodItems(
  result: JsonRecord,
  { field, item: check }: NonNullable<RequestRow['paged']>,
  what: string,
  config: Tolerant,
): [JsonRecord, Tolerant] {
  const items = result[field];
  if (!Array.isArray(items)) return [result, config];
  const good = new Map<number, unknown>();
  for (const [index, item] of items.entries()) {
    const isMended = !check(item) && !check(withSchemasMended(item));
    const kept = isMended ? withEmpties(check, withSchemasMended(item)) : item;
    if (!isMended || check(kept)) {
      if (isMended) config.tolerate(`The ${what} needed repair at /${field}/${index}`);
      good.set(index, kept);
    } else {
      const name = typeof item?.name === 'string' ? quote(item.name) : 'An item';
      config.tolerate(`${name} in the ${what} is unusable`, under(`/${field}/${index}`, issuesOf(check)));
    }
  }
  const sentAt = [...good.keys()];
  const asSent = (issue: Issue): Issue => ({
    ...issue,
    path: issue.path.replace(/^\/([^/]+)\/(\d+)/, (all, list, at) => (list === field ? `/${list}/${sentAt[at]}` : all)),
  });
  const tolerate: Tolerant['tolerate'] = (message, issues) => config.tolerate(message, issues?.map(asSent));
  return [{ ...result, [field]: [...good.values()] }, { tolerate }];
}

function repaired(result: JsonRecord, { cacheable }: RequestRow): JsonRecord {
  const copy: JsonRecord = { resultType: 'complete', ...(withSchemasMended(result) as JsonRecord) };
  if (cacheable) {
    copy.ttlMs = Number.isFinite(copy.ttlMs) ? Math.max(0, Math.floor(copy.ttlMs as number)) : 0;
    if (copy.cacheScope !== 'public') copy.cacheScope = 'private';
  }
  // A structured result is often sent with no content.
  if (result.structuredContent !== undefined) copy.content ??= [];
  if (Array.isArray(copy.contents)) copy.contents = copy.contents.map(withEmptyText);
  return copy;
}

/** Go's SDK leaves out the text of an empty resource. One with an unknown member may have its text there instead. */
function withEmptyText(contents: unknown): unknown {
  const isBare = isRecord(contents) && Object.keys(contents).every((key) => /^(uri|mimeType|_meta)$/.test(key));
  return isBare ? { ...contents, text: '' } : contents;
}
