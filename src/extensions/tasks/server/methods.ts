import { requests } from '../../../../generated/tasks/methods.js';
import type { InputResponses } from '../../../../generated/types.js';
import { invalidParams } from '../../../protocol/errors.js';
import { describeIssues, issuesOf } from '../../../protocol/issues.js';
import { isLargerThan, own, quote } from '../../../protocol/json.js';
import type { RequestRow } from '../../../protocol/table.js';
import type { Context } from '../../../server/api/context.js';
import type { Handler } from '../../../server/asking/asking-handler.js';
import { inModel } from '../../../server/asking/translate-question.js';
import { methodRoute } from '../../../server/define/custom-method.js';
import type { Registry } from '../../../server/define/registry.js';
import type { Dialect } from '../../../server/pipeline/dialect.js';
import { questionRow } from '../../../server/pipeline/questions.js';
import { roundOf } from '../../../server/pipeline/request-context.js';
import { requireTasks } from './access.js';
import { moved, type TaskRecord } from './records.js';
import type { TaskServer } from './task-server.js';

export function addTaskMethods(registry: Registry, tasks: TaskServer): void {
  /** Adds a method as built in, so that it is not lent to a server that mounts this one, which has its own tasks. */
  function serve<Params>(row: RequestRow<Params>, handler: (params: Params, ctx: Context) => unknown): void {
    registry.addRoute({ ...methodRoute(registry, row, {}, handler as Handler), origin: 'builtIn' });
  }

  async function taskOf(taskId: string, ctx: Context): Promise<TaskRecord['task']> {
    requireTasks(ctx.facts);
    const record = await tasks.find(taskId, roundOf(ctx));
    if (!record) throw invalidParams(`Unknown or expired task: ${quote(taskId)}`);
    return record.task;
  }

  serve(requests['tasks/get'], ({ taskId }, ctx) => taskOf(taskId, ctx));
  serve(requests['tasks/update'], async ({ taskId, inputResponses }, ctx) => {
    const task = await taskOf(taskId, ctx);
    await tasks
      .recordsFor(roundOf(ctx))
      .change(task, (record) => answered(record, inputResponses, roundOf(ctx).dialect, tasks.limits.resultBytes));
    return {};
  });
  serve(requests['tasks/cancel'], async ({ taskId }, ctx) => {
    const task = await taskOf(taskId, ctx);
    await tasks.recordsFor(roundOf(ctx)).change(task, (record) => ({
      ...record,
      task: moved(task, { status: 'cancelled' }),
      answers: {},
    }));
    return {};
  });
}

/**
 * The record with the answers to its open questions. It is working again once none is left.
 * What comes under any other key is ignored, whatever its shape.
 */
function answered(
  record: TaskRecord,
  given: InputResponses,
  dialect: Dialect | undefined,
  resultBytes: number,
): TaskRecord | undefined {
  const { task } = record;
  if (task.status !== 'input_required') return undefined;
  const inputRequests = { ...task.inputRequests };
  const answers = { ...record.answers };
  const taken = Object.entries(task.inputRequests).filter(([key]) => own(given, key) !== undefined);
  if (taken.length === 0) return undefined;
  for (const [key, { method }] of taken) {
    const { result: check } = questionRow(method);
    const answer = inModel(given[key], method, dialect);
    if (!check(answer)) throw invalidParams(`Invalid answer to ${quote(key)}: ${describeIssues(issuesOf(check))}`);
    Object.assign(answers, { [key]: answer });
    delete inputRequests[key];
  }
  if (isLargerThan(JSON.stringify(answers), resultBytes)) {
    throw invalidParams(`The answers would take over ${resultBytes} bytes (tasks: limits.resultBytes)`);
  }
  const { statusMessage } = task;
  const isOpen = Object.keys(inputRequests).length > 0;
  const state = isOpen ? ({ status: 'input_required', inputRequests } as const) : ({ status: 'working' } as const);
  return { ...record, answers, task: moved(task, { ...state, statusMessage }) };
}
