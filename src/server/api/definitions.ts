import type {
  CacheableResult,
  CallToolResult,
  GetPromptResult,
  Prompt,
  PromptMessage,
  ReadResourceResult,
  Resource,
  Tool,
} from '../../../generated/types.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Context } from './context.js';
import type { JsonResult, Written } from './results.js';

/** How long clients may keep an answer (default 0 ms), and whether users may share it (default `private`). */
export type CacheHints = Partial<Pick<CacheableResult, 'ttlMs' | 'cacheScope'>>;

export interface Protected {
  /** The caller needs all of these. An empty list admits any verified caller; leaving it out admits anyone. */
  readonly scopes?: readonly string[] | undefined;
}

export interface Tagged {
  /** Labels by which a `transform` can filter. They are not sent to clients. */
  readonly tags?: readonly string[] | undefined;
}

/** The options of a tool, prompt or resource that asks the client. */
export interface AskingOptions<Replay extends boolean = boolean> {
  /** The handler reruns from the top on each round, and its context has `elicit`, `sample`, `once` and the rest. */
  replay?: Replay;
  /** Each `requestState` that it issues is accepted only once. Replicas need a shared `store` for this. */
  singleUse?: boolean;
}

/**
 * Suggests values for one argument, best first. The first 100 are sent.
 * @param typed What the person has typed so far.
 * @param chosen The other arguments that already have values.
 */
export type Completer<Ctx = Context> = (
  typed: string,
  ctx: Ctx,
  chosen: Readonly<Record<string, string | undefined>>,
) => Awaitable<readonly string[]>;

/** Makes the compiler refuse a schema in place of a definition, which it would fit as both have `description`. */
interface NotASchema {
  readonly '~standard'?: never;
}

/** With `optional`, a client that has no tasks gets an ordinary call. With `required`, it is refused. */
export type TaskSupport = 'optional' | 'required' | undefined;

/** What `task` adds to a tool's context. */
export interface StartsTasks {
  /** Answers the call with a task's id, and lets the handler carry on as that task. */
  readonly startTask: () => Promise<void>;
}

export interface ToolDefinition<
  Input = unknown,
  Output = unknown,
  Replay extends boolean = boolean,
  Task extends TaskSupport = TaskSupport,
> extends AskingOptions<Replay>,
    Protected,
    Tagged,
    Omit<Tool, 'name' | 'inputSchema' | 'outputSchema'>,
    NotASchema {
  /** The arguments, as a Standard Schema or a JSON Schema of an object. Without it the tool takes none. */
  input?: Input;
  /** What the handler returns, which is parsed and sent as `structuredContent`. */
  output?: Output;
  /** Overrides the server's `repairArguments` for this tool. */
  repairArguments?: boolean;
  /** Lets the handler turn the call into a task with `ctx.startTask()`. Needs `tasks()` among the `extensions`. */
  task?: Task;
}

export interface PromptDefinition<
  Input = unknown,
  Name extends PropertyKey = string,
  Ctx = Context,
  Replay extends boolean = boolean,
> extends AskingOptions<Replay>,
    Protected,
    Tagged,
    Omit<Prompt, 'name' | 'arguments'>,
    NotASchema {
  /** The arguments, as a Standard Schema or a JSON Schema of an object of strings. */
  input?: Input;
  complete?: { [Argument in Name]?: Completer<Ctx> };
}

export interface ResourceDefinition<Name extends PropertyKey = string, Ctx = Context, Replay extends boolean = boolean>
  extends AskingOptions<Replay>,
    Protected,
    Tagged,
    Omit<Resource, 'uri'> {
  cache?: CacheHints;
  complete?: { [Variable in Name]?: Completer<Ctx> };
  /**
   * Decides who may read and subscribe to the resource, beyond `scopes`. To anyone else it does not exist. It gets the
   * same variables as the handler, but all typed as strings, so annotate the parameter if one is optional.
   */
  authorize?(variables: Readonly<Record<Name, string>>, ctx: Ctx): Awaitable<boolean>;
  /** For a template: the resources to show in `resources/list`. A `name` defaults to the URI. */
  list?: (ctx: Ctx) => Awaitable<readonly (Partial<Resource> & Pick<Resource, 'uri'>)[]>;
}

/** What a tool with no `output` schema returns. */
export type ToolReturn = string | Written<CallToolResult> | JsonResult;
/** What a prompt returns. A string is one message from the user. */
export type PromptReturn = string | PromptMessage[] | Written<GetPromptResult>;
/** What a resource returns. `undefined` means that it does not exist. */
export type ResourceReturn =
  string | Uint8Array | ReadResourceResult['contents'] | Written<ReadResourceResult> | undefined;
