import type { MiddlewareRequest } from '../../protocol/middleware-request.js';
import type { Context } from '../../server/api/context.js';
import { InputRequired } from '../../server/api/input-required.js';
import type { Next, Reply } from '../../server/api/middleware.js';
import type { Asks } from '../../server/api/replay-context.js';
import { replay } from '../../server/asking/replay.js';
import { isAsk, type Outcome } from '../../server/pipeline/outcome.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import { serviceOf } from '../../server/serving/service.js';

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
  return (request, ctx, next) => {
    const round = roundOf(ctx);
    return replay(round, serviceOf(round.server).registry.parsing, async (asking) => {
      const result = (await middleware(request, asking as Ctx & Asks, next)) as Outcome | undefined;
      // The handler's input request is returned as this middleware's own, so that its state keeps the answers so far.
      return result && isAsk(result) ? new InputRequired(result) : result;
    }) as Promise<Awaited<Returned>>;
  };
}
