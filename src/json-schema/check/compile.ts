import type { JsonRecord } from '../json.js';
import { link } from '../link.js';
import type { Issue } from '../validator.js';
import { issuePath } from '../wording.js';
import { Checker, type CheckerOptions } from './checker.js';
import { type Fault, faultsOf } from './faults.js';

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

/** Runs the plain test first, since it stops early and builds nothing. Faults are collected only if that fails. */
export function faultFinder(checker: Checker): (value: unknown) => Fault[] {
  const test = checker.testOf(checker.linked.root);
  const find = (value: unknown): Fault[] => (test(value) ? [] : faultsOf(checker, value));
  return (value) => checker.run(value, find);
}

export function issuesOf(faults: readonly Fault[], isBrief = false): Issue[] {
  if (faults.length === 0) return [];
  const issues = faults.map(({ keys, wording: [brief, full = brief] }) => ({
    path: issuePath(keys),
    message: isBrief ? brief : full,
  }));
  return [...new Map(issues.map((issue) => [`${issue.path} ${issue.message}`, issue])).values()];
}
