import type { Context, Limits, ServerOptions } from '../index.js';
import type { Method } from './document/operations.js';
import type { OpenApiLimits } from './limits.js';

/** An operation of the document, as `include` and `adjust` see it. */
export interface OpenApiOperation {
  /** The name that its tool gets unless it is adjusted. */
  readonly name: string;
  readonly operationId: string | undefined;
  readonly method: Method;
  /** As the document has it, such as `/pets/{id}`. */
  readonly path: string;
  readonly summary: string | undefined;
  readonly tags: readonly string[];
  /** Whether its method is one that changes nothing, such as `get`. */
  readonly isReadOnly: boolean;
}

/** Changes to one operation's tool. */
export interface OpenApiAdjustment {
  name?: string;
  description?: string;
  /** What the MCP caller's token must grant. */
  scopes?: readonly string[];
  /**
   * Arguments that the caller neither sees nor sets. One that is `undefined` is never sent. An object under `body`
   * fixes those members of the body, and leaves the others to the caller.
   */
  fixed?: Readonly<Record<string, unknown>>;
}

type Values = Readonly<Record<string, string | undefined>>;

/** Values for every request, or a function that gives them for one call. */
export type PerCall<Claims> = Values | ((ctx: Context<unknown, Claims>) => Values | Promise<Values>);

/** The options of `fromOpenApi`: its own, and a server's. `name` and `version` default to the document's. */
export interface OpenApiOptions<Claims = Record<string, unknown>>
  extends Omit<ServerOptions<Claims>, 'name' | 'version' | 'limits'> {
  name?: string;
  version?: string;
  /** Takes the place of every server that the document names, path and all. */
  baseUrl?: string | URL | undefined;
  /** Values for the variables of the document's servers, in place of their defaults. */
  serverVariables?: Readonly<Record<string, string>>;
  /** Headers to send, such as credentials. They win over arguments, and are kept out of errors. */
  headers?: PerCall<Claims>;
  /** The same for query parameters, such as an API key. */
  query?: PerCall<Claims>;
  /** Chooses the operations to serve. Default: all that are not deprecated. */
  include?: (operation: OpenApiOperation) => boolean;
  adjust?: (operation: OpenApiOperation) => OpenApiAdjustment | undefined;
  /** Publishes each operation's response schema as its tool's output schema. A response that breaks it is an error. */
  outputSchemas?: boolean;
  /** Repairs arguments where that loses nothing, such as `"5"` for 5. Here the default is true. */
  repairArguments?: boolean;
  /** Folders and URLs under which references are followed, besides the document's own folder. */
  allowReferences?: readonly (string | URL)[];
  /** Sends the API's requests, and reads a document from a URL. Default: the global one. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Told of each operation that is skipped or served in part. Default: the `logger`, or else stderr. */
  onWarning?: (message: string) => void;
  limits?: Partial<Limits & OpenApiLimits>;
}
