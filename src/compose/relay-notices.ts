import { progressExtras } from '../../generated/constants.js';
import type { CallOptions } from '../client/options.js';
import { own, pick } from '../protocol/json.js';
import { sentRows } from '../server/pipeline/notification-rows.js';
import { report, sendProgress } from '../server/pipeline/request-context.js';
import type { Round } from '../server/pipeline/round.js';

/**
 * Call options that forward an upstream's notifications about a call to our caller: progress, and any that a newer
 * protocol schema adds.
 * @param current Gives the round that is waiting for the call.
 */
export function relayNotices(current: () => Round): Pick<CallOptions, 'onProgress' | 'onNotice'> {
  async function relay(send: (round: Round) => unknown): Promise<void> {
    const round = current();
    try {
      await send(round);
    } catch (error) {
      report(error, round);
    }
  }
  return {
    onProgress: (params) =>
      relay((round) =>
        sendProgress(round, params.progress, params.total, params.message, pick(params, progressExtras)),
      ),
    onNotice: ({ method, params: { _meta, ...params } = {} }) =>
      relay(({ link, facts }) => {
        const row = own(sentRows, method);
        // The upstream sends the proxy's progress token, which must be replaced with the caller's.
        const ours = 'progressToken' in params ? { ...params, progressToken: facts().progressToken } : params;
        const isOfCall = row && !row.filter && method !== 'notifications/subscriptions/acknowledged';
        return isOfCall && row.params(ours) && link.notify(method, ours);
      }),
  };
}
