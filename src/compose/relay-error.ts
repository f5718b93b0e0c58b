import { askCapabilities, errorCodes } from '../../generated/constants.js';
import { serverModel } from '../../generated/server.js';
import { ClientError, RemoteError, withIssues } from '../client/errors.js';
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
const oldUrlElicitationRequired = -32042;

/** These speak of the hop to the upstream. Passed on, they would make the caller change its own request and retry. */
const hopErrors: readonly number[] = [
  errorCodes.ParseError,
  errorCodes.InvalidRequest,
  errorCodes.MethodNotFound,
  errorCodes.HeaderMismatch,
  errorCodes.UnsupportedProtocolVersion,
];

/**
 * Throws an upstream's own answer as ours. Anything else is left as it is, to be masked and reported like any failure.
 * @param row The request that failed, unless it was a list.
 */
export function relayError(error: unknown, round: Round, row?: RequestRow): never {
  round.link.signal.throwIfAborted();
  // The caller can do without a param that the upstream's revision lacks, so it is told which.
  if (error instanceof ClientError && error.kind === 'unsupported' && error.issues.length > 0)
    throw invalidParams(withIssues('The upstream server cannot take these params', error.issues));
  if (!(error instanceof RemoteError)) throw error;
  const isAboutParams = row !== undefined && meansInvalidParams(error, row);
  if (!isAboutParams && isAboutHop(error, round)) throw error;
  const isNotFound = isAboutParams && own<RequestRow>(serverModel.requests, row.method)?.nameHeader === 'uri';
  throw new (isNotFound ? ResourceNotFound : McpError)(
    isAboutParams ? errorCodes.InvalidParams : error.code,
    error.message,
    error.data,
  );
}

/** Other SDKs' handlers give -32600 for bad arguments, and -32601 for a resource that is not theirs. */
function meansInvalidParams({ code, data, status = 200 }: RemoteError, { method }: RequestRow): boolean {
  if (code === errorCodes.InvalidParams) return true;
  if (status >= 400 || valueAt(data, ['requiredScopes'])) return false;
  return code === errorCodes.InvalidRequest || (code === errorCodes.MethodNotFound && method === 'resources/read');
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
