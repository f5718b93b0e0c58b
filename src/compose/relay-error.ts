import { askCapabilities, errorCodes } from '../../generated/constants.js';
import { serverModel } from '../../generated/server.js';
import { ClientError, hasCode, RemoteError, withIssues } from '../client/errors.js';
import { invalidParams, McpError, serverFault } from '../protocol/errors.js';
import { isRecord, type JsonRecord, own, quote, valueAt } from '../protocol/json.js';
import type { RequestRow } from '../protocol/table.js';
import { ResourceNotFound } from '../server/define/read-resources.js';
import { cannotCarry } from '../server/pipeline/dialect.js';
import { report } from '../server/pipeline/request-context.js';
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
  if (hasCode(error, errorCodes.MissingRequiredClientCapability)) throw capabilityError(error, round);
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

function isAboutHop({ code, message }: RemoteError, { facts }: Round): boolean {
  if (code === oldUrlElicitationRequired)
    return !(isLegacyRevision(facts().protocolVersion) && facts().clientCapabilities.elicitation?.url);
  return hopErrors.includes(code) || message === shuttingDown;
}

/** Says who lacks what the upstream requires: the caller's revision, the caller, or the connection to the upstream. */
function capabilityError(error: RemoteError, round: Round): McpError {
  const { code, message, data } = error;
  const { dialect, facts } = round;
  const wanted = valueAt(data, ['requiredCapabilities']);
  const required = isRecord(wanted) ? Object.entries(wanted) : [];
  for (const [name] of required) {
    const asks = Object.entries(askCapabilities).filter(([, { capability }]) => capability.at(0) === name);
    const [method] = asks[0] ?? [];
    if (dialect && method && asks.every(([each]) => dialect.lacks(each)))
      return new McpError(code, cannotCarry(dialect, method).message, data);
  }
  const declared = facts().clientCapabilities as JsonRecord;
  const mayDeclare = ([name, features]: [string, unknown]): boolean =>
    askCapabilityNames.includes(name) && !covers(own(declared, name), features);
  if (required.length === 0 || required.some(mayDeclare)) return new McpError(code, message, data);
  report(error, round);
  const names = quote(required.map(([name]) => name).join(', '));
  return serverFault(`The upstream server needs client capabilities that cannot be passed on to it: ${names}`);
}

function covers(declared: unknown, features: unknown): boolean {
  return isRecord(declared) && Object.keys(Object(features)).every((name) => own(declared, name));
}
