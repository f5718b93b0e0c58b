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
 * A failure if the arguments hold an integer too large to have been parsed exactly, since the upstream could take the
 * rounded value for a different id. All other validation is left to the upstream.
 */
export async function roundingFailure(args: unknown, schema: JsonRecord): Promise<ArgumentFailure | undefined> {
  const { compilePeerSchema } = await checking();
  const issuesWith = (exactIntegers: boolean): Issue[] =>
    compilePeerSchema(schema, { patterns: false, exactIntegers })(args);
  const faulty = new Set(issuesWith(false).map(({ path }) => path));
  const rounded = issuesWith(true).filter(({ path }) => !faulty.has(path));
  return rounded.length > 0 ? new ArgumentFailure(`Invalid arguments: ${describeIssues(rounded)}`) : undefined;
}
