import type { AskOutcome } from '../pipeline/outcome.js';
import { type Round, withFacts } from '../pipeline/round.js';

/*
 * A read is offered to each mount in turn, but a retry's answers must go to the mount that asked for them. So that
 * mount's index is put in front of its request state, which is sealed before it reaches the client.
 */

export function askedFrom(place: number, ask: AskOutcome): AskOutcome {
  return { ...ask, requestState: ask.requestState === undefined ? `${place}` : `${place}:${ask.requestState}` };
}

/** For a retry: the place of the mount that asked, and the round with that mount's own state. */
export function replyIn(round: Round): { readonly place: number; readonly round: Round } | undefined {
  const [, place, requestState] = /^(\d+)(?::(.*))?$/s.exec(round.facts().requestState ?? '') ?? [];
  return place === undefined ? undefined : { place: Number(place), round: withFacts(round, { requestState }) };
}
