import { askCapabilities } from '../../../generated/constants.js';
import { modernRevisions } from '../../../generated/revisions.js';
import { type JsonRecord, own, valueAt } from '../../protocol/json.js';
import type { MessageRow, RequestRow } from '../../protocol/table.js';
import type { CallOptions, ClientOptions } from '../options.js';
import type { Spoken } from '../rows.js';
import { callbackName, capabilitiesOf } from './capabilities.js';
import { losesAnything, lostParams } from './lost-params.js';
import { levelWanted } from './notifications.js';

/** Whether a revision has one thing that a program uses. */
export type Need = (spoken: Spoken) => boolean;

/** The first candidate that meets the needs. Where none meets them all, an earlier need comes before a later one. */
export function firstMeeting<Candidate extends { readonly spoken: Spoken }>(
  needs: readonly Need[],
  candidates: readonly Candidate[],
): Candidate | undefined {
  let left = candidates;
  for (const need of needs) {
    const meeting = left.filter(({ spoken }) => need(spoken));
    if (meeting.length > 0) left = meeting;
  }
  return left[0];
}

export function needOfMethod(method: string): Need {
  return ({ gaps }) => !gaps.lacksMethods?.includes(method);
}

/** What callbacks and declared capabilities use: asks, log messages and progress. @param row The request's, if any. */
export function needsOfOptions(call: CallOptions, client: ClientOptions, row?: MessageRow): Need[] {
  const declared = capabilitiesOf(call, client);
  const asks = asksUsed(declared, call, client);
  const mayAsk: Need = ({ requests }) => Boolean(row && own<RequestRow>(requests, row.method)?.inputRequired);
  return [
    ...(asks.length > 0 ? [mayAsk] : []),
    ...asks.map(needOfMethod),
    ...(levelWanted(call, client) ? [needOfMethod('notifications/message')] : []),
    ...(call.onProgress ? [needOfMethod('notifications/progress')] : []),
    ({ gaps }) => !losesAnything(declared, gaps.clientCapabilities),
  ];
}

/** The asks that are declared, those with a callback first, since a renamed ask may keep its capability. */
function asksUsed(declared: object, call: CallOptions, client: ClientOptions): string[] {
  const asks = Object.entries(askCapabilities)
    .filter(([, { capability }]) => capability.length > 0 && valueAt(declared, capability))
    .map(([method]) => method);
  const answered = Object.keys(askCapabilities).filter((method) =>
    [call, client].some(({ onAsk }) => valueAt(onAsk, [method])),
  );
  return [...answered, ...asks.filter((method) => callbackName(method, {})), ...asks];
}

/** Needs a revision that carries every param. Retry params are ignored, so all rounds of a call use one revision. */
export function needOfParams(row: MessageRow, given: JsonRecord): Need {
  const { inputResponses: _answers, requestState: _state, ...params } = given;
  return ({ gaps }) =>
    !losesAnything(params, own('result' in row ? gaps.requests : gaps.clientNotifications, row.method));
}

/** What one message needs, the most important first. */
export function needsOfMessage(row: MessageRow, params: JsonRecord, call: CallOptions, client: ClientOptions): Need[] {
  const { preferredRevision } = call;
  const nearestFirst = modernRevisions.filter((each) => preferredRevision && each >= preferredRevision).reverse();
  const ofParams = needOfParams(row, params);
  const ofOptions = needsOfOptions(call, client, row);
  return [
    needOfMethod(row.method),
    (spoken) => lostParams(spoken, row.method, params).length === 0,
    ...nearestFirst.map(
      (wanted): Need =>
        ({ revision }) =>
          revision === wanted,
    ),
    // If the method can ask, that need comes first: a failed call is worse than losing a dispensable param.
    ...('inputRequired' in row ? [...ofOptions, ofParams] : [ofParams, ...ofOptions]),
  ];
}
