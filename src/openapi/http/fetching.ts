import { messageOf } from '../../protocol/errors.js';
import { fetchCause } from '../../protocol/support/fetch-cause.js';

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

export function causeOf(error: unknown): string {
  return fetchCause(error) ?? messageOf(error);
}
