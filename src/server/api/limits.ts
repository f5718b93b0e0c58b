import { withLimits } from '../../protocol/support/with-limits.js';
import { defaultMessageLimits } from '../../protocol/wire/parse-message.js';

/**
 * Bounds on what callers can make a server hold or wait for. Past one, the answer is an error that names it.
 * Where one caller has filled a limit that all share, those who hold little are served from a reserve as large again.
 */
export interface Limits {
  /** One message in either direction: a body, a line or an event. Default 32 MiB. */
  readonly messageBytes: number;
  /** How deep a received message may nest. Default 256. */
  readonly jsonDepth: number;
  /** The values, at any depth, in a received message. Default 2,000,000. */
  readonly jsonValues: number;
  /** Requests being served at once, over all transports. Default 10,000. */
  readonly requestsInFlight: number;
  /** HTTP bodies that are still arriving. Past it, the oldest of a caller with many is refused. Default 10,000. */
  readonly uploads: number;
  /** The total bytes of those bodies. Past it, one is refused as for `uploads`. Default 128 MiB. */
  readonly uploadBytes: number;
  /** Open listens and GET streams, over all transports. Default 10,000. */
  readonly listenStreams: number;
  /** The resources that one listen or one older client's session watches. Default 1,000. */
  readonly listenUris: number;
  /** How often one call may ask for input. Default 16. */
  readonly rounds: number;
  /** How long an ask waits for its answer. Default 10 minutes. */
  readonly stateLifeMs: number;
  /** What a call keeps between rounds. Default 256 KiB. */
  readonly stateBytes: number;
  /** The capabilities and `clientInfo` that an older client's HTTP session keeps. Default 8 KiB. */
  readonly handshakeBytes: number;
  /** How long an older client's session id is good for. Default 24 hours. */
  readonly sessionLifeMs: number;
  /** How long an older client can resume a stream that has ended, or a GET stream that it left. Default 60 s. */
  readonly resumeMs: number;
  /** The messages in one 2025-03-26 batch. Default 1,000. */
  readonly batchLength: number;
  /** Output that a stream's reader has not taken, beyond the message being written. Default 8 MiB. */
  readonly unreadBytes: number;
  /** Output that the readers of all HTTP responses together have not taken. Default 128 MiB. */
  readonly totalUnreadBytes: number;
  /** What this process's callers keep in a `store` other than a memory store, which has its own limit. Default 1 GiB. */
  readonly storeBytes: number;
  /** Callers' messages that a `bus` has yet to take. Default 16 MiB. */
  readonly busBytes: number;
  /** The characters of a URI that is matched against templates, or of all that one stream watches. Default 1,048,576. */
  readonly uriLength: number;
  /** The pause between keep-alive comments on an event stream. Default 15 s. */
  readonly keepAliveMs: number;
  /** How long running requests may go on once a transport closes. Default 2 s. */
  readonly graceMs: number;
}

const mebi = 1024 * 1024;

const defaults: Limits = {
  ...defaultMessageLimits,
  requestsInFlight: 10_000,
  uploads: 10_000,
  uploadBytes: 128 * mebi,
  listenStreams: 10_000,
  listenUris: 1_000,
  rounds: 16,
  stateLifeMs: 600_000,
  stateBytes: 256 * 1024,
  handshakeBytes: 8 * 1024,
  sessionLifeMs: 86_400_000,
  resumeMs: 60_000,
  batchLength: 1_000,
  unreadBytes: 8 * mebi,
  totalUnreadBytes: 128 * mebi,
  storeBytes: 1024 * mebi,
  busBytes: 16 * mebi,
  uriLength: mebi,
  keepAliveMs: 15_000,
  graceMs: 2_000,
};

export function resolveLimits(given: Partial<Limits> | undefined): Limits {
  return withLimits(defaults, given, ['graceMs']);
}
