import type { ParserOptions } from '../../json-schema/parse/parser.js';
import { lazyModule } from '../../loading/lazy.js';
import type { Context } from '../api/context.js';
import type { AskingOptions } from '../api/definitions.js';
import { contextOf } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';

export type Handler = (input: unknown, ctx: Context) => unknown;

export const asking = /* @__PURE__ */ lazyModule(() => import('./asks.js'));

/** A definition's handler, as the pipeline runs it. */
export type AskingHandler = (input: unknown, round: Round) => unknown;

/** @param parsing How the schemas of its forms are read. */
export function askingHandler(handler: Handler, options: AskingOptions, parsing: ParserOptions): AskingHandler {
  if (!options.replay) return (input, round) => handler(input, contextOf(round));
  return async (input, round) => (await asking()).replay(round, parsing, (ctx) => handler(input, ctx));
}
