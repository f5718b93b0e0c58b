import { McpError, serverFault } from '../../protocol/errors.js';
import type { ServerOptions } from '../api/options.js';
import { ToolError } from '../api/results.js';
import { failure, type Outcome } from './outcome.js';
import type { Stage } from './pipeline.js';
import { contextOf, report } from './request-context.js';
import type { Round } from './round.js';

type MapError = NonNullable<ServerOptions['mapError']>;

interface MappingRound extends Round {
  /** The `mapError` of each server that the request has entered, innermost first, with the errors it has seen. */
  readonly mappers?: ReadonlyMap<MapError, Set<unknown>>;
}

/** The stages of the `mapError` option. Tools and middleware catch their own errors, so they call `mapped` directly. */
export function mapErrorStages(mapError: MapError): Stage[] {
  if (typeof mapError !== 'function') throw new TypeError('mapError must be a function of (error, ctx)');
  return [
    {
      name: 'mapError',
      place: 'prepare',
      wrap: (_, next) => (params, round: MappingRound) => {
        const mappers = new Map([[mapError, new Set()], ...(round.mappers ?? [])]);
        return next(params, { ...round, mappers } as MappingRound);
      },
    },
    {
      name: 'mapError',
      place: 'route',
      wrap:
        ({ row }, next) =>
        async (params, round) => {
          try {
            return await next(params, round);
          } catch (error) {
            return answerTo(error, row.method, round);
          }
        },
    },
  ];
}

/** The `ToolError` or `McpError` that stands for `error`, or else `error` itself. */
export async function mapped(error: unknown, round: MappingRound): Promise<unknown> {
  if (isAnswer(error)) return error;
  for (const [mapError, shown] of round.mappers ?? []) {
    if (shown.has(error)) continue;
    shown.add(error);
    try {
      const given: unknown = await mapError(error, contextOf(round));
      if (isAnswer(given)) return given;
      if (given) throw new TypeError('mapError must give a ToolError, an McpError or undefined');
    } catch (fault) {
      if (isAnswer(fault)) return fault;
      if (fault !== error) report(fault, round);
    }
  }
  return error;
}

/** Gives the failed result that `thrown` calls for, or throws what is to go further. */
export async function answerTo(thrown: unknown, method: string, round: Round): Promise<Outcome> {
  const error = await mapped(thrown, round);
  if (!(error instanceof ToolError)) throw error;
  if (method === 'tools/call') return failure(error.message);
  // Only a tool's result can be a failure, but a message that `mapError` wrote is meant for the caller all the same.
  throw error === thrown ? error : serverFault(error.message);
}

/** Whether an error was written for the caller. Any other is masked. */
export function isAnswer(error: unknown): boolean {
  return error instanceof ToolError || error instanceof McpError;
}
