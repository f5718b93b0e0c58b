import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { InputResponses } from '../../../../generated/types.js';
import type { CallOptions } from '../../../client/options.js';
import type { CallArguments, FailedCall, ToolOutcome, ToolsOf, UntypedCall } from '../../../protocol/known.js';

type InputOf<Tool> = Tool extends { input: infer Input } ? Input : never;
type OutputOf<Tool> = Tool extends { output: infer Output } ? Output : never;

/** All that it takes to come back to a task, from any client. It is plain JSON. */
export interface TaskReference<Name extends string = string> {
  readonly taskId: string;
  /** The tool's name, which types the result and finds its output schema. */
  readonly tool: Name;
}

/** The server decides whether a call becomes a task. */
export type StartedCall<Name extends string, Result> =
  | { readonly task: TaskReference<Name>; readonly result?: undefined }
  | { readonly task?: undefined; readonly result: Result };

/** Yields each state of the watched tasks, starting with the current one, until all of them have ended. */
export type TaskUpdates = AsyncGenerator<DetailedTask, void>;

/** A client's calls for the tasks that a program keeps track of itself. */
export interface Tasks<Known = unknown> {
  /** Calls a tool, answering what it asks until it starts a task or ends. */
  start<Name extends keyof ToolsOf<Known> & string>(
    name: Name,
    ...rest: CallArguments<InputOf<ToolsOf<Known>[Name]>, CallOptions>
  ): Promise<StartedCall<Name, ToolOutcome<OutputOf<ToolsOf<Known>[Name]>>>>;
  /** Polls and answers as `callTool` does, but leaves the task running if it is aborted or fails. */
  wait<Name extends keyof ToolsOf<Known> & string>(
    task: TaskReference<Name>,
    options?: CallOptions,
  ): Promise<ToolOutcome<OutputOf<ToolsOf<Known>[Name]>>>;
  wait(taskId: string, options?: CallOptions): Promise<UntypedCall | FailedCall>;
  get(task: TaskReference | string, options?: CallOptions): Promise<DetailedTask>;
  /** Answers some or all of the task's `inputRequests`, by their keys. */
  answer(task: TaskReference | string, inputResponses: InputResponses, options?: CallOptions): Promise<void>;
  cancel(task: TaskReference | string, options?: CallOptions): Promise<void>;
  /** Follows tasks by the server's notifications, without polling. `signal` ends it without an error. */
  watch(
    tasks: readonly (TaskReference | string)[],
    options?: Pick<CallOptions, 'signal' | 'headers' | 'timeout' | 'meta'>,
  ): TaskUpdates;
}
