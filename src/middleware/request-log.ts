import { errorCodes } from '../../generated/constants.js';
import { McpError } from '../protocol/errors.js';
import type { MiddlewareRequest } from '../protocol/middleware-request.js';
import type { Context } from '../server/api/context.js';
import { isMalformed } from './parts/malformed.js';
import { servingOf } from './parts/serving.js';
import type { Plain } from './settings.js';

/** One finished request. It has no arguments, URI, headers, result or error text, as any of them may hold a secret. */
export interface RequestLogEntry {
  readonly method: string;
  /** The tool or prompt that was asked for, cut to 128 characters. */
  readonly name?: string;
  readonly subject?: string;
  /** `error`, `tool_error`, `cancelled`, or else the result's type, such as `complete` or `input_required`. */
  readonly outcome: string;
  /** The JSON-RPC code of an `error`. */
  readonly code?: number;
  readonly durationMs: number;
}

type Write = (entry: RequestLogEntry, ctx: Context<unknown, unknown>) => unknown;

const toServerLog: Write = (entry, { logger }) =>
  logger ? logger.info(entry, 'request') : console.error(JSON.stringify(entry));

/** Records each request when it ends: by default in the server's `logger`, or on stderr if it has none. */
export function requestLog(write: Write = toServerLog): Plain {
  if (typeof write !== 'function') throw new TypeError('requestLog takes a function of (entry, ctx), or nothing');

  /** @param start When the request began. */
  function record(
    { method, params: { name } }: MiddlewareRequest,
    ctx: Context<unknown, unknown>,
    start: number,
    outcome: string,
    code?: number,
  ): void {
    const { subject, isCancelled } = ctx;
    // Built member by member, which is cheaper than spreading.
    const entry: { -readonly [Key in keyof RequestLogEntry]?: RequestLogEntry[Key] } = { method };
    if (typeof name === 'string') entry.name = name.slice(0, 128);
    if (subject !== undefined) entry.subject = subject;
    entry.outcome = isCancelled ? 'cancelled' : outcome;
    if (code !== undefined && !isCancelled) entry.code = code;
    entry.durationMs = Math.round((performance.now() - start) * 100) / 100;
    try {
      const written = write(entry as RequestLogEntry, ctx);
      if (typeof written === 'object') Promise.resolve(written).catch(servingOf(ctx).report);
    } catch (fault) {
      servingOf(ctx).report(fault);
    }
  }

  return (request, ctx, next) => {
    if (servingOf(ctx).isWatchCheck) return next();
    const start = performance.now();
    const passed = next();
    passed.then(
      (result) =>
        isMalformed(result, request.method, ctx)
          ? record(request, ctx, start, 'error', errorCodes.InternalError)
          : record(request, ctx, start, result.isError ? 'tool_error' : result.resultType),
      (error) =>
        record(request, ctx, start, 'error', error instanceof McpError ? error.code : errorCodes.InternalError),
    );
    return passed;
  };
}
