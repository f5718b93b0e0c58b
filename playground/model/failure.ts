import { isClientClosed, statusOf } from '../../src/client/errors.js';
import { ClientError, RemoteError } from '../../src/client.js';
import { messageOf } from '../../src/protocol/errors.js';
import { shuttingDown } from '../../src/server/serving/shutting-down.js';
import { parseJson } from './exact-json.js';
import { withoutColours } from './format.js';

/** An error, as the page shows it. */
export interface Failure {
  readonly message: string;
  /** What the server printed as it died, or the body of its refusal. */
  readonly output?: string;
  readonly isUnauthorized: boolean;
}

export function failureOf(error: unknown): Failure {
  const isUnauthorized = statusOf(error) === 401;
  if (error instanceof RemoteError) return { message: `${error.message} (code ${error.code})`, isUnauthorized };
  if (isClientClosed(error)) return { message: 'A new connection ended it.', isUnauthorized };
  // The client appends the server's output to its error message as a JSON string. This splits the two apart.
  const [, message, quoted = ''] = /^(The server .*?): (".*")$/s.exec(messageOf(error)) ?? [];
  const output = parseJson(quoted);
  if (message === undefined || typeof output !== 'string') return { message: messageOf(error), isUnauthorized };
  return { message, output: withoutColours(output), isUnauthorized };
}

export function isShutdown(error: unknown): boolean {
  return error instanceof RemoteError && error.message === shuttingDown;
}

/** Whether the error means that the server is gone or refuses this client, rather than that one request failed. */
export function isLoss(error: unknown): boolean {
  if (!(error instanceof ClientError)) return isShutdown(error);
  return error.kind === 'closed' || error.kind === 'timeout' || [401, 404, 502, 503, 504].includes(error.status ?? 0);
}
