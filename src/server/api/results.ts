import { toolResultExtras } from '../../../generated/constants.js';
import type { CallToolResult, ContentBlock } from '../../../generated/types.js';
import { brand } from '../../protocol/support/brand.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { Without } from '../../protocol/table.js';

/** A result as a handler writes it: Tenon adds `resultType` and cache hints. */
export type Written<Result> = Result extends unknown
  ? Without<Result, Supplied<Result>> & Partial<Pick<Result, Extract<keyof Result, Supplied<Result>>>>
  : never;

/** The members that Tenon fills in. `ttlMs` counts as a cache hint only in a result that also has `cacheScope`. */
type Supplied<Result> = 'resultType' | (Result extends { cacheScope: unknown } ? 'ttlMs' | 'cacheScope' : never);

/** Throw this from a tool to fail with a message that the model may read. */
export class ToolError extends Error {
  static {
    brand(ToolError, 'ToolError');
  }
}

/** A tool's structured result. Made by `json`. */
export class JsonResult<Value = unknown> {
  static {
    brand(JsonResult, 'JsonResult');
  }

  /** Stops the compiler from accepting a plain object of the same shape. It does not exist at run time. */
  declare readonly '~json': true;
  readonly value: Value;
  readonly extras: JsonExtras;

  constructor(value: Value, extras: JsonExtras) {
    this.value = value;
    this.extras = extras;
  }
}

interface JsonExtras {
  /** Sent in place of the text block that repeats the value. */
  readonly content?: ContentBlock[];
  readonly _meta?: CallToolResult['_meta'];
}

/** Any members that a newer protocol schema adds to `CallToolResult`. */
interface JsonExtras extends Partial<Pick<CallToolResult, Exclude<(typeof toolResultExtras)[number], '_meta'>>> {}

/** Answers a tool call with `value` as `structuredContent`, and as JSON text unless you give `content`. */
export function json<Value>(value: Value, extras: JsonExtras = {}): JsonResult<Value> {
  checkSpelling('json', extras, ['content', ...toolResultExtras].join(' '));
  return new JsonResult(value, extras);
}
