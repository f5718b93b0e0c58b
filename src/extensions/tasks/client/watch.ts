import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { SubscriptionFilter } from '../../../../generated/types.js';
import type { Client } from '../../../client/calling/client.js';
import { ClientError } from '../../../client/errors.js';
import type { CallOptions } from '../../../client/options.js';
import type { ClientRuntime } from '../../../client/running/runtime.js';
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
  const subscription = await client.listen({ taskIds } as SubscriptionFilter, options);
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
      if (heard?.done) {
        if (runtime.isClosed) return;
        throw new ClientError('closed', `The server ended the watch before ${open.size} of its tasks had ended`);
      }
      if (heard) next = undefined;
      else readAt = performance.now();
      const found = heard
        ? [heard.value.params as unknown as DetailedTask]
        : (await Promise.all([...open.keys()].map(recheck))).flat();
      yield* found.filter(isNews);
    }
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    subscription.close();
  }
}
