import { askExtras, errorCodes } from '../../../generated/constants.js';
import { inputModel, inputTables } from '../../../generated/inputs.js';
import type { ModernRevision } from '../../../generated/revisions.js';
import type { InputRequest, InputResponses } from '../../../generated/types.js';
import { McpError, serverFault } from '../../protocol/errors.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import { type JsonRecord, own, pick, quote } from '../../protocol/json.js';
import { missingFeatures } from '../../protocol/revisions/needed-capabilities.js';
import { toModel, toRevision, translate } from '../../protocol/revisions/translate.js';
import type { RequestRow, Rows } from '../../protocol/table.js';
import type { Dialect } from './dialect.js';
import { type AskOutcome, assertValid } from './outcome.js';
import type { Round } from './round.js';

const rows: Rows<RequestRow> = inputModel.rows;

/** The model's row of an ask. */
export function questionRow(method: string): RequestRow {
  const row = own(rows, method);
  if (!row) throw new TypeError(`${quote(method)} is nothing that a server may ask`);
  return row;
}

export function asksOf(revision: ModernRevision): Rows<RequestRow> {
  return inputTables[revision].rows;
}

/** Throws unless the ask is well formed, and the client can answer all of it. */
export function checkAsk(ask: AskOutcome, round: Round): void {
  const { resultType, inputRequests, requestState } = ask;
  const questions = Object.values(inputRequests ?? {});
  if (questions.length === 0 && requestState === undefined) {
    throw new TypeError('inputRequired() needs inputRequests, requestState or both');
  }
  const result = { resultType, inputRequests: inputRequests ?? {}, requestState, ...pick(ask, askExtras) };
  assertValid(inputModel.inputRequiredResult, result, 'Invalid inputRequired()');
  requireAnswerable(questions, round);
}

/** Throws unless the client has declared all that the questions need. It is told if its revision is why it cannot. */
export function requireAnswerable(questions: readonly InputRequest[], { facts, dialect }: Round): void {
  const requiredCapabilities: Record<string, JsonRecord> = {};
  for (const { method, params } of questions) {
    const row = (dialect && own(inputTables, dialect.revision)?.rows[method]) ?? questionRow(method);
    const [capability = ''] = row.capability ?? [];
    const missing = missingFeatures(row, { ...params }, facts().clientCapabilities, dialect?.gaps);
    if (missing) requiredCapabilities[capability] = { ...requiredCapabilities[capability], ...missing };
  }
  if (Object.keys(requiredCapabilities).length === 0) return;
  const lacked = questions.find(({ method }) => dialect?.lacks(method));
  const why = dialect && lacked ? `${cannotCarry(dialect, lacked.method).message}. ` : '';
  const message = `This call needs client capabilities that were not declared: ${JSON.stringify(requiredCapabilities)}`;
  const data = {
    requiredCapabilities: translate(requiredCapabilities, lacked ? undefined : dialect?.gaps.clientCapabilities),
  };
  throw new McpError(errorCodes.MissingRequiredClientCapability, why + message, data);
}

export function cannotCarry({ revision }: Dialect, what: string): McpError {
  return serverFault(`Protocol revision ${revision} cannot carry ${what}`);
}

/** A question in a revision's own terms, with that revision's row. */
export interface Question {
  readonly row: RequestRow;
  readonly params: JsonRecord;
}

/**
 * Throws, saying what the revision cannot express, unless the question fits it.
 * @param spellingsOf The ways to write the translated params, best first.
 */
export async function fitQuestion(
  { method, params: written = {} }: InputRequest,
  dialect: Dialect,
  spellingsOf = (params: JsonRecord): JsonRecord[] => [params],
): Promise<Question> {
  const row = own(await dialect.asks(), method);
  if (!row) throw cannotCarry(dialect, method);
  // Without one of its own params it would be another question. A form's `mode` only states the default.
  const lacks = dialect.gaps.params[method]?.lacks ?? [];
  const dispensable = dialect.gaps.dispensable?.[method];
  const lost = Object.entries(written).find(
    ([name, value]) => lacks.includes(name) && !dispensable?.includes(name) && value !== undefined && value !== 'form',
  );
  if (lost) throw cannotCarry(dialect, `this ${method}: it has no ${quote(lost[0])}`);
  const translated = toRevision(dialect.gaps, 'params', method, written as JsonRecord);
  const params = spellingsOf(translated).find((spelling) => row.params(spelling));
  if (params) return { row, params };
  throw cannotCarry(dialect, `this ${method}: ${describeIssues(issuesOf(row.params))}`);
}

/** An answer in the model's terms. It has yet to be checked. */
export function inModel(answer: unknown, method: string, dialect: Dialect | undefined): unknown {
  return dialect ? toModel(dialect.gaps, 'answers', method, answer) : answer;
}

/** Keeps the answers that have the shape of their question's method, or of any method where that is unknown. */
export function wellFormedAnswers(answers: JsonRecord, methods: Rows<string>, dialect: Dialect): InputResponses {
  const kept = Object.entries(answers).flatMap(([key, given]) =>
    Object.values(rows)
      .filter(({ method }) => (own(methods, key) ?? method) === method)
      .flatMap(({ method, result }) => [inModel(given, method, dialect)].filter((answer) => result(answer)))
      .slice(0, 1)
      .map((answer) => [key, answer]),
  );
  return Object.fromEntries(kept);
}
