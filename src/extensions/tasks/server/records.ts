import { errorCodes } from '../../../../generated/constants.js';
import type { DetailedTask, Task } from '../../../../generated/tasks/types.js';
import type { InputResponses } from '../../../../generated/types.js';
import type { Protected } from '../../../server/api/definitions.js';
import type { CallerId } from '../../../server/runtime/caller.js';
import type { Deliver, Watch } from '../../../server/runtime/changes.js';
import type { Runtime } from '../../../server/runtime/runtime.js';
import { longestOnBus, SharedState } from '../../../server/runtime/shared-state.js';
import { hasEnded } from '../task.js';

/** A task as the store holds it, inside `SharedState`'s versioned envelope. Its `scopes` are its tool's. */
export interface TaskRecord extends Protected {
  /** What the client sees. */
  readonly task: DetailedTask;
  /** A digest of who started it. */
  readonly creator: string;
  /** Until when the process that runs it is presumed alive. */
  readonly leaseEndsAt: number;
  /** How many rounds of questions it has put. */
  readonly asked: number;
  /** The answers given so far to the latest round of questions. */
  readonly answers: InputResponses;
}

/** A status, with the members that go with it. */
export type State<Each = DetailedTask> = Each extends unknown
  ? Omit<Each, Exclude<keyof Task, 'status'>> & { statusMessage?: string | undefined }
  : never;

export const statusNotification = 'notifications/tasks';
/** Stands on the bus for a state that is too long for it, which watchers then read from the store. */
export const storedNotice = 'tenon/task-stored';

export function moved(task: Task, state: State): DetailedTask {
  const { taskId, createdAt, ttlMs, pollIntervalMs } = task;
  const lastUpdatedAt = new Date().toISOString();
  return { taskId, createdAt, lastUpdatedAt, ttlMs, pollIntervalMs, ...state } as DetailedTask;
}

export function failed(error: { code: number; message: string; data?: unknown }): State {
  const { code, message, data } = error;
  return { status: 'failed', statusMessage: message, error: { code, message, data } };
}

export function noRoom(): State {
  const message = "The server's store has no room for the task's result or questions";
  return failed({ code: errorCodes.InternalError, message });
}

export function lifeLeft({ createdAt, ttlMs }: Task): number {
  return Date.parse(createdAt) + Number(ttlMs) - Date.now();
}

/** One server's task records. The store is the source of truth; the bus only announces changes to them. */
export class Records {
  /** Resolves once the bus has taken the latest announcement, or has failed. No write waits for that. */
  announced: Promise<void> = Promise.resolve();
  readonly #caller: CallerId;
  readonly #shared: SharedState;
  readonly #runtime: Runtime;

  /** @param caller Whose share of the store and the bus its writes count against. */
  constructor(runtime: Runtime, caller: CallerId) {
    this.#caller = caller;
    this.#shared = new SharedState(runtime, caller);
    this.#runtime = runtime;
  }

  create(record: TaskRecord): Promise<void> {
    return this.#shared.write(keyOf(record.task.taskId), record, lifeLeft(record.task));
  }

  async read(taskId: string): Promise<TaskRecord | undefined> {
    const record = /^[\da-f-]{36}$/.test(taskId) ? await this.#shared.read<TaskRecord>(keyOf(taskId)) : undefined;
    return record && lifeLeft(record.task) > 0 ? record : undefined;
  }

  /** Changes a task that has not ended, and announces what a client could see of that. `change` may run again. */
  async change(task: Task, change: (record: TaskRecord) => TaskRecord | undefined): Promise<TaskRecord | undefined> {
    let isNews = false;
    const record = await this.#shared.update<TaskRecord>(keyOf(task.taskId), lifeLeft(task), (before) => {
      const after = before && !hasEnded(before.task) ? change(before) : undefined;
      isNews = after !== undefined && after.task !== before?.task;
      return after;
    });
    if (record && isNews) await this.#announce(record.task);
    return record;
  }

  /**
   * Fails a task if `isDue`. A full Redis can be read but refuses every write, this one included. The failed state is
   * then returned and announced without being stored, and later readers derive it again from the expired lease.
   */
  async fail(task: Task, state: State, isDue: (record: TaskRecord) => boolean): Promise<TaskRecord | undefined> {
    const ended = (record: TaskRecord, how: State): TaskRecord => ({
      ...record,
      task: moved(record.task, how),
      answers: {},
    });
    try {
      return await this.change(task, (record) => (isDue(record) ? ended(record, state) : undefined));
    } catch {
      const record = await this.read(task.taskId);
      if (!record || hasEnded(record.task) || !isDue(record)) return record;
      const unwritten = ended(record, noRoom());
      await this.#announce(unwritten.task);
      return unwritten;
    }
  }

  /** Resolves once what is announced of the task reaches `deliver`. */
  async watch({ taskId }: Task, deliver: Deliver): Promise<Watch> {
    const watch = await (await this.#runtime.changes()).watch(deliver);
    watch.follow([[statusNotification, taskId]]);
    return watch;
  }

  async #announce(task: DetailedTask): Promise<void> {
    const { taskId } = task;
    const { sharesBus, sharesStore } = this.#runtime;
    const isLong = sharesBus && sharesStore && JSON.stringify(task).length > longestOnBus;
    const [method, params] = isLong ? [storedNotice, { taskId }] : [statusNotification, { ...task }];
    this.announced = (await this.#runtime.changes()).publish(method, taskId, params, this.#caller);
  }
}

function keyOf(taskId: string): string {
  return `task:${taskId}`;
}
