import { askExtras, errorCodes } from '../../../generated/constants.js';
import { inputModel, inputTables } from '../../../generated/inputs.js';
import type { InputRequest } from '../../../generated/types.js';
import { McpError } from '../../protocol/errors.js';
import { type JsonRecord, own, pick, quote } from '../../protocol/json.js';
import { missingFeatures } from '../../protocol/revisions/needed-capabilities.js';
import { translate } from '../../protocol/revisions/translate.js';
import type { RequestRow, Rows } from '../../protocol/table.js';
import { cannotCarry } from './dialect.js';
import { type AskOutcome, assertValid } from './outcome.js';
import type { Round } from './round.js';

const rows: Rows<RequestRow> = inputModel.rows;

/** The model's row of an ask. */
export function questionRow(method: string): RequestRow {
  const row = own(rows, method);
  if (!row) throw new TypeError(`${quote(method)} is nothing that a server may ask`);
  return row;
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

/**
 * Throws unless the client has declared the capabilities that the questions need. The error also says if the client's
 * revision lacks one of the methods.
 */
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
