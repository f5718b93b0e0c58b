import type { ClientNotifications } from '../../../generated/client.js';
import type { ServerRequests } from '../../../generated/server.js';
import type { CallToolResult, InputRequests } from '../../../generated/types.js';
import type { DatesAsText, FromJsonSchema, JsonSchema } from '../../json-schema/infer.js';
import type { Identity } from '../../protocol/identity.js';
import type {
  AnyTools,
  CallArguments,
  FailedCall,
  Knows,
  MayKnow,
  ToolOutcome,
  ToolTypes,
} from '../../protocol/known.js';
import type { MiddlewareRequest } from '../../protocol/middleware-request.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { NotificationRow, ParamsOf, RequestRow, ResultOf } from '../../protocol/table.js';
import type { NotificationMessage, ResponseMessage } from '../../protocol/wire/parse-message.js';
import type { LibrarySchemaOf, Literal } from '../parsing/schema.js';
import type { TemplateVariables } from '../parsing/uri-template-parts.js';
import type { Context } from './context.js';
import type {
  PromptDefinition,
  PromptReturn,
  Protected,
  ResourceDefinition,
  ResourceReturn,
  StartsTasks,
  TaskSupport,
  ToolDefinition,
  ToolReturn,
} from './definitions.js';
import type { InputRequired } from './input-required.js';
import type { LocalsFrom, Next, Reply, RequestOf } from './middleware.js';
import type { Heard, HeardParams, Notifier } from './notifications.js';
import type { ReplayContext } from './replay-context.js';
import type { JsonResult, Written } from './results.js';
import type { MountOptions, Prefixed, Source } from './source.js';

/** What `server.callTool` gives when the tool asks for input that its context does not hold. A handler may return it. */
export interface UnansweredCall extends Omit<FailedCall, 'resultType'>, InputRequired {
  resultType: 'input_required';
  inputRequests: InputRequests;
  requestState: string | undefined;
}

/** A plain `Context`. `_Option` only shows in compiler errors, to name the option that adds the missing member. */
interface ContextWithout<_Option, Locals, Claims> extends Context<Locals, Claims> {}

export type ContextOf<Replay, Locals, Claims, Task = undefined> = ([Replay] extends [false]
  ? ContextWithout<'replay: true, which adds elicit, sample and once', Locals, Claims>
  : [Replay] extends [true]
    ? ReplayContext<Locals, Claims>
    : Context<Locals, Claims>) &
  (undefined extends Task ? unknown : StartsTasks);

export type HandlerOf<Input, Returned, Replay, Locals, Claims> = (
  input: Input,
  ctx: ContextOf<Replay, Locals, Claims>,
) => Awaitable<Returned | InputRequired>;

/** Results written out in full, as handlers of other SDKs do. */
interface WholeFailure extends Written<CallToolResult> {
  isError: true;
}
interface WholeSuccess<Value> extends Written<CallToolResult> {
  structuredContent: Value;
}

/**
 * Admits nothing that `ToolReturn` does not. Of the members of a union that match equally well, the compiler explains
 * the one that it made last, and `_Returned` has it make this after `WholeSuccess`. So a mistake in `content` is
 * reported as that, and not as a missing `structuredContent`.
 */
interface WithContent<_Returned> extends Written<CallToolResult> {}

export type ToolAnswerHint = 'what output describes; with no output: a string, { content } or json(value)';

/**
 * What a tool's handler may return. `_Is` exists only to show a hint in compiler errors. Other files must pass it
 * explicitly, or the hint is not shown.
 */
export type ToolAnswer<Returned, _Is = ToolAnswerHint> = Awaitable<
  | Returned
  | JsonResult<Returned>
  | WholeSuccess<Returned>
  | WholeFailure
  | InputRequired
  | (ToolReturn extends Returned ? WithContent<Returned> : never)
>;

type RowOf<Method> = Method extends keyof ServerRequests ? ServerRequests[Method] : Method;

export interface HandleOptions {
  /** Gets the progress and log messages of the request. */
  emit?: (notification: NotificationMessage) => void;
  /** Who the caller is. Without it, no scope is met. */
  identity?: Identity;
  /** Cancels the request, which then has no answer. */
  signal?: AbortSignal;
}

/** Carries the types of `ctx.locals` and `ctx.claims`. The property does not exist at run time. */
export interface Provides<Locals, Claims> {
  readonly '~provides': { readonly locals: Locals; readonly claims: Claims };
}

/** Carries the locals and claims that a module's handlers read. The property does not exist at run time. */
export interface Needs<Locals, Claims> {
  readonly '~needs': (locals: Locals, claims: Claims) => void;
}

/** What all of these modules define. */
type KnownIn<Modules> = (Modules extends Knows<infer Known> ? (known: Known) => void : never) extends (
  known: infer All,
) => void
  ? All
  : never;

