import type { Caller } from './options.js';

export type Warn = (message: string) => void;

/** A caller as a token or `verify` describes it, before its types are checked. */
export type Alleged = { readonly [Field in keyof Caller]?: unknown } & { readonly basis?: Basis };

/** How long a check made with a fetched key set may be cached. `until` is set to 0 when the set is replaced. */
export interface Basis {
  until: number;
}

/** Throws a `BadToken` if the token is at fault, and a 503 `Refusal` if that could not be decided. */
export type TokenCheck = (token: string, warn: Warn) => Promise<Alleged>;

/** Its message goes to the client, and holds no part of the token. */
export class BadToken extends Error {}

/** Follows when users' tokens have no subject to tell them apart. */
export const mergedUsers = 'so all users of one client count as one caller, and share its tasks and state';

/** For a fault of the set-up, which every request would repeat. */
export function warningOnce(message: string): (warn: Warn) => void {
  let hasWarned = false;
  return (warn) => {
    if (!hasWarned) warn(message);
    hasWarned = true;
  };
}
