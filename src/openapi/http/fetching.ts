import { isError, messageOf } from '../../protocol/errors.js';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

/** Why a request failed. Node's `fetch` says only "fetch failed", and keeps the reason in `cause`. */
export function causeOf(error: unknown): string {
  return (isError(error) && error.cause !== undefined && messageOf(error.cause)) || messageOf(error);
}
