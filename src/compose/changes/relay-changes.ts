import { errorCodes } from '../../../generated/constants.js';
import type { SubscriptionFilter } from '../../../generated/types.js';
import type { Subscription } from '../../client/calling/subscription.js';
import { ClientError, hasCode, isClientClosed } from '../../client/errors.js';
import { messageOf } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import { listChange } from '../../server/changes/announcer.js';
import type { Host } from '../../server/composition/backend.js';
import { sentRows } from '../../server/pipeline/notification-rows.js';
import type { UpstreamLists } from '../upstream-lists.js';
import { type Followed, Pauses } from './reopening.js';

const kinds = ['tools', 'prompts', 'resources'] as const;

const isListChange = (method: string): boolean => kinds.some((kind) => listChange(kind).method === method);

/** The notifications that a listen asks for by a flag. The others are relayed for each caller's subjects. */
const flagged = (): NotificationRow[] => Object.values(sentRows).filter(({ filter, filterBy }) => filter && !filterBy);

/** Those of them that regenerating has added. */
export const addedChanges = (): NotificationRow[] => flagged().filter(({ method }) => !isListChange(method));

/** Passes an upstream's changes on until its client is closed or its signal fires. */
export function relayChanges(upstream: Followed, lists: UpstreamLists, host: Host): void {
  relay(
    flagged().filter(({ method }) => isListChange(method)),
    upstream,
    lists,
    host,
  );
  // These have a listen of their own, since no one revision need have both kinds.
  if (addedChanges().length > 0) relay(addedChanges(), upstream, lists, host);
}

/** A listen that ends is opened again, and since anything may have changed in between, its lists are then announced. */
async function relay(rows: NotificationRow[], upstream: Followed, lists: UpstreamLists, host: Host): Promise<void> {
  const { signal } = upstream;
  const filter: SubscriptionFilter = Object.fromEntries(rows.map((row) => [row.filter, true]));
  const isOfLists = rows.some(({ method }) => isListChange(method));
  const pauses = new Pauses();
  let hasWarned = false;

  async function passOn(changes: Subscription): Promise<void> {
    // A listen that a request began may be stopped with it, as on workerd, so it must not vouch for the lists.
    if (isOfLists && host.announces) lists.isFollowingTools = Boolean(changes.granted.toolsListChanged);
    try {
      for await (const { method, params: { _meta, ...params } = {} } of changes) {
        lists.outdate();
        // What a list's change says of its items is in the upstream's names.
        host.announce(isListChange(method) ? { method } : { method, params });
      }
    } finally {
      if (isOfLists) lists.isFollowingTools = false;
    }
  }

  for (let hasGap = false; !signal.aborted; hasGap = true) {
    let name = 'an upstream';
    try {
      const client = await upstream.client();
      if (client.serverInfo) name = `the upstream ${quote(client.serverInfo.name)}`;
      const changes = await client.listen(filter, { reopens: false, signal });
      if (signal.aborted) return;
      lists.outdate();
      if (hasGap && isOfLists)
        for (const kind of kinds) if (client.serverCapabilities[kind]) host.announce(listChange(kind));
      if (!Object.entries(changes.granted).some(([field, isGranted]) => field in filter && isGranted))
        return changes.close();
      hasWarned = false;
      await pauses.during(() => passOn(changes));
    } catch (error) {
      if (signal.aborted || isClientClosed(error)) return;
      const isFinal =
        hasCode(error, errorCodes.MethodNotFound) || (error instanceof ClientError && error.kind === 'unsupported');
      const until = isFinal ? '' : ' until it can be listened to again';
      if (!hasWarned)
        host.runtime.log.warn(`The changes of ${name} are not passed on${until}: ${quote(messageOf(error))}`);
      hasWarned = true;
      if (isFinal) return;
    }
    await pauses.next();
  }
}
