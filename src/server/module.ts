import type { DatesAsText, FromJsonSchema, JsonSchema } from '../json-schema/infer.js';
import type { Knows } from '../protocol/known.js';
import type { Context } from './api/context.js';
import type {
  PromptDefinition,
  PromptReturn,
  ResourceDefinition,
  ResourceReturn,
  TaskSupport,
  ToolDefinition,
  ToolReturn,
} from './api/definitions.js';
import type {
  ArgumentsFrom,
  Defines,
  ContextOf as HandlerContext,
  HandlerOf,
  Needs,
  Provides,
  ToolAnswer,
  ToolAnswerHint,
} from './api/server.js';
import type { LibrarySchemaOf, Literal } from './parsing/schema.js';
import type { TemplateVariables } from './parsing/uri-template-parts.js';

/** The context of a server's handlers, with its locals and claims: `ctx: ContextOf<typeof app>`. */
export type ContextOf<App extends Provides<unknown, unknown>> = Context<
  App['~provides']['locals'],
  App['~provides']['claims']
>;

/**
 * Definitions for `server.add`, whose handlers need a server with these locals and claims.
 * Each method records a definition on this object and returns it with a wider type.
 */
export interface Module<Known = unknown, Locals = unknown, Claims = Record<string, unknown>>
  extends Knows<Known>,
    Needs<Locals, Claims>,
    ModuleMethods {}

/** The same methods as on a server. They read their types from `this` to keep long chains cheap to type-check. */
export interface ModuleMethods {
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
    this: Module<Known, Locals, Claims>,
    name: Name,
    definition: ToolDefinition<
      LibrarySchemaOf<Sent, Args> | Literal<InputLiteral>,
      LibrarySchemaOf<Returned, Output> | Literal<OutputLiteral>,
      Replay,
      Task
    >,
    handler: NoInfer<
      (input: Args, ctx: HandlerContext<Replay, Locals, Claims, Task>) => ToolAnswer<Returned, ToolAnswerHint>
    >,
  ): Module<Known & Defines<'tools', Name, { input: Sent; output: DatesAsText<Output> }>, Locals, Claims>;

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
    this: Module<Known, Locals, Claims>,
    name: Name,
    definition: PromptDefinition<
      LibrarySchemaOf<Sent, Args> | Literal<InputLiteral>,
      keyof NoInfer<Sent>,
      NoInfer<Context<Locals, Claims>>,
      Replay
    >,
    handler: NoInfer<HandlerOf<Args, PromptReturn, Replay, Locals, Claims>>,
  ): Module<Known & Defines<'prompts', Name, { input: Sent }>, Locals, Claims>;

  /** Defines one resource, or many by an RFC 6570 template. Its handler gets the template's variables. */
  resource<Known, Locals, Claims, Uri extends string, Replay extends boolean = false>(
    this: Module<Known, Locals, Claims>,
    uri: Uri,
    definition: ResourceDefinition<keyof TemplateVariables<NoInfer<Uri>>, NoInfer<Context<Locals, Claims>>, Replay>,
    handler: NoInfer<HandlerOf<TemplateVariables<Uri>, ResourceReturn, Replay, Locals, Claims>>,
  ): Module<Known, Locals, Claims>;
}
