import type { DetailedTask, Task } from '../../../generated/tasks/types.js';
import type { MessageGaps } from '../../protocol/gaps.js';
import { isRecord } from '../../protocol/json.js';
import type { toModel } from '../../protocol/revisions/translate.js';

export const tasksId = 'io.modelcontextprotocol/tasks';

/** A task that has ended never changes again. */
export function hasEnded({ status }: Pick<Task, 'status'>): boolean {
  return status !== 'working' && status !== 'input_required';
}

/** Equal for two states of a task if the second would tell a client nothing new. */
export function gistOf(task: DetailedTask): string {
  return JSON.stringify([task.status, task.statusMessage, 'inputRequests' in task && Object.keys(task.inputRequests)]);
}

/** A task whose questions are translated as those of a call's ask are. It need not have been checked. */
export function withQuestions(task: DetailedTask, cross: typeof toModel, gaps: MessageGaps): DetailedTask {
  if (task.status !== 'input_required' || !isRecord(task.inputRequests)) return task;
  const ask = { resultType: 'input_required', inputRequests: task.inputRequests };
  return { ...task, inputRequests: cross(gaps, 'results', 'tools/call', ask).inputRequests };
}
