import { metaKeys } from '../../../generated/constants.js';
import type { SubscriptionsListenRequestParams } from '../../../generated/types.js';
import { messageOf } from '../../protocol/errors.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { Outcome } from '../pipeline/outcome.js';
import { report } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';
import { guarded } from './audience.js';
import type { Changing } from './changing.js';
import { grantOf, type ListenGrant, permitted } from './grant.js';
import { watchFor } from './watching.js';

/** The round of a listen, to which stages may have added. */
export interface ListenRound extends Round {
  /** Each handles an extension's fields of the filter, and grants those that the caller may hear. */
  readonly granters?: readonly ((filter: object, round: Round) => Promise<ListenGrant | undefined>)[];
}

/** Stays open while there is something to hear. Where nothing can change, or be delivered, it ends at once. */
export async function listen(
  server: Changing,
  { notifications, _meta: meta }: SubscriptionsListenRequestParams,
  round: ListenRound,
): Promise<Outcome> {
  const { link, granters = [] } = round;
  const _meta = { [metaKeys.subscriptionId]: round.facts().requestId };
  const grants = [await permitted(server, grantOf(server, link.streams ? notifications : {}, round.dialect), round)];
  for (const grant of granters) grants.push((await grant(notifications, round)) ?? { filter: {}, interests: [] });
  let isAcknowledged = false;
  const deliver = (method: string, given: JsonRecord): void => {
    try {
      const params = grants.reduce<JsonRecord | false>(
        (last, grant) => last && (grant.revise?.(method, last) ?? last),
        given,
      );
      if (params && isAcknowledged) link.notify(method, { ...params, _meta: { ...Object(params._meta), ..._meta } });
    } catch (error) {
      round.log.warn(`A ${method} was not sent: ${messageOf(error)}`);
    }
  };
  const send = guarded(server, {
    identity: round.facts(),
    deliver,
    mayWatch: (uri) => server.mayWatch(uri, round),
    report: (error) => report(error, round),
  });
  const interests = grants.flatMap((grant) => grant.interests);
  const held = interests.length > 0 ? link.hold() : undefined;
  const watch = held && (await watchFor(server, send, meta));
  const filter = Object.assign({}, ...grants.map((grant) => grant.filter));
  try {
    if (watch) await watch.follow(interests);
    // If this cannot be sent the listen fails, since its caller waits for it.
    link.notify('notifications/subscriptions/acknowledged', { notifications: filter, _meta });
    isAcknowledged = true;
    const leaves = grants.map((grant) => grant.attend?.(send));
    await held;
    for (const leave of leaves) leave?.();
  } finally {
    watch?.stop();
  }
  return { resultType: 'complete', _meta };
}
