import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { SubscriptionFilter } from '../../../../generated/types.js';
import type { Client } from '../../../client/calling/client.js';
import type { Subscription } from '../../../client/calling/subscription.js';
import { ClientError } from '../../../client/errors.js';
import type { CallOptions } from '../../../client/options.js';
import { Backoff, steadyMs } from '../../../client/running/backoff.js';
import type { ClientRuntime } from '../../../client/running/runtime.js';
import { noTimeout } from '../../../client/timeout.js';
import { quote, valueAt } from '../../../protocol/json.js';
import { within } from '../../../protocol/support/timers.js';
import { gistOf, hasEnded } from '../task.js';
import { isPassing } from './poll.js';
import type { TaskUpdates } from './types.js';

/** A notification can be lost with a stream or a bus, so the tasks are also read this often. */
const recheckMs = 30_000;

interface Watcher {
  readonly client: Pick<Client, 'listen'>;
  readonly runtime: ClientRuntime;
  get(taskId: string, options: CallOptions): Promise<DetailedTask>;
}

/** Listens first and reads second, so that no change falls between the two. */
export async function* watch(taskIds: string[], options: CallOptions, { client, runtime, get }: Watcher): TaskUpdates {
  /** The tasks that have not ended, as last seen. */
  const open = new Map<string, DetailedTask | undefined>(taskIds.map((taskId) => [taskId, undefined]));
  const isNews = (task: DetailedTask): boolean => {
    const known = open.get(task.taskId);
    if (!open.has(task.taskId)) return false;
    if (hasEnded(task)) return open.delete(task.taskId);
    if (known && (Date.parse(task.lastUpdatedAt) < Date.parse(known.lastUpdatedAt) || gistOf(task) === gistOf(known)))
      return false;
    open.set(task.taskId, task);
    return true;
  };
  /** Reads a task again. A passing failure is ignored, as the stream or the next read will bring its state. */
  const recheck = (taskId: string): Promise<DetailedTask | []> =>
    get(taskId, options).catch((error) => (isPassing(error) && !runtime.isClosed ? [] : Promise.reject(error)));
  const listen = (): Promise<Subscription> =>
    client.listen({ taskIds: [...open.keys()] } as SubscriptionFilter, options);
  const backoff = new Backoff(runtime.config.limits.reconnects);
  /** A replica that shuts down ends its streams, while the tasks may run on in another. */
  async function listenAgain(cause?: unknown): Promise<Subscription> {
    const delay = cause === undefined || isPassing(cause) ? backoff.next() : undefined;
    const message = `The server ended the watch before ${open.size} of its tasks had ended`;
    if (delay === undefined) throw new ClientError('closed', message, { cause });
    await runtime.run({ signal: options.signal, timeout: noTimeout }, (operation) => operation.sleep(delay));
    return listen().catch(listenAgain);
  }
  let subscription = await listen();
  let openedAt = performance.now();
  try {
    if (options.signal?.aborted) return;
    const granted = valueAt(subscription.granted, ['taskIds']);
    for (const taskId of taskIds) {
      const task = await get(taskId, options);
      if (!hasEnded(task) && !(Array.isArray(granted) && granted.includes(taskId))) {
        throw new ClientError('unsupported', `The server sends no notifications for the task ${quote(taskId)}`);
      }
      if (isNews(task)) yield task;
    }
    let next: ReturnType<typeof subscription.next> | undefined;
    let readAt = performance.now();
    while (open.size > 0) {
      next ??= subscription.next();
      const heard = await within(Math.max(0, readAt + recheckMs - performance.now()), next);
      if (heard) next = undefined;
      if (heard?.done) {
        if (performance.now() - openedAt > steadyMs) backoff.reset();
        const again = await listenAgain().catch((error) => (runtime.isClosed ? undefined : Promise.reject(error)));
        if (!again) return;
        [subscription, openedAt] = [again, performance.now()];
      }
      const change = heard?.value;
      if (!change) readAt = performance.now();
      const found = change
        ? [change.params as unknown as DetailedTask]
        : (await Promise.all([...open.keys()].map(recheck))).flat();
      yield* found.filter(isNews);
    }
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    subscription.close();
  }
}
