import type { ServerRequests } from '../../../generated/server.js';
import type { MiddlewareRequest } from '../../protocol/middleware-request.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { ParamsOf, RequestRow } from '../../protocol/table.js';
import type { Context } from './context.js';

/** The result that came back through `next`. It must not be changed in place: return a changed copy. */
export interface Passed<Added = unknown> {
  /** Carries the type of the locals that were added. The property does not exist at run time. */
  readonly '~locals': Added;
  readonly resultType: string;
  readonly [member: string]: unknown;
}

/**
 * Runs the rest of the pipeline. `locals` join `ctx.locals` there. They stay typed only if every call names them, so
 * write `next({ user: undefined })` where there is none.
 */
export type Next = <Added = unknown>(
  locals?: Added & object,
  options?: {
    /** When this fires, so does the `ctx.signal` of later middleware and of the handler. */
    signal?: AbortSignal;
    /** Like `signal`, but is handed a function to cancel with. No `AbortSignal` is made unless a handler reads one. */
    cancelWith?: (cancel: (reason?: unknown) => void) => void;
    /** Replaces the arguments of a tool or prompt, whose schema then parses these. */
    arguments?: Readonly<Record<string, unknown>>;
  },
) => Promise<Passed<Added>>;

/** A request of one method, given by its name or its row, with its params as the table has them. */
export interface RequestOf<Method extends RequestRow | keyof ServerRequests> {
  readonly method: Method extends RequestRow ? Method['method'] : Method;
  readonly params: Readonly<ParamsOf<Method extends keyof ServerRequests ? ServerRequests[Method] : Method>>;
}

/** Wraps every request. It returns what `next` gave, returns a result of its own, or throws to refuse. */
export type Middleware<Returned extends object = object, Ctx = Context<unknown, unknown>> = (
  request: MiddlewareRequest,
  ctx: Ctx,
  next: Next,
) => Awaitable<Returned>;

/** What middleware returns. It is inferred whole, since one function may give both a promise and a plain result. */
export type Reply = Promise<object> | (object & { readonly then?: never });

export type LocalsFrom<Returned> = [Extract<Returned, Passed>] extends [never]
  ? unknown
  : Extract<Returned, Passed>['~locals'];
