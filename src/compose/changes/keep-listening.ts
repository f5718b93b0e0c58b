import type { SubscriptionFilter } from '../../../generated/types.js';
import type { Client } from '../../client/calling/client.js';
import type { Subscription } from '../../client/calling/subscription.js';
import { ClientError } from '../../client/errors.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import { backgroundPause } from '../../protocol/support/timers.js';

const longestPauseMs = 5_000;

export interface Followed {
  readonly signal: AbortSignal;
  client(): Promise<Client>;
}

interface Reader {
  readonly meta?: JsonRecord;
  /** What to listen for, or nothing if this upstream cannot tell of it. */
  filter(client: Client): SubscriptionFilter | undefined;
  /**
   * Reads one listen to its end. Gives whether another is wanted.
   * @param hasGap Whether an earlier one ended or failed, so that changes may have been missed.
   */
  read(changes: Subscription, hasGap: boolean, client: Client): Promise<boolean>;
  /** Gives whether to try again. @param name What a log line calls the upstream. */
  failed(error: unknown, name: string): boolean;
}

/** Listens to an upstream, again and again, until its client is closed, its signal fires or the reader has had enough. */
export async function keepListening(upstream: Followed, reader: Reader): Promise<void> {
  const { signal } = upstream;
  for (let failures = 0, hasGap = false; !signal.aborted; failures++, hasGap = true) {
    let name = 'an upstream';
    try {
      const client = await upstream.client();
      if (client.serverInfo) name = `the upstream ${quote(client.serverInfo.name)}`;
      const filter = reader.filter(client);
      if (!filter) return;
      const changes = await client.listen(filter, { reopens: false, signal, meta: reader.meta });
      if (signal.aborted) return;
      const openedAt = performance.now();
      try {
        if (!(await reader.read(changes, hasGap, client))) return changes.close();
      } finally {
        if (performance.now() - openedAt > longestPauseMs) failures = 0;
      }
    } catch (error) {
      if (signal.aborted || (error instanceof ClientError && error.message === 'The client is closed')) return;
      if (!reader.failed(error, name)) return;
    }
    const pauseMs = Math.min(longestPauseMs, 100 * 2 ** failures);
    // In a long outage all listens wake at the same moment, and so share one attempt to connect.
    await backgroundPause(pauseMs - (pauseMs === longestPauseMs ? performance.now() % pauseMs : 0));
  }
}
