import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Revision } from '../../../generated/revisions.js';
import type { Implementation, ServerCapabilities } from '../../../generated/types.js';
import type { SchemaValidator } from '../../json-schema/validator.js';
import type { McpError } from '../../protocol/errors.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Auth } from './auth.js';
import type { Context, Logger } from './context.js';
import type { CacheHints } from './definitions.js';
import type { Extension } from './extension.js';
import type { Limits } from './limits.js';
import type { ToolError } from './results.js';
import type { Bus, Store } from './store.js';

export type Secret = string | Uint8Array;

/** A server's identity (`name`, `version`, `title`, `icons` and so on) and its settings. */
export interface ServerOptions<Claims = Record<string, unknown>> extends Implementation {
  /** Tells a model how to use this server. */
  instructions?: string;
  /** Capabilities to declare beyond those that follow from the definitions, for a server that starts empty. */
  capabilities?: ServerCapabilities;
  /** The cache hints for discovery, lists, and every resource that has none of its own. */
  cache?: CacheHints;
  /** The most items in one page of a list. By default a list is one page. */
  pageSize?: number;
  /** The server's own log, which handlers reach as `ctx.logger`. Nothing in it goes to a client. */
  logger?: Logger;
  /** Says what the caller is told of an error that would be masked. With `undefined`, it is masked. */
  mapError?: (error: unknown, ctx: Context) => Awaitable<ToolError | McpError | undefined>;
  /** Gets every failure that was masked from the client. The default writes it to stderr. */
  onError?: (error: unknown, ctx: Context) => unknown;
  /** Checks values against JSON Schema literals, in place of Tenon's own checker. */
  validator?: SchemaValidator;
  /** Describes a schema that cannot describe itself, such as one of zod 3, zod/mini or bare Valibot. */
  toJsonSchema?(schema: StandardSchemaV1, side: 'input' | 'output'): object;
  /** Repairs a tool's failing arguments where that loses nothing, such as `"5"` for 5, and refuses misspelt keys. */
  repairArguments?: boolean;
  /** Checks the token of every HTTP request: `bearer(…)` from `tenon-mcp/auth`. */
  auth?: Auth<Claims> | undefined;
  /** Declares that every HTTP handler has `identify` in place of `auth`, so `rateLimit` and the like need no `key`. */
  identified?: boolean;
  /** Such as `tasks()` from `tenon-mcp/tasks`. */
  extensions?: readonly Extension[];
  /** Announces changes to lists and resources. Without it, clients are told that nothing changes. */
  subscriptions?: boolean;
  /**
   * Encrypts the state that clients hold: 32 bytes or more, the same on every replica. Given a list, the first key
   * encrypts and any of them can decrypt. The default is random for each process.
   */
  secret?: Secret | readonly Secret[] | undefined;
  /** What replicas share. The default is in memory. Giving either needs a `secret`. */
  store?: Store;
  bus?: Bus;
  /** The protocol revisions to serve. Default: all. */
  revisions?: readonly Revision[];
  limits?: Partial<Limits>;
}
