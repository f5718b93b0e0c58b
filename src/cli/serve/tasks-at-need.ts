import { errorCodes } from '../../../generated/constants.js';
import { hasCode } from '../../client/errors.js';
import type { CallOptions, Client } from '../../client.js';
import { tasksId } from '../../extensions/tasks/task.js';
import { valueAt } from '../../protocol/json.js';

export type Send = (method: unknown, params: unknown, options?: CallOptions) => Promise<unknown>;

const mostRemembered = 10_000;

/**
 * Makes a client that has `clientTasks()` declare that extension only to tools that refuse to run without it. Other
 * tools are better called directly, since a task sends no progress, and its result waits for a poll.
 */
export function withTasksAtNeed(client: Client): Client {
  const send = client.request as Send;
  /** The tools known to need tasks. Trying a later round without tasks would use up a single-use request state. */
  const requiring = new Set<unknown>();
  const request: Send = (method, params, options) => {
    const name = valueAt(params, ['name']);
    if (requiring.has(name)) return send(method, params, options);
    const capabilities = { ...options?.capabilities, extensions: { [tasksId]: undefined as never } };
    return send(method, params, { ...options, capabilities }).catch((error) => {
      const isUndeclared = hasCode(error, errorCodes.MissingRequiredClientCapability);
      if (!isUndeclared || !valueAt(error.data, ['requiredCapabilities', 'extensions', tasksId])) throw error;
      if (requiring.size >= mostRemembered) requiring.clear();
      requiring.add(name);
      return send(method, params, options);
    });
  };
  return Object.assign(client, { request });
}
