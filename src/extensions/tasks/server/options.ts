import { messageOf } from '../../../protocol/errors.js';
import { withLimits } from '../../../protocol/support/with-limits.js';

/** The options of `tasks`. */
export interface TasksOptions {
  /** A task's life from its start. Then its handler's signal fires, and its result is forgotten. Default 1 hour. */
  readonly ttlMs?: number;
  /** How long after its process was last heard from a running task counts as failed. Default 30 s. */
  readonly leaseMs?: number;
  /** How often clients are asked to poll. Default 500 ms. */
  readonly pollIntervalMs?: number;
  readonly limits?: Partial<TaskLimits>;
}

/** Bounds on what tasks can make a process hold. */
interface TaskLimits {
  /** The tasks that one process runs at once, those that wait for answers included. Default 1,000. */
  readonly running: number;
  /** The JSON of a task's result, or of one round's questions or answers. Default 4 MiB. */
  readonly resultBytes: number;
}

export type TaskSettings = Required<Omit<TasksOptions, 'limits'>> & TaskLimits;

export function resolveOptions({ limits, ttlMs = 3_600_000, ...times }: TasksOptions): TaskSettings {
  const bounds = withLimits({ running: 1_000, resultBytes: 4_194_304 }, limits);
  // A task may outlive the longest timer, which bounds the other times.
  if (!Number.isSafeInteger(ttlMs) || ttlMs < 1) throw new TypeError('tasks(): ttlMs must be an integer above 0');
  try {
    return { ...withLimits({ ttlMs, leaseMs: 30_000, pollIntervalMs: 500 }, times), ...bounds };
  } catch (cause) {
    throw new TypeError(messageOf(cause).replace('limits.', 'tasks(): '), { cause });
  }
}
