import { isError, messageOf } from '../errors.js';

/** Why a request failed, if that is known. Node's `fetch` says only "fetch failed", and keeps the reason in `cause`. */
function fetchCause(error: unknown): string | undefined {
  // A forward proxy's refusal is one level deeper, and the error for a name with several addresses has only a code.
  const cause = isError(error) && (Object(error.cause).cause ?? error.cause);
  return cause ? messageOf(cause) || Object(cause).code : undefined;
}

/** The cause of a failed request, or else its message. */
export function causeOf(error: unknown): string {
  return fetchCause(error) ?? messageOf(error);
}

/** The message of a failed request, followed by its cause. */
export function withFetchCause(error: unknown): string {
  const cause = fetchCause(error);
  return cause ? `${messageOf(error)} (${cause})` : messageOf(error);
}
