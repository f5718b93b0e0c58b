import { type Asks, inputModel, inputTables } from '../../../generated/inputs.js';
import type {
  ElicitRequestFormParams,
  ElicitResult,
  InputRequests,
  InputRequiredResult,
} from '../../../generated/types.js';
import { issuesOf } from '../../protocol/issues.js';
import { type JsonRecord, own, quote } from '../../protocol/json.js';
import { missingFeatures } from '../../protocol/revisions/needed-capabilities.js';
import { toRevision } from '../../protocol/revisions/translate.js';
import type { RequestRow } from '../../protocol/table.js';
import { httpUrl } from '../../protocol/wire/auth-urls.js';
import { accept } from '../accept.js';
import type { ClientConfig } from '../config.js';
import { callbackName, capabilitiesOf } from '../connecting/capabilities.js';
import { ClientError, invalid } from '../errors.js';
import { withSchemasMended } from '../mend-schema.js';
import type { SharedOptions } from '../options.js';
import { lacking, type Spoken } from '../rows.js';
import type { Operation } from '../running/operation.js';

interface Question {
  readonly method: string;
  readonly params?: object | undefined;
}

export function acceptAsk(result: JsonRecord, config: ClientConfig): InputRequiredResult {
  return accept(inputModel.inputRequiredResult, result, 'input_required result', config, withSchemasMended);
}

/** Answers one round's questions together, with the operation's clock stopped. */
export async function answerAll(
  questions: Readonly<Record<string, Question>>,
  operation: Operation,
  spoken: Spoken,
  config: ClientConfig,
): Promise<JsonRecord> {
  const entries = Object.entries(questions);
  const { questions: most } = config.limits;
  if (entries.length > most) throw invalid(`The server put over ${most} questions (limits.questions)`);
  // All the callbacks are found first, so that the user is asked nothing if one question cannot be answered.
  const prepared = entries.map(
    ([key, question]) => [key, answererFor(question, operation.options, spoken, config)] as const,
  );
  const resume = operation.pause();
  try {
    return Object.fromEntries(
      await Promise.all(prepared.map(async ([key, answer]) => [key, await answer(operation.signal)])),
    );
  } finally {
    resume();
  }
}

/**
 * Translates answers to a revision. If an answer's question is unknown, it is translated for every kind of ask that it
 * fits and the results are merged. Answers may have extra members, so the server finds those that it needs.
 */
export function answersUnder({ gaps }: Spoken, answers: JsonRecord, questions: InputRequests = {}): JsonRecord {
  const rows = Object.values<RequestRow>(inputModel.rows).filter(({ method }) => !gaps.lacksMethods?.includes(method));
  const translated = Object.entries(answers).map(([key, answer]) => {
    const question = own(questions, key);
    const asks = question ? [question] : rows.filter(({ result }) => result(answer));
    const spellings = asks.map(({ method }) => toRevision(gaps, 'answers', method, answer));
    return [key, spellings.length > 1 ? Object.assign({}, ...spellings.reverse()) : (spellings[0] ?? answer)];
  });
  return Object.fromEntries(translated);
}

/**
 * Checks a question and finds its callback. Throws `unsupported` if there is none, and `invalid` if it is malformed.
 * The question and the answer are in the model's terms. The answer is known to fit the revision once translated.
 */
export function answererFor(
  { method, params: heard = {} }: Question,
  call: SharedOptions,
  spoken: Spoken,
  config: ClientConfig,
): (signal: AbortSignal) => Promise<unknown> {
  const row = own<RequestRow>(inputModel.rows, method);
  if (!row) throw new ClientError('unsupported', `The server asked for ${quote(method)}, which no client offers`);
  // Older servers often ask for things that their revision lacks, so their questions are checked against the model.
  const spokenRow = own<RequestRow>((own(inputTables, spoken.revision) ?? inputModel).rows, method);
  if (!spokenRow) throw lacking(spoken, method);
  const params = accept(row.params, heard, method, config, withSchemasMended) as JsonRecord;
  const named = callbackName(method, params);
  const name = named ?? `onAsk[${quote(method)}]`;
  const callbackIn = (options: SharedOptions) => (named && options[named]) ?? options.onAsk?.[method as keyof Asks];
  const callback = callbackIn(call) ?? callbackIn(config.options);
  if (!callback) throw new ClientError('unsupported', `The server asked for ${method}, and the client has no ${name}`);
  const fillsDefaults = name === 'onElicit' && (callback === call.onElicit || callback === config.options.onElicit);
  const missing = missingFeatures(spokenRow, params, capabilitiesOf(call, config.options), spoken.gaps);
  if (missing) {
    const needed = JSON.stringify({ [String(spokenRow.capability?.[0])]: missing });
    throw new ClientError('unsupported', `The server's ${method} needs the capabilities ${needed}`);
  }

  // Programs open this URL in a browser or on the desktop, where `javascript:` and `file:` URLs are dangerous.
  if (name === 'onElicitUrl' && !httpUrl(String(params.url)))
    throw invalid(`Invalid ${method}`, [{ path: '/url', message: 'must be an http: or https: URL' }]);

  return async (signal) => {
    const given = await callback(params as never, { signal });
    const answer = fillsDefaults
      ? withDefaults(given as ElicitResult, params as unknown as ElicitRequestFormParams)
      : given;
    if (!row.result(answer)) throw invalid(`Invalid answer from ${name}`, issuesOf(row.result));
    if (spokenRow === row || spokenRow.result(toRevision(spoken.gaps, 'answers', method, answer))) return answer;
    throw invalid(`Invalid answer from ${name} under ${spoken.revision}`, issuesOf(spokenRow.result));
  };
}

function withDefaults(answer: ElicitResult, { requestedSchema }: ElicitRequestFormParams): unknown {
  const { content = {}, ...rest } = answer ?? {};
  if (answer?.action !== 'accept') return rest;
  const defaults = Object.entries(requestedSchema.properties).map(
    ([name, field]) => [name, 'default' in field ? field.default : undefined] as const,
  );
  const fields = [...defaults, ...Object.entries(content)].filter(([, value]) => value !== undefined);
  return { ...rest, content: Object.fromEntries(fields) };
}
