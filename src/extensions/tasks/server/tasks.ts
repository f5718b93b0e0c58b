import type { Extension } from '../../../server/api/extension.js';
import type { Server } from '../../../server/api/server.js';
import { serviceOf } from '../../../server/serving/service.js';
import { tasksId } from '../task.js';
import { addTaskMethods } from './methods.js';
import { resolveOptions, type TasksOptions } from './options.js';
import { spokenTasks } from './spoken-task.js';
import { TaskServer } from './task-server.js';

/** What `tasks` gives, for a server's `extensions`. */
export interface TasksExtension extends Extension {
  /**
   * Refuses new tasks, marks those that run in this process as failed, and fires their handlers' signals.
   * Closing a server's last transport does the same to its running tasks.
   */
  close(): Promise<void>;
}

/**
 * Lets a server's `task` tools answer with a task, which the client polls.
 *
 * @example
 * defineServer({ name: 'reports', version: '1.0.0', extensions: [tasks()] })
 *   .tool('export', { task: 'optional' }, async (_, ctx) => {
 *     await ctx.startTask();
 *     return exportAll(ctx.signal);
 *   });
 */
export function tasks(options: TasksOptions = {}): TasksExtension {
  const limits = resolveOptions(options);
  const servers = new Map<Server, TaskServer>();
  return {
    id: tasksId,
    setup(server) {
      const service = serviceOf(server);
      const taskServer = new TaskServer(service.runtime, limits);
      service.pipeline.add(taskServer.stage);
      service.pipeline.add(spokenTasks);
      servers.set(server, taskServer);
      addTaskMethods(service.registry, taskServer);
    },
    stop: (server) => servers.get(server)?.failRunning(),
    async close() {
      await Promise.all([...servers.values()].map((each) => each.close()));
    },
  };
}
