import type { Asks } from '../../generated/inputs.js';
import type { Revision } from '../../generated/revisions.js';
import type {
  ClientCapabilities,
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestFormParams,
  ElicitRequestURLParams,
  ElicitResult,
  Implementation,
  ListRootsResult,
  LoggingLevel,
  LoggingMessageNotificationParams,
  ProgressNotificationParams,
} from '../../generated/types.js';
import type { SchemaValidator } from '../json-schema/validator.js';
import type { Identity } from '../protocol/identity.js';
import type { Issue } from '../protocol/issues.js';
import type { ParamsOf, ResultOf } from '../protocol/table.js';
import type { NotificationMessage } from '../protocol/wire/parse-message.js';
import type { Authorizer, TokenSource } from './authorizer.js';
import type { ClientExtension } from './extension.js';
import type { ClientLimits } from './limits.js';

type Answerer<Params, Result> = (params: Params, context: { readonly signal: AbortSignal }) => Result | Promise<Result>;

/** What answers a server's questions. Each one that is given declares its capability. */
export interface Answerers {
  /** A form. Fields left out of an accepted answer get their defaults. */
  onElicit?: Answerer<ElicitRequestFormParams, ElicitResult> | undefined;
  /** A page to open. Show the whole URL, and get consent first. */
  onElicitUrl?: Answerer<ElicitRequestURLParams, Pick<ElicitResult, 'action'>> | undefined;
  onSample?: Answerer<CreateMessageRequestParams, CreateMessageResult> | undefined;
  onListRoots?: Answerer<object, ListRootsResult> | undefined;
}

/** A call's two timeouts. Time that a person spends on an answer counts against neither. `Infinity` turns one off. */
export interface Timeout {
  /** The longest silence; progress starts it again. Default 60 s. */
  idleMs?: number;
  /** Default 10 minutes. */
  totalMs?: number;
}

/** What can be set for a client, and again for one call. */
export interface SharedOptions extends Answerers {
  /** Callbacks by method name, including kinds of ask that a newer schema adds. Each declares its capability. */
  onAsk?: { [Method in keyof Asks]?: Answerer<ParamsOf<Asks[Method]>, ResultOf<Asks[Method]>> | undefined } | undefined;
  timeout?: Timeout | undefined;
  /** Added to every HTTP request. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** Over stdio a log message does not say which call it belongs to, so every running call's callback gets it. */
  onLog?: ((message: LoggingMessageNotificationParams) => void) | undefined;
  /** The least severe level that `onLog` gets. Default `debug`. */
  logLevel?: LoggingLevel | undefined;
  /** With `false`, the server is asked even if it allowed its last answer to be kept. */
  cache?: boolean | undefined;
  /** Capabilities beyond those that the callbacks declare. An older server gets only those given to `connect`. */
  capabilities?: ClientCapabilities | undefined;
}

/** The options of one call. Those that a client also takes override the client's. */
export interface CallOptions extends SharedOptions {
  signal?: AbortSignal | undefined;
  /** Over stdio it runs in the connection's async context. `AsyncLocalStorage.bind` keeps the call's. */
  onProgress?: ((progress: ProgressNotificationParams) => void) | undefined;
  /**
   * Gets the call's other notifications, apart from log messages, under a modern revision.
   * @internal
   */
  onNotice?: ((notification: NotificationMessage) => void) | undefined;
  /**
   * The modern revision to call under. If the server lacks it, the next later one is taken.
   * @internal
   */
  preferredRevision?: string | undefined;
  /**
   * Whom the call is made for. A question that may belong to several calls is answered only if this is the same in all.
   * @internal
   */
  onBehalfOf?: unknown;
  /**
   * Whether the message only cancels a call that was given up, and so is not worth a sign-in.
   * @internal
   */
  isCancellation?: boolean;
  /**
   * See `Operation.isRepeatable`.
   * @internal
   */
  isRepeatable?: boolean;
  /**
   * Whether giving this call up may lead to the restart of a child that has stopped answering.
   * @internal
   */
  restartsHungChild?: boolean | undefined;
  /** Sent as the request's `_meta`, beside the protocol's own keys. */
  meta?: Readonly<Record<string, unknown>> | undefined;
}

/** Something that a server got wrong and the client put up with, or that the client did to recover. */
export interface Diagnostic {
  readonly message: string;
  readonly issues: readonly Issue[];
  /** Set if no message of the server is at fault, as when a lost connection is opened again. */
  readonly isBlameless?: true;
}

/** The options of `connect`. */
export interface ClientOptions extends SharedOptions {
  /** For a URL: a bearer token, a function that gives one, or `oauth(…)` from `tenon-mcp/oauth`. */
  auth?: string | TokenSource | Authorizer | undefined;
  clientInfo?: Implementation;
  /** Such as `clientTasks()` from `tenon-mcp/tasks/client`. */
  extensions?: readonly ClientExtension[] | undefined;
  /** Speaks this revision or fails. Default: the newest shared revision that has the features in use. */
  protocolVersion?: Revision | undefined;
  /** Gives up connecting. It has no effect afterwards. */
  signal?: AbortSignal | undefined;
  onDiagnostic?: ((diagnostic: Diagnostic) => void) | undefined;
  /** Sees each message as it travels. */
  onMessage?: ((direction: 'sent' | 'received', text: string) => void) | undefined;
  /** Fails a call on whatever would otherwise be repaired or dropped, and reported to `onDiagnostic`. */
  strict?: boolean;
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** Who the caller is, for a server object in this process. */
  identity?: Identity | undefined;
  /** Checks results against tools' output schemas. It gets each as the server sent it, and must bound its own work. */
  validator?: (schema: Parameters<SchemaValidator>[0], tool: string) => ReturnType<SchemaValidator>;
  /** Also checks a server's `pattern`s and `uniqueItems`, which a hostile server could use to block the event loop. */
  trustSchemas?: boolean;
  limits?: Partial<ClientLimits>;
}
