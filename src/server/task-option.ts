import { serverFault } from '../protocol/errors.js';
import { quote } from '../protocol/json.js';
import type { TaskSupport } from './api/definitions.js';
import type { Mounts } from './composition/mounts.js';
import type { ToolEntry } from './define/entries.js';
import type { Outcome } from './pipeline/outcome.js';
import type { Round } from './pipeline/round.js';
import type { Service } from './serving/service.js';

export interface TaskTool extends ToolEntry {
  readonly task: TaskSupport;
}

/** The round of a tool call, once it has passed the stage that `tasks()` adds. */
export interface TaskRound extends Round {
  /** Serves a call of a `task` tool. `run` is one round of its handler. */
  readonly runTask?: (tool: TaskTool, round: Round, run: (round: Round) => Promise<Outcome>) => Promise<Outcome>;
}

export const taskStage = 'tasks';

/** The round of a `task` tool whose caller waits for the result itself. */
export function withoutTask(round: Round): Round {
  return { ...round, members: { startTask: async () => {} } };
}

/**
 * A tool's `task` option, which is all that a server without `tasks()` loads of tasks. It hands the tool's calls to
 * that extension, and fails early where there is none.
 */
export class TaskOption {
  readonly #service: Service;
  readonly #mounts: Mounts;
  /** Whether `assertServed` has passed. It waits for serving, as until then a server with tasks may mount this one. */
  #isChecked = false;

  constructor(service: Service, mounts: Mounts) {
    this.#service = service;
    this.#mounts = mounts;
  }

  apply(tool: ToolEntry, task: TaskSupport): ToolEntry | TaskTool {
    if (task === undefined) return tool;
    if (task !== 'optional' && task !== 'required') throw new TypeError('task is "optional" or "required"');
    if (this.#isChecked && !this.#hasTasks() && !this.#mounts.isMounted) throw new TypeError(tasksAreMissing(tool.key));
    return {
      ...tool,
      task,
      run(args, round: TaskRound) {
        if (round.nesting) return tool.run(args, withoutTask(round));
        if (!round.runTask) throw new TypeError(tasksAreMissing(tool.key));
        return round.runTask({ ...tool, task }, round, (each) => tool.run(args, each));
      },
    };
  }

  assertServed(): void {
    if (this.#isChecked) return;
    const tool = this.#hasTasks() ? undefined : this.#mounts.names.all('tools').find((each) => 'task' in each);
    this.#isChecked = !tool;
    if (!tool) return;
    this.#service.runtime.log.warn(tasksAreMissing(tool.key));
    throw serverFault(tasksAreMissing(tool.key));
  }

  #hasTasks(): boolean {
    return this.#service.pipeline.count(taskStage) > 0;
  }
}

function tasksAreMissing(tool: string): string {
  return `The tool ${quote(tool)} has the task option, so the server that serves it needs extensions: [tasks()]`;
}
