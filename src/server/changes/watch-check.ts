import { metaKeys } from '../../../generated/constants.js';
import { builtIn } from '../define/methods.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Round } from '../pipeline/round.js';

/** Whether a caller may watch a URI; `undefined` if nothing defines it for that caller. Throws for want of scopes. */
export type WatchCheck = (round: Round) => Promise<boolean | undefined>;

interface CheckRound extends Round {
  checkWatch(round: Round): Promise<void>;
}

const route = /* @__PURE__ */ builtIn('subscriptions/listen', async (_, round) => {
  await (round as CheckRound).checkWatch(round);
  return { resultType: 'complete', _meta: { [metaKeys.subscriptionId]: round.facts().requestId } };
});

/**
 * Runs `check` inside a server's middleware, so that it has that server's locals. The middleware sees a
 * `subscriptions/listen` request for the one URI.
 */
export async function checkInside(
  pipeline: Pipeline,
  uri: string,
  outer: Round,
  check: WatchCheck,
): ReturnType<WatchCheck> {
  let verdict: boolean | undefined = false;
  const checkWatch = async (round: Round): Promise<void> => {
    verdict = await check(round);
  };
  const params = { notifications: { resourceSubscriptions: [uri] }, _meta: outer.facts().meta };
  await pipeline.run(route, params, { ...outer, checkWatch } as CheckRound);
  return verdict;
}
