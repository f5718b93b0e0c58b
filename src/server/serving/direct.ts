import { errorCodes, metaKeys } from '../../../generated/constants.js';
import { internalError, McpError, serverFault } from '../../protocol/errors.js';
import { identityNames } from '../../protocol/identity.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { encodeError } from '../../protocol/wire/encode-message.js';
import { parseMessage, type RequestMessage, type ResponseMessage } from '../../protocol/wire/parse-message.js';
import { text } from '../api/content.js';
import { InputRequired } from '../api/input-required.js';
import type { HandleOptions, UnansweredCall } from '../api/server.js';
import { ArgumentFailure, type AskOutcome, isAsk, type Outcome } from '../pipeline/outcome.js';
import { quietRound } from '../pipeline/quiet-round.js';
import { report, roundOf } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';
import { Log } from '../runtime/log.js';
import { holdToModel, routeFor } from './admission.js';
import { Call } from './call.js';
import { notificationCall } from './notifications.js';
import { type Service, serviceOf } from './service.js';

/** The ways into a server that need no transport. */

export const batchRefusal = { code: errorCodes.InvalidRequest, message: 'Batches are not supported' };

export async function handle(
  service: Service,
  input: unknown,
  options: HandleOptions = {},
): Promise<ResponseMessage | undefined> {
  checkSpelling('handle', options, 'emit identity signal');
  checkSpelling('identity', options.identity, identityNames);
  const parsed = parseMessage(input, service.runtime.limits);
  let answer: string | undefined;
  if (parsed.kind === 'request') answer = await answerTo(service, parsed.message, options);
  else if (parsed.kind === 'notification')
    await notificationCall(service, parsed.message, { identity: options.identity }, () => {})?.run({
      answer: (call) => service.edge.hear(call),
    });
  else if (parsed.kind === 'invalid') answer = encodeError(parsed.id, parsed.error);
  else if (parsed.kind === 'batch') answer = encodeError(undefined, batchRefusal);
  return answer && JSON.parse(answer);
}

async function answerTo(
  service: Service,
  request: RequestMessage,
  { emit, signal, identity }: HandleOptions,
): Promise<string | undefined> {
  if (signal?.aborted) return undefined;
  let cancel = (): void => {};
  const answer = await new Promise<string | undefined>((resolve) => {
    const send = (text: string): undefined => void emit?.(JSON.parse(text));
    const call = new Call(service, request, {
      identity,
      streams: emit !== undefined,
      send,
      reply: resolve,
      abandon: () => resolve(undefined),
    });
    cancel = () => call.cancel();
    signal?.addEventListener('abort', cancel);
    call.run(service.edge);
  });
  signal?.removeEventListener('abort', cancel);
  return answer;
}

export async function callToolDirectly(
  service: Service,
  name: string,
  args: unknown = {},
  ctx?: object,
): Promise<Outcome> {
  const round = nested(ctx ? roundOf(ctx) : quietRound(service), service, name, args);
  const { protocolVersion, clientCapabilities } = round.facts();
  const _meta = { [metaKeys.protocolVersion]: protocolVersion, [metaKeys.clientCapabilities]: clientCapabilities };
  const params = { name, arguments: args, _meta };
  try {
    const { route } = routeFor(service.registry, 'tools/call');
    holdToModel(route, params);
    const outcome = await service.pipeline.run(route, params, round);
    if (isAsk(outcome)) return unansweredCall(outcome);
    return outcome instanceof ArgumentFailure ? { ...outcome } : outcome;
  } catch (error) {
    if (error instanceof McpError) throw error;
    report(error, round);
    throw Object.assign(serverFault(internalError.message), { cause: error });
  }
}

/**
 * The round of a `server.callTool`. It takes the called server's runtime, unless the calling handler is running inside
 * a mount, in which case it keeps the runtime of the server that received the request. Checks that were meant for the
 * outer call's tool are dropped.
 */
function nested(outer: Round, { server, runtime: own }: Service, name: string, args: unknown): Round {
  const runtime = outer.runtime === serviceOf(outer.server).runtime ? own : outer.runtime;
  const log = new Log(own.log.name, outer.log.logger ?? own.log.logger, own.log.onError ?? runtime.log.onError);
  const nesting = [...(outer.nesting ?? []), log.name, name, args];
  return {
    ...outer,
    runtime,
    server,
    log,
    mirror: undefined,
    beforeRouting: undefined,
    admits: undefined,
    nesting,
  } as Round;
}

/** A direct call has no client to answer an ask, so it gives a failed result that carries the input requests. */
function unansweredCall(ask: AskOutcome): UnansweredCall {
  const { resultType, inputRequests = {}, requestState } = ask;
  const content = [text(`The tool needs input: ${Object.keys(inputRequests).join(', ')}`)];
  return Object.assign(new InputRequired(ask), {
    resultType,
    inputRequests,
    requestState,
    content,
    isError: true as const,
  });
}
