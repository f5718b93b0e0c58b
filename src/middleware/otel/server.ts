import { errorCodes } from '../../../generated/constants.js';
import { internalError, McpError } from '../../protocol/errors.js';
import type { Middleware, Passed } from '../../server/api/middleware.js';
import { isMalformed } from '../parts/malformed.js';
import { clipped, transportOf } from './attributes.js';
import { parentOf } from './parent.js';
import { type Ending, Recorder, type TracingOptions } from './recorder.js';

/**
 * Gives each request a span, which is active in its handler, and records its duration. Add it first.
 *
 * @example
 * server.use(traceServer());
 */
export function traceServer(options: TracingOptions = {}): Middleware<Passed> {
  const recorder = new Recorder('server', options);
  return (request, ctx, next) => {
    // A listen lasts as long as its client likes, which says nothing about the server.
    if (request.method === 'subscriptions/listen') return next();
    return recorder.record(
      {
        request,
        ...parentOf(ctx),
        attributes: {
          'mcp.protocol.version': ctx.protocolVersion,
          ...transportOf(Object.keys(ctx.headers).length > 0),
        },
        details: {
          'jsonrpc.request.id': clipped(String(ctx.requestId)),
          ...(ctx.remoteAddress && { 'client.address': ctx.remoteAddress }),
        },
        endingOf(ended) {
          if (ctx.isCancelled) return { type: 'cancelled' };
          if ('error' in ended) return answerTo(ended.error);
          return isMalformed(ended.result, request.method, ctx) ? answerTo(undefined) : undefined;
        },
      },
      () => next(),
    );
  };
}

/** By the conventions, a request that the caller got wrong is no error of the server's. */
function answerTo(error: unknown): Ending {
  const { code, message } = error instanceof McpError ? error : internalError;
  const { ParseError, InvalidRequest, MethodNotFound, InvalidParams } = errorCodes;
  const callersFaults: number[] = [ParseError, InvalidRequest, MethodNotFound, InvalidParams];
  return callersFaults.includes(code) ? { code, isUnnamed: true } : { type: String(code), code, message };
}
