import type { DetailedTask } from '../../../../generated/tasks/types.js';
import { toRevision } from '../../../protocol/revisions/translate.js';
import type { Dialect } from '../../../server/pipeline/dialect.js';
import { modelRow } from '../../../server/pipeline/model-rows.js';

/** A task is stored in the model's terms, since it may be read under another revision than the one that started it. */
export function taskUnder(dialect: Dialect | undefined, task: DetailedTask): DetailedTask {
  if (!dialect) return task;
  if (task.status === 'completed') {
    return {
      ...task,
      result: { ...dialect.result(modelRow('tools/call'), { resultType: 'complete', ...task.result }) },
    };
  }
  if (task.status !== 'input_required') return task;
  const questions = Object.entries(task.inputRequests).map(([key, question]) => [
    key,
    { ...question, params: toRevision(dialect.gaps, 'params', question.method, question.params) },
  ]);
  return { ...task, inputRequests: Object.fromEntries(questions) };
}
