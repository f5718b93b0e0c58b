import type { CallToolResult } from '../../../generated/types.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import { deepFreeze, isRecord } from '../../protocol/json.js';
import { brand } from '../../protocol/support/brand.js';
import type { Check, RequestRow } from '../../protocol/table.js';
import type { Ask, InputRequired, Journal } from '../api/input-required.js';

/** Any result, as the pipeline passes it on. */
export interface Outcome {
  readonly resultType: string;
  readonly _meta?: object | undefined;
}

/** An ask on its way through the pipeline, before an edge seals it or puts its questions. */
export interface AskOutcome extends Outcome, Ask {
  readonly resultType: 'input_required';
  readonly journal?: Journal | undefined;
  readonly singleUse?: boolean | undefined;
}

export function isAsk(outcome: Outcome): outcome is AskOutcome {
  return outcome.resultType === 'input_required';
}

/** @param singleUse The option of the definition whose handler asks. */
export function askOutcomeOf(returned: InputRequired, singleUse?: boolean): AskOutcome {
  return { resultType: 'input_required', ...returned.ask, ...(singleUse && { singleUse }) };
}

/** Throws a `TypeError` that names `what` and each fault, unless `value` passes. For our side's own mistakes. */
export function assertValid<Value>(check: Check<Value>, value: unknown, what: string): asserts value is Value {
  if (!check(value)) throw new TypeError(`${what}: ${describeIssues(issuesOf(check))}`);
}

/** A result as its author wrote it, with what authors may leave out. */
export function completed(written: unknown, { cacheable }: Pick<RequestRow, 'cacheable'>, hints: object): Outcome {
  if (!isRecord(written)) throw new TypeError('A result must be an object');
  return { resultType: 'complete', ...(cacheable && hints), ...written };
}

/** The result of a tool call that failed, with a message for the model. */
export function failure(text: string): CallToolResult {
  return { resultType: 'complete', content: [{ type: 'text', text }], isError: true };
}

/** A failure that is due to a tool's arguments, which the oldest revisions send as a JSON-RPC error. */
export class ArgumentFailure implements Outcome {
  static {
    brand(ArgumentFailure, 'ArgumentFailure');
  }

  declare readonly resultType: string;
  readonly #message: string;

  constructor(message: string) {
    this.#message = message;
    Object.assign(this, failure(message));
  }

  get message(): string {
    return this.#message;
  }
}

/** A valid result that is the same for every request, and so is never checked again and is serialised only once. */
export class ConstantOutcome implements Outcome {
  declare readonly resultType: string;
  readonly #row: RequestRow;
  readonly #texts = new Map<object, string>();

  constructor(row: RequestRow, result: Outcome) {
    this.#row = row;
    deepFreeze(Object.assign(this, result));
  }

  /** Whether `outcome` is a constant result of that row's method. */
  static answers(row: RequestRow, outcome: Outcome): outcome is ConstantOutcome {
    return #row in outcome && outcome.#row === row;
  }

  /**
   * Gives the result as JSON text, serialised once for each `writer`.
   * @param writer The cache key: the dialect that the text is written for.
   */
  textBy(writer: object, serialise: () => string): string {
    const text = this.#texts.get(writer) ?? serialise();
    this.#texts.set(writer, text);
    return text;
  }
}
