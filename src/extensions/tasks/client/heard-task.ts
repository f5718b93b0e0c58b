import { modernGaps } from '../../../../generated/gaps.js';
import { notifications, requests } from '../../../../generated/tasks/methods.js';
import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { MessageGaps } from '../../../protocol/gaps.js';
import { isRecord } from '../../../protocol/json.js';
import { toModel } from '../../../protocol/revisions/translate.js';
import type { Check, NotificationRow } from '../../../protocol/table.js';
import { withQuestions } from '../task.js';

/* A task holds questions and a result of the core, which are in the terms of the revision that it is read under. */

export function taskInModel(gaps: MessageGaps, task: DetailedTask): DetailedTask {
  if (!gaps.received) return task;
  if (task.status === 'completed') return { ...task, result: toModel(gaps, 'results', 'tools/call', task.result) };
  return withQuestions(task, (method, params) => toModel(gaps, 'params', method, params));
}

/** The generated checks know only the model's questions. */
function ofAnyRevision<Value>(check: Check<Value>): Check<Value> {
  const lenient = (task: unknown): task is Value =>
    Object.values(modernGaps).some((gaps) => check(isRecord(task) ? taskInModel(gaps, task as never) : task));
  return Object.defineProperty(lenient, 'errors', { get: () => check.errors });
}

export function getRow(): (typeof requests)['tasks/get'] {
  return { ...requests['tasks/get'], result: ofAnyRevision(requests['tasks/get'].result) };
}

export function statusRow(): NotificationRow {
  const row = notifications['notifications/tasks'];
  return { ...row, params: ofAnyRevision(row.params) };
}
