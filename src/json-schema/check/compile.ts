import type { JsonRecord } from '../json.js';
import { link } from '../link.js';
import type { Issue } from '../validator.js';
import { Checker, type CheckerOptions } from './checker.js';
import { faultFinder, issuesOf } from './faults.js';

export interface CompileOptions extends CheckerOptions {
  /** Words each issue without what came, for a reader who has the value. */
  readonly brief?: boolean | undefined;
}

/**
 * Compiles a schema that has passed `assertUsable`. The check gives the first issues of a value, and none if it is
 * valid. Its cost is linear in the value; should a schema still use up its allowance, it throws a `RangeError`.
 */
export function compileSchema(
  schema: JsonRecord,
  options: CompileOptions = {},
  linked = link(schema),
): (value: unknown) => Issue[] {
  const find = faultFinder(new Checker(linked, options));
  return (value) => issuesOf(find(value), options.brief);
}
