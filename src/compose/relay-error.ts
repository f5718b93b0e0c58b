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

/** Errors about the proxy's own request. If they were relayed, the caller would think its request was at fault. */
const hopErrors: readonly number[] = [
  errorCodes.ParseError,
  errorCodes.InvalidRequest,
  errorCodes.MethodNotFound,
  errorCodes.HeaderMismatch,
  errorCodes.UnsupportedProtocolVersion,
];

/** Rethrows an upstream's JSON-RPC error for the caller to see. Any other error is rethrown as is, to be masked. */
export function relayError(error: unknown, round: Round, method = ''): never {
  round.link.signal.throwIfAborted();
  // The error names the params that the upstream's revision lacks, so that the caller can retry without them.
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

/** Whether an error may come from the upstream's handler, as opposed to an HTTP refusal or missing scopes. */
export function isHandlers({ status = 200, data }: RemoteError): boolean {
  return status < 400 && !valueAt(data, ['requiredScopes']);
}

function isAboutHop({ code, message, data }: RemoteError, { facts }: Round): boolean {
  if (code === oldUrlElicitationRequired)
    return !(isLegacyRevision(facts().protocolVersion) && facts().clientCapabilities.elicitation?.url);
  const required = code === errorCodes.MissingRequiredClientCapability && valueAt(data, ['requiredCapabilities']);
  if (!isRecord(required)) return hopErrors.includes(code) || message === shuttingDown;
  // The error is relayed only if the caller could fix it by declaring a capability. Otherwise the proxy lacks one.
  const declared = facts().clientCapabilities as JsonRecord;
  return !Object.entries(required).some(
    ([name, features]) => askCapabilityNames.includes(name) && !covers(own(declared, name), features),
  );
}

function covers(declared: unknown, features: unknown): boolean {
  return isRecord(declared) && Object.keys(Object(features)).every((name) => own(declared, name));
}
