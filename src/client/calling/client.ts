/// <reference lib="esnext.disposable" preserve="true" />
import type { ClientNotifications, ClientRequests } from '../../../generated/client.js';
import type { ServerNotifications } from '../../../generated/server.js';
import type {
  CompleteRequestParams,
  CompleteResult,
  GetPromptResult,
  InputRequiredResult,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplate,
  SubscriptionFilter,
  Tool,
} from '../../../generated/types.js';
import type {
  AnyPrompts,
  AnyTools,
  CallArguments,
  Knows,
  MayKnow,
  PromptTypes,
  ToolOutcome,
  ToolTypes,
} from '../../protocol/known.js';
import type { NotificationRow, ParamsOf, RequestRow, ResultOf, Without } from '../../protocol/table.js';
import type { ServerDescription } from '../connecting/link.js';
import type { ClientMiddleware } from '../middleware.js';
import type { CallOptions } from '../options.js';
import type { Listening, ListeningTo, ListenOptions } from './listen.js';
import type { Change } from './subscription.js';

/** A request's params as a caller writes them: the client adds `_meta`. */
type ParamsFor<Row> = Without<ParamsOf<Row>, '_meta'>;

type RowOf<Method> = Method extends keyof ClientRequests ? ClientRequests[Method] : Method;

type SentRow<Method> = Method extends keyof ServerNotifications ? ServerNotifications[Method] : Method;
type HeardRow<Method> = Method extends keyof ClientNotifications ? ClientNotifications[Method] : Method;

/** The field of a listen's filter that asks for a row's notification. */
type FilterField<Row extends NotificationRow> = Row extends { filter: infer Field extends string }
  ? Field
  : Row['method'];

/** The protocol's notifications that `Change` does not name, as a regenerated protocol may have. */
type AddedRow = ClientNotifications[Exclude<keyof ClientNotifications, Change['method'] | RequestNotice>];
type RequestNotice = `notifications/${'cancelled' | 'progress' | 'message' | 'subscriptions/acknowledged'}`;

/** The notification rows whose filter field is present in `Filter`. */
type AskedRow<Row, Filter> = Row extends NotificationRow
  ? Filter extends Record<FilterField<Row>, unknown>
    ? Row
    : never
  : never;

/** Refuses a field that neither the protocol nor a row has. */
type FilterFor<Row extends NotificationRow, Filter> = SubscriptionFilter &
  Record<Exclude<keyof Filter, keyof SubscriptionFilter | FilterField<Row | AddedRow>>, never>;

/** The options of `client.request`. */
export interface RequestOptions<Manual extends boolean = boolean> extends CallOptions {
  /** Gives an `input_required` result back, for you to answer by sending the request again. Older servers send none. */
  manualInput?: Manual;
}

/**
 * A connection to one server. Whatever revision that speaks, all shapes are those of the modern revisions.
 * A typed one is `Client<(typeof server)['~known']>`: given the server's own type, it checks no call.
 */
export interface Client<Known = unknown> extends Knows<Known>, ClientMethods {}

export interface ClientMethods extends ServerDescription, AsyncDisposable {
  /** Each list is read to its last page. A bad item is dropped, and reported to `onDiagnostic`. */
  listTools(options?: CallOptions): Promise<Tool[]>;
  listPrompts(options?: CallOptions): Promise<Prompt[]>;
  listResources(options?: CallOptions): Promise<Resource[]>;
  listResourceTemplates(options?: CallOptions): Promise<ResourceTemplate[]>;

  /** Calls a tool, answering what it asks. Unless `isError` is set, `structuredContent` fits the tool's output schema. */
  callTool<Name extends keyof Tools & string, Tools extends ToolTypes<Tools> = AnyTools>(
    this: MayKnow<{ tools: Tools }>,
    name: Name,
    ...rest: CallArguments<Tools[Name]['input'], CallOptions>
  ): Promise<ToolOutcome<Tools[Name]['output']>>;

  getPrompt<Name extends keyof Prompts & string, Prompts extends PromptTypes<Prompts> = AnyPrompts>(
    this: MayKnow<{ prompts: Prompts }>,
    name: Name,
    ...rest: CallArguments<Prompts[Name]['input'], CallOptions>
  ): Promise<GetPromptResult>;

  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult>;
  complete(params: Omit<CompleteRequestParams, '_meta'>, options?: CallOptions): Promise<CompleteResult>;

  /**
   * Listens for custom notifications too, or those of a regenerated protocol. The filter asks for each by its row's
   * `filter` field, or else by its method.
   *
   * @example
   * client.listen({ 'acme/changed': true }, { notifications: [notifications['acme/changed']] });
   */
  listen<Filter extends object, Row extends NotificationRow = never>(
    filter: Filter & NoInfer<FilterFor<Row, Filter>>,
    options?: ListenOptions<Row>,
  ): ListeningTo<Row | AskedRow<AddedRow, Filter>>;
  /** Subscribes to changes, and reopens the subscription if it is dropped. `signal` ends it without an error. */
  listen(filter: SubscriptionFilter, options?: Pick<CallOptions, 'signal' | 'headers' | 'timeout' | 'meta'>): Listening;

  /** Handles a notification, given by name or by row, on any stream. Gives the function that removes the handler. */
  onNotification<Method extends NotificationRow | keyof ClientNotifications>(
    method: Method,
    handler: (params: ParamsOf<HeardRow<Method>>) => unknown,
  ): () => void;

  /** Sends a notification of the protocol by name, or a custom one by its row. */
  notify<Method extends NotificationRow | keyof ServerNotifications>(
    method: Method,
    ...rest: CallArguments<ParamsFor<SentRow<Method>>, Pick<CallOptions, 'signal' | 'headers' | 'timeout' | 'meta'>>
  ): Promise<void>;

  /** Sends any request of the protocol by name, or one from `tenon generate protocol` by its row. A list gives one page. */
  request<
    Method extends RequestRow | Exclude<keyof ClientRequests, 'subscriptions/listen'>,
    Manual extends boolean = false,
  >(
    method: Method,
    ...rest: Record<never, never> extends ParamsFor<RowOf<Method>>
      ? [params?: ParamsFor<RowOf<Method>>, options?: RequestOptions<Manual>]
      : [params: ParamsFor<RowOf<Method>>, options?: RequestOptions<Manual>]
  ): Promise<ResultOf<RowOf<Method>> | (Manual extends true ? InputRequiredResult : never)>;

  /** Reads a paged method of an extension, by its row, to its last page. */
  list<Row extends RequestRow & Required<Pick<RequestRow, 'paged'>>>(
    row: Row,
    params: Without<ParamsFor<Row>, 'cursor'>,
    options?: CallOptions,
  ): Promise<ResultOf<{ result: Row['paged']['item'] }>[]>;

  /** Wraps every later request but listens. The first added is outermost. */
  use(middleware: ClientMiddleware): this;

  /** Fails the running calls, ends listens, and ends the connection or the child process. */
  close(): Promise<void>;
}
