import { checkCreateTaskResult } from '../../../../generated/tasks/checks/rest.js';
import { notifications, requests } from '../../../../generated/tasks/methods.js';
import type { DetailedTask, Task } from '../../../../generated/tasks/types.js';
import { accept } from '../../../client/accept.js';
import type { Client } from '../../../client/calling/client.js';
import type { BuiltInExtension, ClientParts } from '../../../client/calling/open-client.js';
import type { Requester } from '../../../client/calling/requester.js';
import type { ClientExtension } from '../../../client/extension.js';
import type { CallOptions } from '../../../client/options.js';
import type { Operation } from '../../../client/running/operation.js';
import type { ClientRuntime } from '../../../client/running/runtime.js';
import { messageOf } from '../../../protocol/errors.js';
import type { JsonRecord } from '../../../protocol/json.js';
import { tasksId } from '../task.js';
import { taskInModel } from './heard-task.js';
import { Poll } from './poll.js';
import type { TaskReference, Tasks } from './types.js';
import { watch } from './watch.js';

const cancelTimeout = { totalMs: 5_000 };
/** Where a client keeps its parts for `tasksOf`, which may come from another loaded copy of the package. */
const partsKey: unique symbol = Symbol.for('tenon.tasks.parts');

/** Give it to `connect` in `extensions`. `callTool` then follows a task to its result, and `tasksOf` works. */
export function clientTasks(): ClientExtension {
  const extension: BuiltInExtension = {
    id: tasksId,
    notifications: Object.values(notifications),
    setup(client, parts) {
      Object.defineProperty(client, partsKey, { value: parts, configurable: true });
      parts.requester.runtime.translators.set('tasks/get', taskInModel).set('notifications/tasks', taskInModel);
      parts.tools.deferrals.set('task', (handle, operation, tool) => finish(handle, tool, operation, parts.requester));
    },
  };
  return extension;
}

/** Polls a `callTool`'s task to its result. If the call gives up, it cancels the task, as nobody else follows it. */
async function finish(
  handle: JsonRecord,
  tool: string,
  operation: Operation,
  requester: Requester,
): Promise<JsonRecord> {
  const { runtime } = requester;
  const task = acceptHandle(handle, runtime);
  operation.task = { taskId: task.taskId, tool };
  const poll = new Poll(task.taskId, operation, requester);
  try {
    return await operation.race(() => poll.result(task));
  } catch (error) {
    const { headers, meta } = operation.options;
    const cancel = (own: Operation): Promise<unknown> => new Poll(task.taskId, own, requester).cancel();
    if (!poll.hasEnded) {
      runtime
        .deliver({ headers, meta, timeout: cancelTimeout, isCancellation: true }, cancel)
        .catch((fault) => runtime.config.note(`A task that was given up could not be cancelled. ${messageOf(fault)}`));
    }
    throw error;
  }
}

function acceptHandle(handle: JsonRecord, { config }: ClientRuntime): Task {
  return accept(checkCreateTaskResult, handle, 'task result', config);
}

/**
 * The calls for tasks that outlast one `callTool`. The client needs `clientTasks()`.
 *
 * @example
 * const { task } = await tasksOf(client).start('export');
 * if (task) await tasksOf(laterClient).wait(task);
 */
export function tasksOf<Known>(client: Client<Known>): Tasks<Known> {
  const parts = (client as { [partsKey]?: ClientParts } | undefined)?.[partsKey];
  if (!parts) throw new TypeError('tasksOf() needs a client that was connected with extensions: [clientTasks()]');
  const { requester, tools } = parts;
  const { runtime } = requester;
  const idOf = (task: TaskReference | string): string => (typeof task === 'string' ? task : task.taskId);
  const get = (task: TaskReference | string, options?: CallOptions): Promise<DetailedTask> =>
    client.request(requests['tasks/get'], { taskId: idOf(task) }, options);

  const tasks: Record<keyof Tasks, unknown> = {
    start: (name: string, args: unknown = {}, options: CallOptions = {}) =>
      runtime.run(options, async (operation) => {
        const result = await tools.call({ name, arguments: args }, operation, false, true);
        if (result.resultType !== 'task') return { result };
        return { task: { taskId: acceptHandle(result, runtime).taskId, tool: name } };
      }),
    wait: (task: TaskReference | string, options: CallOptions = {}) =>
      runtime.run(options, async (operation) => {
        if (typeof task !== 'string') operation.task = task;
        const result = await new Poll(idOf(task), operation, requester).result();
        return typeof task === 'string' ? result : tools.check(result, task.tool, operation);
      }),
    get,
    answer: (async (task, inputResponses, options) => {
      await client.request(requests['tasks/update'], { taskId: idOf(task), inputResponses }, options);
    }) satisfies Tasks['answer'],
    cancel: (async (task, options) => {
      await client.request(requests['tasks/cancel'], { taskId: idOf(task) }, options);
    }) satisfies Tasks['cancel'],
    watch: ((watched, options = {}) =>
      watch(watched.map(idOf), options, { client, runtime, get })) satisfies Tasks['watch'],
  };
  // The cast is safe: the types of the server's tools have no counterpart at run time.
  return tasks as Tasks<Known>;
}
