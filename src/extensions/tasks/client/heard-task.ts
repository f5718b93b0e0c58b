import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { MessageGaps } from '../../../protocol/gaps.js';
import type { JsonRecord } from '../../../protocol/json.js';
import { toModel } from '../../../protocol/revisions/translate.js';
import { withQuestions } from '../task.js';

/** A task's questions and result arrive in the terms of the revision that it is read under. It has yet to be checked. */
export function taskInModel(gaps: MessageGaps, task: JsonRecord): JsonRecord {
  if (!gaps.received) return task;
  if (task.status === 'completed') return { ...task, result: toModel(gaps, 'results', 'tools/call', task.result) };
  return { ...withQuestions(task as unknown as DetailedTask, toModel, gaps) };
}
