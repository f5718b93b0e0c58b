import { askCapabilities, errorCodes } from '../../generated/constants.js';
import { serverModel } from '../../generated/server.js';
import { ClientError, hasCode, RemoteError, withIssues } from '../client/errors.js';
import { invalidParams, McpError } from '../protocol/errors.js';
import { isRecord, type JsonRecord, own, valueAt } from '../protocol/json.js';
import type { RequestRow } from '../protocol/table.js';
import { ResourceNotFound } from '../server/define/read-resources.js';
import type { Round } from '../server/pipeline/round.js';
import { isLegacyRevision } from '../server/serving/era.js';
import { shuttingDown } from '../server/serving/shutting-down.js';

/** The capabilities of a caller that an upstream is told of. */
export const askCapabilityNames: readonly unknown[] = Object.values(askCapabilities).map(({ capability }) =>
  capability.at(0),
);

/** Only the handshake revisions have this code. */
export const oldUrlElicitationRequired = -32042;

/** These speak of the hop to the upstream. Passed on, they would make the caller change its own request and retry. */
const hopErrors: readonly number[] = [
  errorCodes.ParseError,
  errorCodes.InvalidRequest,
  errorCodes.MethodNotFound,
  errorCodes.HeaderMismatch,
  errorCodes.UnsupportedProtocolVersion,
];

/** Throws an upstream's own answer as ours. Anything else is left as it is, to be masked and reported like any failure. */
export function relayError(error: unknown, round: Round, method = ''): never {
  round.link.signal.throwIfAborted();
  // The caller can do without a param that the upstream's revision lacks, so it is told which.
  if (error instanceof ClientError && error.kind === 'unsupported' && error.issues.length > 0)
    throw invalidParams(withIssues('The upstream server cannot take these params', error.issues));
  // Other SDKs give this code for a prompt's missing argument. Elsewhere it may speak of the proxy's credentials.
  if (method === 'prompts/get' && hasCode(error, errorCodes.InvalidRequest) && isHandlers(error))
    throw invalidParams(error.message, error.data);
  if (!(error instanceof RemoteError) || isAboutHop(error, round)) throw error;
  const { code, message, data } = error;
  const isRead = own<RequestRow>(serverModel.requests, method)?.nameHeader === 'uri';
  const isNotFound = isRead && code === errorCodes.InvalidParams;
  throw new (isNotFound ? ResourceNotFound : McpError)(code, message, data);
}

/** Whether an error can be a handler's own, rather than a refusal by HTTP or for want of scopes. */
export function isHandlers({ status = 200, data }: RemoteError): boolean {
  return status < 400 && !valueAt(data, ['requiredScopes']);
}

function isAboutHop({ code, message, data }: RemoteError, { facts }: Round): boolean {
  if (code === oldUrlElicitationRequired)
    return !(isLegacyRevision(facts().protocolVersion) && facts().clientCapabilities.elicitation?.url);
  const required = code === errorCodes.MissingRequiredClientCapability && valueAt(data, ['requiredCapabilities']);
  if (!isRecord(required)) return hopErrors.includes(code) || message === shuttingDown;
  // Unless the caller could mend it by declaring more, it is the proxy's client that lacks something.
  const declared = facts().clientCapabilities as JsonRecord;
  return !Object.entries(required).some(
    ([name, features]) => askCapabilityNames.includes(name) && !covers(own(declared, name), features),
  );
}

function covers(declared: unknown, features: unknown): boolean {
  return isRecord(declared) && Object.keys(Object(features)).every((name) => own(declared, name));
}
