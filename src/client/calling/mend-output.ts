import { follow, fromPointer } from '../../json-schema/pointer.js';
import type { Issue } from '../../protocol/issues.js';
import type { JsonRecord } from '../../protocol/json.js';
import { isEmptyList } from '../accept.js';
import type { KnownTool } from '../remembered/definitions.js';

/** A check reports a limited number of issues, so a large value takes several passes. */
const mostPasses = 100;

/** A copy of `result` with each wrong `[]` replaced by `{}`, or `undefined` if it still misses the output schema. */
export async function withObjects(
  result: JsonRecord,
  issues: readonly Issue[],
  tool: KnownTool,
): Promise<JsonRecord | undefined> {
  const copy = structuredClone(result);
  let left = issues;
  for (let passes = 0; left.length > 0; passes++) {
    const paths = left.map(({ path }) => fromPointer(path)).filter((path) => isEmptyList(follow(copy, path)));
    if (paths.length === 0 || passes >= mostPasses) return undefined;
    for (const path of paths) (follow(copy, path.slice(0, -1)) as JsonRecord)[path.at(-1) as string] = {};
    left = await tool.issuesIn(copy);
  }
  return copy;
}