/**
 * An MCP server: one object that serves every caller and transport at once.
 * Each defining method registers on this object and returns it with a wider type.
 */
export interface Server<Known = unknown, Locals = unknown, Claims = Record<string, unknown>>
  extends Knows<Known>,
    Provides<Locals, Claims>,
    ServerMethods {
  /** Declares the type of the locals that come from outside: by the `locals` option of whatever serves this server. */
  withLocals<Given extends object>(): Server<Known & { locals: { '~': Given } }, Locals & Given, Claims>;
}

/**
 * The locals that `withLocals` has declared on a server and its mounts. They are stored as the values of `locals`,
 * because mounting puts a prefix on its keys.
 */
export type HostLocals<Served> = Served extends Knows<{ locals: infer Declared }> ? AllOf<Declared> : object;

type AllOf<Parts> = { [Key in keyof Parts]: (part: Parts[Key]) => void }[keyof Parts] extends (all: infer All) => void
  ? All & object
  : object;

export type ArgumentsFrom<Schema> = [Schema] extends [never]
  ? Record<string, never>
  : unknown extends FromJsonSchema<Schema>
    ? Record<string, unknown>
    : FromJsonSchema<Schema>;

/** Adds one definition to a server's known types. A name that is not a string literal type adds nothing. */
export type Defines<Kind extends string, Name extends string, Types> = string extends Name
  ? unknown
  : Record<Kind, Record<Name, Types>>;

/*
 * These methods read the server's types from `this`, since the interface's own parameters would be instantiated
 * anew for every link of a chain. A Standard Schema's types are inferred, which also works inside generic functions;
 * a literal leaves those parameters to their defaults.
 */
export interface ServerMethods {
  /** Defines a tool. Its handler gets the parsed arguments. */
  tool<
    Known,
    Locals,
    Claims,
    Name extends string,
    const InputLiteral extends JsonSchema = never,
    const OutputLiteral extends JsonSchema = never,
    Sent = ArgumentsFrom<InputLiteral>,
    Args = Sent,
    Returned = [OutputLiteral] extends [never] ? ToolReturn : FromJsonSchema<OutputLiteral>,
    Output = [OutputLiteral] extends [never] ? unknown : Returned,
    Replay extends boolean = false,
    Task extends TaskSupport = undefined,
  >(
    this: Server<Known, Locals, Claims>,
    name: Name,
    definition: ToolDefinition<
      LibrarySchemaOf<Sent, Args> | Literal<InputLiteral>,
      LibrarySchemaOf<Returned, Output> | Literal<OutputLiteral>,
      Replay,
      Task
    >,
    // Written out, since `HandlerOf` would make each chained call a tenth more costly to type-check.
    handler: NoInfer<(input: Args, ctx: ContextOf<Replay, Locals, Claims, Task>) => ToolAnswer<Returned>>,
  ): Server<Known & Defines<'tools', Name, { input: Sent; output: DatesAsText<Output> }>, Locals, Claims>;

  /** Defines a prompt. Its handler gets the parsed arguments. */
  prompt<
    Known,
    Locals,
    Claims,
    Name extends string,
    const InputLiteral extends JsonSchema = never,
    Sent = ArgumentsFrom<InputLiteral>,
    Args = Sent,
    Replay extends boolean = false,
  >(
    this: Server<Known, Locals, Claims>,
    name: Name,
    definition: PromptDefinition<
      LibrarySchemaOf<Sent, Args> | Literal<InputLiteral>,
      keyof NoInfer<Sent>,
      NoInfer<Context<Locals, Claims>>,
      Replay
    >,
    handler: NoInfer<HandlerOf<Args, PromptReturn, Replay, Locals, Claims>>,
  ): Server<Known & Defines<'prompts', Name, { input: Sent }>, Locals, Claims>;

  /** Defines one resource, or many by an RFC 6570 template. Its handler gets the template's variables. */
  resource<Known, Locals, Claims, Uri extends string, Replay extends boolean = false>(
    this: Server<Known, Locals, Claims>,
    uri: Uri,
    definition: ResourceDefinition<keyof TemplateVariables<NoInfer<Uri>>, NoInfer<Context<Locals, Claims>>, Replay>,
    handler: NoInfer<HandlerOf<TemplateVariables<Uri>, ResourceReturn, Replay, Locals, Claims>>,
  ): Server<Known, Locals, Claims>;

  /** Makes the definitions of modules on this server, which must have the locals and claims that they need. */
  add<Known, Locals, Claims, Modules extends readonly Needs<Locals, Pick<Claims, keyof Claims>>[]>(
    this: Server<Known, Locals, Claims>,
    ...modules: Modules
  ): Server<Known & KnownIn<Modules[number]>, Locals, Claims>;

