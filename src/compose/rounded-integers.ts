import { isContainer } from '../json-schema/json.js';
import { lazyModule } from '../loading/lazy.js';
import { describeIssues, type Issue } from '../protocol/issues.js';
import type { JsonRecord } from '../protocol/json.js';
import { ArgumentFailure } from '../server/pipeline/outcome.js';

const checking = /* @__PURE__ */ lazyModule(() => import('../json-schema/check/peers.js'));

export function holdsHugeNumber(value: unknown): boolean {
  if (isContainer(value)) return Object.values(value).some(holdsHugeNumber);
  return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/**
 * The refusal of arguments with an integer that parsing may have rounded, which an upstream would take for another id.
 * Their other faults are left to the upstream.
 */
export async function roundingFailure(args: unknown, schema: JsonRecord): Promise<ArgumentFailure | undefined> {
  const { compilePeerSchema } = await checking();
  const issuesWith = (exactIntegers: boolean): Issue[] =>
    compilePeerSchema(schema, { patterns: false, exactIntegers })(args);
  const faulty = new Set(issuesWith(false).map(({ path }) => path));
  const rounded = issuesWith(true).filter(({ path }) => !faulty.has(path));
  return rounded.length > 0 ? new ArgumentFailure(`Invalid arguments: ${describeIssues(rounded)}`) : undefined;
}
