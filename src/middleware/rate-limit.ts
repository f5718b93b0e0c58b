import { whenReady } from '../loading/lazy.js';
import { quote } from '../protocol/json.js';
import { checkSpelling, isNearMiss } from '../protocol/support/spelling.js';
import type { Context } from '../server/api/context.js';
import type { Next, Passed } from '../server/api/middleware.js';
import { roundOf } from '../server/pipeline/request-context.js';
import { serviceOf } from '../server/serving/service.js';
import { assertCounts } from './parts/assert-counts.js';
import { type Counter, counter } from './parts/counter.js';
import { refusal } from './parts/refusal.js';
import { onUse, servingOf } from './parts/serving.js';
import { type CallerKey, type Plain, perCaller } from './settings.js';

/** The options of `rateLimit`. */
export interface RateLimitOptions<Locals = unknown, Claims = unknown> {
  /** How many requests one caller may make in a window. */
  readonly limit: number;
  /** A caller's window starts with its first request. Default: a minute. */
  readonly windowMs?: number;
  /** Names the caller, in place of the verified identity. Required on a server without `auth`. */
  readonly key?: CallerKey<Locals, Claims>;
  /**
   * The methods that count. By default all do but `server/discover` and `initialize`, and `tasks/get` and
   * `tasks/cancel` each have a separate count.
   */
  readonly methods?: readonly string[];
}

const openers = ['server/discover', 'initialize'];
/** These have their own counts, so that polling a long task cannot block other requests or the task's cancellation. */
const countedApart = ['tasks/get', 'tasks/cancel'];

/** Refuses a caller's requests past `limit`, with status 429 and `retryAfterMs` in the error's data. */
export function rateLimit<Locals = unknown, Claims = unknown>({
  limit,
  windowMs,
  key,
  methods,
}: RateLimitOptions<Locals, Claims>): Plain<Locals, Claims>;
export function rateLimit<Locals = unknown, Claims = unknown>(
  options: RateLimitOptions<Locals, Claims>,
): Plain<Locals, Claims> {
  checkSpelling('rateLimit', options, 'limit windowMs key methods');
  const { limit, windowMs = 60_000, key, methods } = options;
  assertCounts('rateLimit', { limit, windowMs });
  // The id uses the limiter's index in the middleware, which is unique on a server and the same on every replica.
  function counterAt(place: number): (method: string) => Counter {
    const counting = (counted: unknown): Counter => counter({ id: [place, limit, windowMs, counted], limit, windowMs });
    const shared = counting(methods);
    const apart = new Map(methods ? [] : countedApart.map((method) => [method, counting(method)]));
    return (method) => apart.get(method) ?? shared;
  }
  const counters = new WeakMap<object, (method: string) => Counter>();
  const unplaced = counterAt(-1);

  function admit(retryAfterMs: number, next: Next): Promise<Passed> {
    if (retryAfterMs === 0) return next();
    const seconds = Math.ceil(retryAfterMs / 1000);
    const message = `Over the rate limit of ${limit} requests in ${windowMs} ms. Try again in ${seconds} s`;
    return Promise.reject(refusal(429, message, { data: { retryAfterMs }, headers: { 'retry-after': `${seconds}` } }));
  }

  let unchecked = methods;
  const limiter = perCaller<Locals, Claims>('rateLimit', key, ({ method }, ctx, next) => {
    if (unchecked) warnOfTypos(unchecked, ctx);
    unchecked = undefined;
    if ((methods ? !methods.includes(method) : openers.includes(method)) || servingOf(ctx).isWatchCheck) return next();
    const count = (counters.get(ctx.server) ?? unplaced)(method);
    // Untyped code may give a promise, which as a key would be the same for every caller.
    const wait = whenReady(key?.(ctx), (caller) => count(ctx, caller));
    return typeof wait === 'number' ? admit(wait, next) : wait.then((ms) => admit(ms, next));
  });
  return onUse(limiter, ({ server, place }) => counters.has(server) || counters.set(server, counterAt(place)));
}

/** A misspelt method would count nothing. It is looked for on a request, when the server's own methods are there too. */
function warnOfTypos(methods: readonly string[], ctx: Context<unknown, unknown>): void {
  const { server, log } = roundOf(ctx);
  const served = [...serviceOf(server).registry.routes.keys()];
  for (const method of [methods].flat().filter((each) => !served.includes(each))) {
    const meant = served.find((name) => isNearMiss(String(method), name));
    if (meant) log.warn(`rateLimit: there is no method ${quote(method)}. Did you mean ${quote(meant)}?`);
  }
}
