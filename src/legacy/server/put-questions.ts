import type { InputResponses } from '../../../generated/types.js';
import { invalidParams, serverFault } from '../../protocol/errors.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import { isLargerThan, isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { withEmpties } from '../../protocol/revisions/empties.js';
import { pause, pauseAfter } from '../../protocol/support/timers.js';
import { wellFormed } from '../../protocol/wire/encode-message.js';
import { stateTooLarge } from '../../server/asking/rounds.js';
import { fitQuestion, inModel, type Question } from '../../server/asking/translate-question.js';
import type { AskOutcome } from '../../server/pipeline/outcome.js';
import type { Call } from '../../server/serving/call.js';
import { encodeCancellation } from '../../server/serving/cancellation.js';
import type { ServedSession, SessionMemory } from './session.js';

/** Puts an ask to an older client as real requests, and gives its answers. */
export async function putQuestions(
  { inputRequests = {}, requestState, journal }: AskOutcome,
  asked: number,
  call: Call,
  { dialect, memory }: ServedSession,
): Promise<InputResponses> {
  const { stateLifeMs, stateBytes } = call.service.runtime.limits;
  if (isLargerThan(JSON.stringify([requestState, journal]), stateBytes)) throw stateTooLarge(stateBytes);
  const questions = await Promise.all(
    Object.entries(inputRequests).map(async ([key, each]) => ({
      key,
      id: await (memory?.newId() ?? ''),
      ...(await fitQuestion(each, dialect, spellingsOf)),
    })),
  );
  for (const { params } of questions) call.withinLimit(JSON.stringify(params));
  // An ask with no question means "come back later".
  if (questions.length === 0) await pause(pauseAfter(asked));
  call.signal.throwIfAborted();
  if (questions.length > 0 && !call.streams)
    throw serverFault('This call must ask, so Accept must allow text/event-stream');

  const requests = questions.map((question) => send(question, call, memory as SessionMemory));
  let giveUp = (_reason: unknown): void => {};
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = reject;
  });
  const timer = setTimeout(
    giveUp,
    stateLifeMs,
    serverFault(`The client did not answer in ${stateLifeMs} ms (limits.stateLifeMs)`),
  );
  const onAbort = (): void => giveUp(call.signal.reason);
  call.signal.addEventListener('abort', onAbort);
  // Sending can itself end the call, if the reader is too far behind.
  if (call.isCancelled) onAbort();
  try {
    const answers = await Promise.race([Promise.all(requests.map(({ answer }) => answer)), givenUp]);
    const entries = questions.map(({ key, row }, index) => [key, inModel(answers[index], row.method, dialect)]);
    return Object.fromEntries(entries);
  } finally {
    clearTimeout(timer);
    call.signal.removeEventListener('abort', onAbort);
    for (const { withdraw } of requests) withdraw();
  }
}

/** Sends one request. `withdraw` cancels it, unless it has been answered. */
function send(
  { id, row, params }: Question & { readonly id: string },
  call: Call,
  memory: SessionMemory,
): { answer: Promise<unknown>; withdraw(): void } {
  const answer = new Promise((resolve, reject) => {
    memory.awaited.set(id, ({ result: sent, error }) => {
      const result = sent && withEmpties(row.result, sent);
      memory.awaited.delete(id);
      if (error) reject(serverFault(`The client refused ${row.method}: ${quote(error.message)}`));
      else if (row.result(result)) resolve(result);
      else reject(invalidParams(`Invalid answer to ${row.method}: ${describeIssues(issuesOf(row.result))}`));
    });
  });
  memory.send(call, wellFormed(JSON.stringify({ jsonrpc: '2.0', id, method: row.method, params })));
  const withdraw = (): void => {
    if (memory.awaited.delete(id)) memory.send(call, encodeCancellation(id));
  };
  return { answer, withdraw };
}

/**
 * The forms of an ask to try, best first. Older revisions need an `elicitationId` in URL mode, and some know titled
 * choices only as `enumNames`.
 */
function spellingsOf(translated: JsonRecord): JsonRecord[] {
  const params = translated.mode === 'url' ? { ...translated, elicitationId: crypto.randomUUID() } : translated;
  return [params, withNamedEnums(params)];
}

/** Spells a form's titled choices the way they were before `oneOf`. */
function withNamedEnums(params: JsonRecord): JsonRecord {
  const { requestedSchema } = params;
  if (!isRecord(requestedSchema)) return params;
  const fields = Object.entries(requestedSchema.properties as Record<string, { oneOf?: JsonRecord[] }>).map(
    ([name, { oneOf, ...field }]) => [
      name,
      oneOf
        ? { ...field, enum: oneOf.map((option) => option.const), enumNames: oneOf.map(({ title }) => title) }
        : field,
    ],
  );
  return { ...params, requestedSchema: { ...requestedSchema, properties: Object.fromEntries(fields) } };
}
