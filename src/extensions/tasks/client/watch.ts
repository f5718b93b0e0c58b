import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { Client } from '../../../client/calling/client.js';
import { ClientError, isRateLimited } from '../../../client/errors.js';
import type { CallOptions } from '../../../client/options.js';
import type { ClientRuntime } from '../../../client/running/runtime.js';
import { quote } from '../../../protocol/json.js';
import { within } from '../../../protocol/support/timers.js';
import { gistOf, hasEnded } from '../task.js';
import { isPassing } from './poll.js';
import { TaskStream } from './task-stream.js';
import type { TaskUpdates } from './types.js';

/** A notification can be lost with a stream or a bus, so the tasks are also read this often. */
const recheckMs = 30_000;
const firstRetryMs = 2_000;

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
  let readDueAt = performance.now() + recheckMs;
  let retryMs = firstRetryMs;
  /** A task whose read meets a passing failure is left out. Unless that is a rate limit, the next read comes sooner. */
  async function readAll(): Promise<DetailedTask[]> {
    readDueAt = performance.now() + recheckMs;
    const leftOut = (error: unknown): [] => {
      if (!isPassing(error) || runtime.isClosed) throw error;
      if (!isRateLimited(error)) readDueAt = performance.now() + retryMs;
      return [];
    };
    const reads = [...open.keys()].map((taskId) => get(taskId, { ...options, isRepeatable: true }).catch(leftOut));
    const found = (await Promise.all(reads)).flat();
    retryMs = found.length < open.size ? Math.min(2 * retryMs, recheckMs) : firstRetryMs;
    return found;
  }
  const stream = new TaskStream(client, runtime, () => [...open.keys()], options);
  try {
    const granted = await stream.open();
    if (options.signal?.aborted) return;
    for (const taskId of taskIds) {
      const task = await get(taskId, options);
      if (!hasEnded(task) && !(Array.isArray(granted) && granted.includes(taskId))) {
        throw new ClientError('unsupported', `The server sends no notifications for the task ${quote(taskId)}`);
      }
      if (isNews(task)) yield task;
    }
    let next: ReturnType<TaskStream['next']> | undefined;
    while (open.size > 0) {
      next ??= stream.next();
      const heard = await within(Math.max(0, readDueAt - performance.now()), next);
      if (heard === 'end') return;
      if (heard) next = undefined;
      yield* (typeof heard === 'object' ? [heard] : await readAll()).filter(isNews);
    }
  } catch (error) {
    if (!options.signal?.aborted) throw error;
  } finally {
    stream.close();
  }
}
