import type { MiddlewareRequest } from '../../protocol/middleware-request.js';
import type { Context } from '../../server/api/context.js';
import { InputRequired } from '../../server/api/input-required.js';
import type { Next, Reply } from '../../server/api/middleware.js';
import type { Asks } from '../../server/api/replay-context.js';
import { replay } from '../../server/asking/replay.js';
import { isAsk, type Outcome } from '../../server/pipeline/outcome.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import type { Round } from '../../server/pipeline/round.js';
import { serviceOf } from '../../server/serving/service.js';
import { findSubject } from './definition.js';

/**
 * Gives middleware `ctx.elicit`, `ctx.once` and the rest, as `replay: true` gives them to a handler.
 * The middleware's answers are kept while the handler asks its own questions, so the two must use different keys.
 */
export function replaying<
  Returned extends Reply,
  Request = MiddlewareRequest,
  Ctx extends Context<unknown, unknown> = Context<unknown, unknown>,
>(
  middleware: (request: Request, ctx: Ctx & Asks, next: Next) => Returned,
): (request: Request, ctx: Ctx, next: Next) => Promise<Awaited<Returned>> {
  return async (request, ctx, next): Promise<Awaited<Returned>> => {
    const round = roundOf(ctx);
    const returned = await replay(round, serviceOf(round.server).registry.parsing, async (asking) => {
      const result = (await middleware(request, asking as Ctx & Asks, next)) as Outcome | undefined;
      // The handler's input request is returned as this middleware's own, so that its state keeps the answers so far.
      return result && isAsk(result) ? new InputRequired(result) : result;
    });
    const isUnmarked = returned instanceof InputRequired && !returned.ask.singleUse;
    const isOnce = isUnmarked && (await isSingleUse(request as MiddlewareRequest, round));
    return (isOnce ? new InputRequired({ ...returned.ask, singleUse: true }) : returned) as Awaited<Returned>;
  };
}

/** The definition's `singleUse` covers the middleware's questions too. It is assumed if a provider needs later locals. */
function isSingleUse(request: MiddlewareRequest, round: Round): Promise<boolean | undefined> {
  return findSubject(request, round).then(
    (found) => !found || found.entry?.singleUse,
    () => true,
  );
}
