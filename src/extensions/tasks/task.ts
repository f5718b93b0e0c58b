import type { DetailedTask, Task } from '../../../generated/tasks/types.js';
import { isRecord } from '../../protocol/json.js';

export const tasksId = 'io.modelcontextprotocol/tasks';

/** A task that has ended never changes again. */
export function hasEnded({ status }: Pick<Task, 'status'>): boolean {
  return status !== 'working' && status !== 'input_required';
}

/** Equal for two states of a task if the second would tell a client nothing new. */
export function gistOf(task: DetailedTask): string {
  return JSON.stringify([task.status, task.statusMessage, 'inputRequests' in task && Object.keys(task.inputRequests)]);
}

/** A task whose questions have other params, such as those of another revision. It need not have been checked. */
export function withQuestions(
  task: DetailedTask,
  paramsOf: (method: string, params: unknown) => unknown,
): DetailedTask {
  if (task.status !== 'input_required' || !isRecord(task.inputRequests)) return task;
  const questions = Object.entries(task.inputRequests).map(([key, question]) => {
    const params = typeof question?.method === 'string' ? paramsOf(question.method, question.params) : undefined;
    return [key, params === undefined ? question : { ...question, params }];
  });
  return { ...task, inputRequests: Object.fromEntries(questions) };
}
