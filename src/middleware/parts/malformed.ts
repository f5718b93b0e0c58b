import type { Context } from '../../server/api/context.js';
import type { Outcome } from '../../server/pipeline/outcome.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import { serviceOf } from '../../server/serving/service.js';

/** Whether the result check, which runs after middleware has returned, will turn this into an internal error. */
export function isMalformed(result: object, method: string, ctx: Context<unknown, unknown>): boolean {
  const row = serviceOf(roundOf(ctx).server).registry.routes.get(method)?.row;
  // A long list is too costly to check twice, and its definitions were checked when they were made.
  if (!row || row.paged) return false;
  try {
    return (result as Outcome).resultType === 'complete' && !row.result(result);
  } catch {
    // A getter threw, as it will in that check.
    return true;
  }
}
