/* The checker that is bundled into each generated module, so that the module imports nothing. */
import { type CompileOptions, compileSchema } from '../../../src/json-schema/check/compile.js';
import { compilePeerSchema } from '../../../src/json-schema/check/peers.js';
import type { JsonRecord } from '../../../src/json-schema/json.js';
import type { Issue } from '../../../src/json-schema/validator.js';
import { keywordChecks } from '../../../src/protocol/keyword-checks.js';

/** The helpers that precompiled checks call. Only their verdict is used here, so `fail` records nothing. */
const helpers = { keywordChecks, fail: () => false, failInside: () => false };

type Verdict = (value: unknown) => boolean;
type Source = [schema: JsonRecord, options: CompileOptions, makeVerdict?: (given: typeof helpers) => Verdict];

/** A check that is built on its first use. Where a verdict was precompiled, the checker only explains refusals. */
export function check(source: () => Source): (value: unknown) => Issue[] {
  let isValid: Verdict | undefined;
  let issuesIn: ((value: unknown) => Issue[]) | undefined;
  return (value) => {
    isValid ??= source()[2]?.(helpers) ?? (() => false);
    if (isValid(value)) return [];
    if (!issuesIn) {
      const [schema, options] = source();
      issuesIn = (options.isPeers ? compilePeerSchema : compileSchema)(schema, options);
    }
    return issuesIn(value);
  };
}
