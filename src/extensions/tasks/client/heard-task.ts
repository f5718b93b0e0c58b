import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { MessageGaps } from '../../../protocol/gaps.js';
import type { JsonRecord } from '../../../protocol/json.js';
import { toModel } from '../../../protocol/revisions/translate.js';
import { withQuestions } from '../task.js';

/** Translates a task's questions or result from the link's revision to the model. The task is not yet validated. */
export function taskInModel(gaps: MessageGaps, task: JsonRecord): JsonRecord {
  if (!gaps.received) return task;
  if (task.status === 'completed') return { ...task, result: toModel(gaps, 'results', 'tools/call', task.result) };
  return { ...withQuestions(task as unknown as DetailedTask, toModel, gaps) };
}