  /**
   * Serves a method that Tenon does not know: a row from a table made by `tenon generate protocol`, or the name of one
   * that regenerating has added to the protocol's. Params and result are validated, and its capability is declared.
   */
  method<Known, Locals, Claims, Method extends RequestRow | keyof ServerRequests>(
    this: Server<Known, Locals, Claims>,
    method: Method,
    definition: Protected,
    handler: NoInfer<HandlerOf<ParamsOf<RowOf<Method>>, Written<ResultOf<RowOf<Method>>>, false, Locals, Claims>>,
  ): Server<Known, Locals, Claims>;

  /**
   * Hears a notification from clients: a row from a generated table, or the name of one in the protocol's. It passes
   * through middleware as a request does. Its sender gets no answer, so a refusal or a failure is only logged.
   */
  onNotification<Known, Locals, Claims, Method extends Heard>(
    this: Server<Known, Locals, Claims>,
    method: Method,
    handler: NoInfer<(params: HeardParams<Method>, ctx: Context<Locals, Claims>) => unknown>,
  ): Server<Known, Locals, Claims>;

  /**
   * Lets clients listen for a notification, given as to `notify.send`, which then sends it. They ask for it by the
   * row's `filter`, or else by its method. Needs the `subscriptions` option.
   */
  announces<Known, Locals, Claims>(
    this: Server<Known, Locals, Claims>,
    row: NotificationRow | keyof ClientNotifications,
    definition?: Protected,
  ): Server<Known, Locals, Claims>;

  /**
   * Wraps the requests of one method, given by name or by row. The locals that it adds are typed as optional, since
   * requests of other methods lack them.
   */
  use<Known, Locals, Claims, Method extends RequestRow | keyof ServerRequests, Returned extends Reply>(
    this: Server<Known, Locals, Claims>,
    method: Method,
    middleware: (
      request: NoInfer<RequestOf<Method> & MiddlewareRequest>,
      ctx: NoInfer<Context<Locals, Claims>>,
      next: Next,
    ) => Returned,
  ): Server<Known, Locals & Partial<LocalsFrom<Awaited<Returned>>>, Claims>;

  /**
   * Wraps every request, whenever its definition was made. The first added is outermost.
   * What it passes to `next` is typed in `ctx.locals` of the handlers that are defined after it.
   */
  use<Known, Locals, Claims, Returned extends Reply>(
    this: Server<Known, Locals, Claims>,
    middleware: (request: MiddlewareRequest, ctx: NoInfer<Context<Locals, Claims>>, next: Next) => Returned,
  ): Server<Known, Locals & LocalsFrom<Awaited<Returned>>, Claims>;

  /**
   * Serves another server's definitions, or a source's from `tenon-mcp/compose`, under its middleware and scopes.
   * Tools and prompts are named `prefix_name`, or keep their names if `prefix` is empty. URIs stay as they are.
   */
  mount<Known, Locals, Claims, Prefix extends string, Other>(
    this: Server<Known, Locals, Claims>,
    prefix: Prefix,
    source: Server<Other, unknown, unknown> | Source<Other>,
  ): Server<Known & Prefixed<Other, Prefix>, Locals, Claims>;
  /** With `{ optional: true }`, lists go on without a source that fails or is slow. */
  mount<Known, Locals, Claims, Prefix extends string, Other>(
    this: Server<Known, Locals, Claims>,
    prefix: Prefix,
    source: Server<Other, unknown, unknown> | Source<Other>,
    options: MountOptions,
  ): Server<Known & Prefixed<Other, Prefix>, Locals, Claims>;

  /** Announces changes. Does nothing unless the server has the `subscriptions` option. */
  readonly notify: Notifier;

  /** Like `removePrompt` and `removeResource`, returns whether there was such a definition to remove. */
  removeTool(name: string): boolean;
  removePrompt(name: string): boolean;
  /** @param uri The URI or template, as it was defined. */
  removeResource(uri: string): boolean;

  /**
   * Runs a tool through the whole pipeline, with no connection, as `ctx` or as a quiet context.
   * Rejects with an `McpError` where a client would get a JSON-RPC error.
   */
  callTool<Name extends keyof Tools & string, Tools extends ToolTypes<Tools> = AnyTools>(
    this: MayKnow<{ tools: Tools }>,
    name: Name,
    ...rest: CallArguments<Tools[Name]['input'], Context<unknown, unknown>>
  ): Promise<ToolOutcome<Tools[Name]['output']> | UnansweredCall>;

  /** Answers one JSON-RPC message, given as text or as a value. Gives `undefined` where no answer is due. */
  handle(message: unknown, options?: HandleOptions): Promise<ResponseMessage | undefined>;
}
