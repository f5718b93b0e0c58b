import { serverModel } from '../../generated/server.js';
import { type JsonRecord, quote } from '../protocol/json.js';
import { checkSpelling, isNearMiss } from '../protocol/support/spelling.js';
import type { RequestRow } from '../protocol/table.js';
import type { CacheHints } from './api/definitions.js';
import { InputRequired } from './api/input-required.js';
import type { Middleware, Next } from './api/middleware.js';
import { CancellableLink } from './pipeline/cancellable-link.js';
import { answerTo } from './pipeline/map-error.js';
import { askOutcomeOf, assertValid, completed, type Outcome } from './pipeline/outcome.js';
import type { Stage, Step } from './pipeline/pipeline.js';
import { contextOf } from './pipeline/request-context.js';
import type { Round } from './pipeline/round.js';
import type { Service } from './serving/service.js';

/** Under this key, middleware may have a function that sees each server it is added to, and throws to refuse it. */
export const addedKey: unique symbol = Symbol.for('tenon.middleware.added');

/** @param place How much middleware that server had before. */
export type OnAdded = (service: Service, place: number) => void;

export type Addable = Middleware & { [addedKey]?: OnAdded };

type NextOptions = NonNullable<Parameters<Next>[1]>;

/** The method that `use` was given. Middleware for a misspelt one would guard nothing. */
export function methodOf(given: RequestRow | string): string {
  const method = typeof given === 'string' ? given : given?.method;
  if (typeof method !== 'string') throw new TypeError('use takes a method or its row, then middleware');
  const known = typeof given === 'string' ? Object.keys(serverModel.requests) : [];
  const meant = !known.includes(method) && known.find((name) => isNearMiss(method, name));
  if (meant) throw new TypeError(`use: there is no method ${quote(method)}. Did you mean ${quote(meant)}?`);
  return method;
}

/** @param method The one method that it wraps. Default: all. */
export function addMiddleware(service: Service, middleware: Addable, method?: string): void {
  if (typeof middleware !== 'function') throw new TypeError('Middleware is a function of (request, ctx, next)');
  middleware[addedKey]?.(service, service.pipeline.count('middleware'));
  const hints: CacheHints = { ...service.registry.cache, cacheScope: 'private' };
  const wrap: Stage['wrap'] = ({ row }, inner) =>
    method === undefined || method === row.method ? stepOf(middleware, row, inner, hints) : inner;
  service.pipeline.add({ name: 'middleware', place: 'wrap', wrap });
}

/** @param hints The cache hints for a result that the middleware writes itself. */
function stepOf(middleware: Middleware, row: RequestRow, inner: Step, hints: CacheHints): Step {
  async function outcomeOf(returning: unknown, round: Round): Promise<Outcome> {
    try {
      const returned = (await returning) as Partial<Outcome> | undefined;
      if (!returned) throw new TypeError('Middleware must return a result, such as that of next()');
      if (returned instanceof InputRequired) return askOutcomeOf(returned);
      return returned.resultType ? (returned as Outcome) : completed(returned, row, hints);
    } catch (error) {
      return answerTo(error, row.method, round);
    }
  }

  return (params, round) => {
    let answer: Promise<Outcome> | undefined;
    let passed: Promise<Outcome> | undefined;
    const next = (locals?: object, options?: NextOptions): Promise<Outcome> => {
      try {
        checkSpelling('next', options, 'signal cancelWith arguments');
        let within = locals ? { ...round, locals: { ...round.locals, ...locals } } : round;
        if (options?.signal || options?.cancelWith) {
          const link = new CancellableLink(round.link, options.signal, () => Promise.allSettled([answer, passed]));
          options.cancelWith?.((reason) => link.cancel(reason));
          within = { ...within, link };
        }
        const given = options?.arguments;
        passed = Promise.resolve(given ? withArguments(given, row, inner)(params, within) : inner(params, within));
      } catch (error) {
        passed = Promise.reject(error);
      }
      return passed;
    };
    try {
      const returned = middleware({ method: row.method, params }, contextOf(round), next as Next);
      // Middleware that returns the promise of `next` unchanged has no result of its own to convert.
      answer = passed && returned === passed ? passed : outcomeOf(returned, round);
    } catch (error) {
      answer = answerTo(error, row.method, round);
    }
    return answer;
  };
}

/** Replaces a call's arguments. `Mcp-Param-*` headers are still compared with those that the client sent. */
function withArguments(given: object, row: RequestRow, inner: Step): Step {
  return (sent, round) => {
    if (row.nameHeader !== 'name') throw new TypeError(`next: ${quote(row.method)} has no arguments to replace`);
    const params: JsonRecord = { ...sent, arguments: given };
    assertValid(row.params, params, 'next: invalid arguments');
    return inner(params, round.mirror ? { ...round, mirror: { sent, ...round.mirror } } : round);
  };
}
