import { errorCodes } from '../../../../generated/constants.js';
import { checkCreateTaskResult, checkTaskSubscriptionNotifications } from '../../../../generated/tasks/checks/rest.js';
import type { Task, WorkingTask } from '../../../../generated/tasks/types.js';
import { invalidParams, unavailable } from '../../../protocol/errors.js';
import { describeIssues, issuesOf } from '../../../protocol/issues.js';
import { within } from '../../../protocol/support/timers.js';
import type { ListenGrant } from '../../../server/changes/grant.js';
import type { ListenRound } from '../../../server/changes/listen.js';
import type { Outcome } from '../../../server/pipeline/outcome.js';
import type { Stage } from '../../../server/pipeline/pipeline.js';
import type { Round } from '../../../server/pipeline/round.js';
import { requireScopes } from '../../../server/pipeline/scopes.js';
import type { Runtime } from '../../../server/runtime/runtime.js';
import { Shares } from '../../../server/runtime/shares.js';
import { shuttingDown } from '../../../server/serving/shutting-down.js';
import { type TaskRound, type TaskTool, taskStage, withoutTask } from '../../../server/task-option.js';
import { hasEnded } from '../task.js';
import { creatorOf, requireTasks, takesTasks } from './access.js';
import { Lease } from './lease.js';
import type { TaskSettings } from './options.js';
import { failed, Records, type TaskRecord } from './records.js';
import { type StoredTask, TaskCall } from './task-call.js';
import { taskGrant } from './task-grant.js';

/** One server's tasks: those that this process runs, and the way to those of every replica. */
export class TaskServer {
  readonly limits: TaskSettings;
  readonly #runtime: Runtime;
  /** The slots of `limits.running`. A task holds one from before it is stored until its handler ends or is given up. */
  readonly #places: Shares;
  readonly #running = new Map<string, Promise<Lease>>();
  /** For the tasks that have just ended: resolves once the bus has been told. */
  readonly #announcing = new Set<Promise<void>>();
  #isClosed = false;

  constructor(runtime: Runtime, limits: TaskSettings) {
    this.#runtime = runtime;
    this.limits = limits;
    this.#places = new Shares(limits.running);
  }

  recordsFor({ callerId }: Round): Records {
    return new Records(this.#runtime, callerId);
  }

  /** Offers tasks to the tool calls and listens that this server receives, wherever they are then served. */
  get stage(): Stage {
    const forCalls: Partial<TaskRound> = {
      runTask: (...call) => this.#call(...call),
      resultTypes: { task: checkCreateTaskResult },
    };
    const forListens: Partial<ListenRound> = { granters: [(...listen) => this.#grant(...listen)] };
    const additions = new Map([
      ['tools/call', forCalls],
      ['subscriptions/listen', forListens],
    ]);
    return {
      name: taskStage,
      place: 'prepare',
      wrap: ({ row }, next) => {
        const added = additions.get(row.method);
        if (!added) return next;
        return (params, round) => next(params, round.runtime === this.#runtime ? { ...round, ...added } : round);
      },
    };
  }

  #call(tool: TaskTool, round: Round, run: (round: Round) => Promise<Outcome>): Promise<Outcome> {
    if (tool.task === 'required') requireTasks(round.facts());
    if (!takesTasks(round.facts())) return run(withoutTask(round));
    return new TaskCall({
      round,
      run,
      resultBytes: this.limits.resultBytes,
      store: () => this.#start(tool, round),
    }).answer();
  }

  /** Finds a task that this caller started. Another caller's gives `undefined`, as an unknown id does. */
  async find(taskId: string, round: Round): Promise<TaskRecord | undefined> {
    const record = await this.recordsFor(round).read(taskId);
    if (!record || record.creator !== (await creatorOf(round.facts()))) return undefined;
    requireScopes(round, record);
    return this.#hasLapsed(record) ? this.#failIfLapsed(record.task, round) : record;
  }

  async #grant(filter: object, round: Round): Promise<ListenGrant | undefined> {
    if (!('taskIds' in filter)) return undefined;
    requireTasks(round.facts());
    const check = checkTaskSubscriptionNotifications;
    if (!check(filter)) throw invalidParams(`Invalid params: ${describeIssues(issuesOf(check))}`);
    const asked = [...new Set(round.link.streams ? filter.taskIds : [])];
    const { listenUris } = this.#runtime.limits;
    if (asked.length > listenUris) {
      throw invalidParams(`One stream can watch ${listenUris} tasks at most (limits.listenUris)`);
    }
    const found = await Promise.all(asked.map((taskId) => this.find(taskId, round)));
    const tasks = found.flatMap((record) => record?.task ?? []);
    if (tasks.length === 0) return undefined;
    return taskGrant(round.dialect, tasks, this.limits.leaseMs, (task) => this.#failIfLapsed(task, round));
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.failRunning();
  }

  async failRunning(): Promise<void> {
    const message = 'The server shut down before the task had ended';
    const stop = async (lease: Lease): Promise<void> => {
      const written = lease.end(failed({ code: errorCodes.InternalError, message }));
      await within(this.#runtime.limits.graceMs, written);
      lease.release(message);
    };
    const told = this.#announcing.size > 0 && within(this.#runtime.limits.graceMs, Promise.all(this.#announcing));
    await Promise.allSettled([told, ...[...this.#running.values()].map((lease) => lease.then(stop))]);
  }

  async #start(tool: TaskTool, round: Round): Promise<StoredTask> {
    const { running, ttlMs, pollIntervalMs } = this.limits;
    if (this.#isClosed) throw unavailable(shuttingDown);
    if (!this.#places.take(round.callerId)) throw unavailable(`${running} tasks are running (tasks: limits.running)`);
    const taskId = crypto.randomUUID();
    const now = new Date().toISOString();
    const task: WorkingTask = { taskId, status: 'working', createdAt: now, lastUpdatedAt: now, ttlMs, pollIntervalMs };
    const records = this.recordsFor(round);
    const lease = this.#store(task, tool, round, records);
    this.#running.set(taskId, lease);
    const leave = (): void => {
      if (!this.#running.delete(taskId)) return;
      this.#places.add(round.callerId, -1);
      const { announced } = records;
      this.#announcing.add(announced);
      announced.then(() => this.#announcing.delete(announced));
    };
    lease.catch(leave);
    return { task, lease: await lease, leave };
  }

  async #store(task: WorkingTask, { scopes }: TaskTool, round: Round, records: Records): Promise<Lease> {
    const { leaseMs } = this.limits;
    const creator = await creatorOf(round.facts());
    await records.create({ task, creator, scopes, leaseEndsAt: Date.now() + leaseMs, asked: 0, answers: {} });
    return new Lease(task, records, leaseMs);
  }

  /** Whether a task's lease has expired. One that runs in this process never has, even after a long store outage. */
  #hasLapsed({ task, leaseEndsAt }: TaskRecord): boolean {
    return !hasEnded(task) && leaseEndsAt < Date.now() && !this.#running.has(task.taskId);
  }

  #failIfLapsed(task: Task, round: Round): Promise<TaskRecord | undefined> {
    const lost = failed({ code: errorCodes.InternalError, message: 'The server that ran the task has stopped' });
    return this.recordsFor(round).fail(task, lost, (record) => this.#hasLapsed(record));
  }
}
