import type { Asks as AskRows } from '../../../generated/inputs.js';
import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestURLParams,
  ElicitResult,
  ListRootsResult,
} from '../../../generated/types.js';
import type { FromJsonSchema, JsonSchema } from '../../json-schema/infer.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { ParamsOf, ResultOf } from '../../protocol/table.js';
import type { LibrarySchemaOf, Literal } from '../parsing/schema.js';
import type { Context } from './context.js';

/** A person's answer to a form. */
export type FormAnswer<Content> =
  { action: 'accept'; content: Content } | { action: Exclude<ElicitResult['action'], 'accept'>; content?: undefined };

/** A value as it is after a trip through JSON. */
export type AsJson<Value> = Value extends { toJSON(): infer Json }
  ? Json
  : Value extends object
    ? { [Key in keyof Value]: AsJson<Value[Key]> }
    : Value;

/**
 * What `replay: true` adds. Each ask has a key of its own within the handler. An unanswered one throws, to unwind
 * the handler; the client is asked, and the handler reruns from the top. Asks started together go out together.
 */
export interface Asks {
  /** Asks a person to fill in a form: an object of strings, numbers, booleans and choices. Never ask for secrets. */
  readonly elicit: <const Schema extends JsonSchema = never, Content = FromJsonSchema<Schema>>(
    key: string,
    form: { message: string; schema: LibrarySchemaOf<unknown, Content> | Literal<Schema> },
  ) => Promise<FormAnswer<NoInfer<Content>>>;
  /** Asks a person to open a page. `accept` means that they agreed to, not that they have finished there. */
  readonly elicitUrl: (
    key: string,
    page: Omit<ElicitRequestURLParams, 'mode'>,
  ) => Promise<Pick<ElicitResult, 'action'>>;
  /** Asks the client's model. */
  readonly sample: (key: string, params: CreateMessageRequestParams) => Promise<CreateMessageResult>;
  readonly listRoots: (key: string) => Promise<ListRootsResult>;
  /** Sends any input request that the protocol has, including those that a newer schema adds. */
  readonly ask: <Method extends keyof AskRows>(
    key: string,
    method: Method,
    params: ParamsOf<AskRows[Method]>,
  ) => Promise<ResultOf<AskRows[Method]>>;
  /** Runs `work` in the first round that reaches it, and gives later rounds its result, which must be JSON. */
  readonly once: <Result>(key: string, work: () => Awaitable<Result>) => Promise<AsJson<Result>>;
}

/** The context of a handler defined with `replay: true`. */
export interface ReplayContext<Locals = unknown, Claims = Record<string, unknown>>
  extends Context<Locals, Claims>,
    Asks {}
