import type { Context } from '../server/api/context.js';
import type { Middleware, Passed } from '../server/api/middleware.js';
import { onUse, servingOf } from './parts/serving.js';

/** Middleware that adds no locals. It fits any server that has at least these `Locals` and `Claims`. */
export type Plain<Locals = unknown, Claims = unknown> = Middleware<Passed, Context<Locals, Claims>>;

/** Tells callers apart. If it gives `undefined`, the verified identity is used, and anonymous callers count as one. */
export type CallerKey<Locals, Claims> = (ctx: Context<Locals, Claims>) => string | undefined;

/**
 * Without a `key`, makes `use` throw on a server that cannot tell callers apart. Each request is checked too, since
 * `use` does not see this middleware when another wraps it.
 */
export function perCaller<Locals, Claims>(
  name: string,
  key: CallerKey<Locals, Claims> | undefined,
  middleware: Plain<Locals, Claims>,
): Plain<Locals, Claims> {
  if (typeof key === 'function') return middleware;
  if (key !== undefined) throw new TypeError(`${name}: key must be a function of ctx`);
  const check = ({ identifiesCallers }: { readonly identifiesCallers: boolean }): void => {
    if (identifiesCallers) return;
    const remedy = 'or `identified: true` if its HTTP handler has `identify`';
    throw new TypeError(`${name}: a server without \`auth\` needs key(ctx) to tell callers apart, ${remedy}`);
  };
  return onUse<Plain<Locals, Claims>>((request, ctx, next) => {
    check(servingOf(ctx));
    return middleware(request, ctx, next);
  }, check);
}
