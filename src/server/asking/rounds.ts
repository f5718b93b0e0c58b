import type { Facts } from '../../../generated/facts.js';
import type { InputResponses } from '../../../generated/types.js';
import { type McpError, serverFault } from '../../protocol/errors.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Journal } from '../api/input-required.js';
import type { Limits } from '../api/limits.js';
import { type AskOutcome, isAsk, type Outcome } from '../pipeline/outcome.js';

/** What a later round of a call knows of the earlier ones. */
export interface Retry extends Pick<Facts, 'inputResponses' | 'requestState'> {
  readonly journal: Journal | undefined;
  /** How many times the call has asked. */
  readonly asked: number;
}

/**
 * Sends a round's questions to the client. Gives the answers, or the reply for a client that will retry with them.
 * @param asked How many times the call has asked, including this time.
 */
export type PutQuestions = (
  ask: AskOutcome,
  asked: number,
) => Promise<{ readonly answers: InputResponses } | { readonly reply: Outcome }>;

export function stateTooLarge(stateBytes: number): McpError {
  return serverFault(`The call's state is over ${stateBytes} bytes (limits.stateBytes)`);
}

/**
 * Runs a call again with the answers to each ask, until it ends or `put` leaves the rest to a later request.
 * @param resumed What such a later request has brought.
 */
export async function runRounds(
  run: (retry: Retry | undefined) => Awaitable<Outcome>,
  put: PutQuestions,
  { rounds }: Limits,
  resumed?: Retry,
): Promise<Outcome> {
  for (let retry = resumed; ; ) {
    const outcome = await run(retry);
    if (!isAsk(outcome)) return outcome;
    const asked = (retry?.asked ?? 0) + 1;
    if (asked > rounds) throw serverFault(`The call asked for input more than ${rounds} times (limits.rounds)`);
    const next = await put(outcome, asked);
    if ('reply' in next) return next.reply;
    retry = { inputResponses: next.answers, requestState: outcome.requestState, journal: outcome.journal, asked };
  }
}
