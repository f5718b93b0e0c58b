import type { Revision } from '../../generated/revisions.js';

/** What `tenon dev` and its page agree on. Every request carries the token as `?token=`. */
export const relayPaths = {
  page: '/',
  /** GET: a `TargetSummary`. */
  target: '/target',
  /** GET: a stream of `WatchEvent`s. */
  events: '/events',
  /** GET starts the server, for as long as the stream of `ProcessEvent`s is read. POST `?id=` sends it a message. */
  process: '/process',
  /** Passes the request on to `?url=`, which must be the target's. */
  http: '/http',
} as const;

/** A target without its secrets: no headers, query, arguments or environment. */
export interface TargetSummary {
  readonly label: string;
  /** Absent for a spawned server. */
  readonly url?: string;
  /** The revision that the page selects at first, from `--protocol-version`. */
  readonly revision?: Revision | undefined;
}

export type WatchEvent =
  { readonly type: 'stderr'; readonly text: string } | { readonly type: 'changed'; readonly file: string };

export type ProcessEvent =
  | { readonly type: 'started'; readonly id: string }
  | { readonly type: 'message'; readonly text: string }
  | { readonly type: 'ended'; readonly cause: string };

/** Marks a response as the relay's own refusal or failure, whose body is the cause, rather than the target's answer. */
export const relayFaultHeader = 'tenon-relay-fault';
