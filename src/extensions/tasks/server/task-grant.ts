import type { DetailedTask, Task } from '../../../../generated/tasks/types.js';
import { backgroundTimer } from '../../../protocol/support/timers.js';
import type { ListenGrant } from '../../../server/changes/grant.js';
import type { Dialect } from '../../../server/pipeline/dialect.js';
import type { Deliver } from '../../../server/runtime/changes.js';
import { gistOf, hasEnded } from '../task.js';
import { statusNotification, storedNotice, type TaskRecord } from './records.js';
import { taskUnder } from './spoken-task.js';

/**
 * One subscription's watch on some tasks. A client that listens need not poll, so the server reads the tasks every
 * `everyMs` instead. That detects expired leases, and makes up for messages that the bus has lost.
 */
export function taskGrant(
  dialect: Dialect | undefined,
  tasks: readonly Task[],
  everyMs: number,
  read: (task: Task) => Promise<TaskRecord | undefined>,
): ListenGrant {
  /** The tasks not yet reported as ended, each with the `gistOf` the last state that was sent. */
  const open = new Map(tasks.map((task) => [task.taskId, { task, told: '' }]));

  let deliver: Deliver | undefined;

  async function look({ task, told }: { task: Task; told: string }): Promise<void> {
    const record = await read(task);
    // What the bus has brought meanwhile may be newer than what was read.
    const isOvertaken = open.get(task.taskId)?.told !== told;
    if (!record) open.delete(task.taskId);
    else if (hasEnded(record.task) || (!isOvertaken && gistOf(record.task) !== told))
      deliver?.(statusNotification, { ...record.task });
  }

  return {
    filter: { taskIds: [...open.keys()] },
    interests: [statusNotification, storedNotice].flatMap((method) => tasks.map(({ taskId }) => [method, taskId])),
    revise(method, params) {
      if (method !== statusNotification && method !== storedNotice) return params;
      const task = params as unknown as DetailedTask;
      const watched = open.get(task.taskId);
      if (method === storedNotice) {
        // A failing store has been logged, and is read again in `everyMs`.
        if (watched) look(watched).catch(() => {});
        return false;
      }
      if (watched) watched.told = gistOf(task);
      if (hasEnded(task)) open.delete(task.taskId);
      return watched !== undefined && { ...taskUnder(dialect, task) };
    },
    attend(given) {
      deliver = given;
      const later = (): ReturnType<typeof setTimeout> =>
        backgroundTimer(everyMs, async () => {
          await Promise.allSettled([...open.values()].map(look));
          if (open.size > 0) timer = later();
        });
      let timer = later();
      return () => {
        open.clear();
        clearTimeout(timer);
      };
    },
  };
}
