import { logLevels } from '../../../generated/constants.js';
import { type Facts, factNames } from '../../../generated/facts.js';
import type { LoggingLevel } from '../../../generated/types.js';
import { isError } from '../../protocol/errors.js';
import { own } from '../../protocol/json.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { NotificationRow } from '../../protocol/table.js';
import type { Context, LevelLog, Logger, LogOptions } from '../api/context.js';
import type { Server } from '../api/server.js';
import { checkedRow } from './notification-rows.js';
import type { Round } from './round.js';

/** A global symbol, since a context may be passed to middleware or `callTool` from another copy of the package. */
const roundKey: unique symbol = Symbol.for('tenon.round');

/** Functions are made by getters: they cost nothing until read, and work when destructured. */
class RequestContext implements Omit<Context, keyof Facts | 'notify'> {
  static {
    for (const name of factNames) {
      if (Object.hasOwn(RequestContext.prototype, name)) continue;
      Object.defineProperty(RequestContext.prototype, name, {
        get(this: RequestContext): unknown {
          return this.facts[name];
        },
      });
    }
  }

  readonly #round: Round;
  #logger: Logger | undefined;

  constructor(round: Round) {
    this.#round = round;
  }

  get [roundKey](): Round {
    return this.#round;
  }
  get facts(): Facts {
    return this.#round.facts();
  }
  get subject(): string | undefined {
    return this.#round.identity.subject;
  }
  get issuer(): string | undefined {
    return this.#round.identity.issuer;
  }
  get clientId(): string | undefined {
    return this.#round.identity.clientId;
  }
  get request(): Request | undefined {
    return this.#round.link.httpRequest;
  }
  get signal(): AbortSignal {
    return this.#round.link.signal;
  }
  get isCancelled(): boolean {
    return this.#round.link.isCancelled;
  }
  get locals(): object {
    return this.#round.locals;
  }
  get server(): Server {
    return this.#round.server;
  }
  get logger(): Logger | undefined {
    const { logger } = this.#round.log;
    // Untyped code may give `console`, which has no children.
    this.#logger ??= logger?.child?.({ requestId: this.facts.requestId, operation: this.facts.operation }) ?? logger;
    return this.#logger;
  }
  get header(): Context['header'] {
    return (name) => own(this.facts.headers, name.toLowerCase());
  }
  get reportProgress(): Context['reportProgress'] {
    return (progress, total, message) =>
      this.#neverRejecting(() => sendProgress(this.#round, progress, total, message));
  }
  get log(): Context['log'] {
    return (level, message, options) => this.#neverRejecting(() => sendLog(this.#round, level, message, options));
  }
  get notify(): (method: NotificationRow | string, params?: object) => Promise<void> {
    return (method, params = {}) =>
      this.#neverRejecting(() => this.#round.link.notify(checkedRow(method, params).method, params));
  }
  get debug(): LevelLog {
    return this.log.bind(undefined, 'debug');
  }
  get info(): LevelLog {
    return this.log.bind(undefined, 'info');
  }
  get warning(): LevelLog {
    return this.log.bind(undefined, 'warning');
  }
  get error(): LevelLog {
    return this.log.bind(undefined, 'error');
  }

  async #neverRejecting(send: () => Promise<void> | undefined): Promise<void> {
    try {
      await send();
    } catch (error) {
      report(error, this.#round);
    }
  }
}

export function contextOf(round: Round): Context {
  const ctx = new RequestContext(round) as unknown as Context;
  return round.members ? Object.assign(ctx, round.members) : ctx;
}

export function roundOf(ctx: object): Round {
  if (roundKey in ctx) return ctx[roundKey] as Round;
  throw new TypeError("Expected a handler's own context, or one made by quietContext()");
}

/** Hands a masked failure to `onError`, or to stderr. A handler that stops because it was told to has not failed. */
export function report(error: unknown, round: Round): void {
  const { link, log } = round;
  const { name, onError = (fault: unknown): void => console.error(`[${name}]`, fault) } = log;
  const deliver = async (): Promise<unknown> => {
    const stopped =
      link.isCancelled && (error === link.signal.reason || (error as Error | null)?.name === 'AbortError');
    return stopped || onError(explained(error), contextOf(round));
  };
  deliver().catch((fault) => console.error(`[${name}] onError failed:`, fault));
}

/** Adds the remedy to a `TypeError` such as "ctx.elicit is not a function": the option that the definition lacks. */
function explained(error: unknown): unknown {
  const missing =
    /^(?:(?:\w+\.)?(elicit|elicitUrl|listRoots|startTask)|(?:ctx|context)\.(sample|ask|once)) is not a function/;
  const found = error instanceof TypeError && missing.exec(error.message);
  if (!found) return error;
  const option = found[1] === 'startTask' ? "task: 'optional'" : 'replay: true';
  return new TypeError(`${found[0]}: add \`${option}\` to the handler's definition`, { cause: error });
}

/** @param extras Any progress params that a newer protocol schema adds. */
export function sendProgress(
  { link, facts }: Round,
  progress: number,
  total?: number,
  message?: string,
  extras?: object,
): Promise<void> | undefined {
  const { progressToken } = facts();
  const isWanted = progressToken !== undefined || link.wantsProgress;
  if (!isWanted || !Number.isFinite(progress) || progress <= link.progress) return undefined;
  link.progress = progress;
  const params = {
    progressToken,
    progress,
    ...(Number.isFinite(total) && { total }),
    ...(message != null && { message: String(message) }),
    ...extras,
  };
  return link.notify('notifications/progress', params, true);
}

function sendLog(
  { link, facts }: Round,
  level: LoggingLevel,
  given: unknown,
  options: LogOptions = {},
): Promise<void> | undefined {
  checkSpelling('log', options, 'logger data');
  const { logger, data } = options;
  const { logLevel } = facts();
  if (logLevel === undefined || logLevels.indexOf(level) < logLevels.indexOf(logLevel)) return undefined;
  // Only an error's message is sent. As JSON it would be empty, or would leak details such as request headers.
  const message = isError(given) ? given.message || given.name : given;
  return link.notify('notifications/message', {
    level,
    ...(logger != null && { logger: String(logger) }),
    data: data === undefined ? (message ?? null) : { message, data },
  });
}
