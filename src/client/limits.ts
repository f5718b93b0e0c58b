import { defaultMessageLimits } from '../protocol/wire/parse-message.js';

/** Bounds on what a server can make a client hold or do. */
export interface ClientLimits {
  /** One message in either direction. Default 32 MiB. */
  readonly messageBytes: number;
  /** How deep a received message may nest. Default 256. */
  readonly jsonDepth: number;
  /** The values, at any depth, in a received message. Default 2,000,000. */
  readonly jsonValues: number;
  /** How often one call may be asked for input. Default 16. */
  readonly rounds: number;
  /** The questions that are open at once. Default 100. */
  readonly questions: number;
  /** The pages of one list. Default 10,000. */
  readonly pages: number;
  /** The JSON of one list before its last page, of one listen's unread changes, and of the cache. Default 64 MiB. */
  readonly heldBytes: number;
  /** The JSON of one tool's schema. Default 1 MiB. */
  readonly schemaBytes: number;
  /** The notifications that a listen holds for its reader. Default 1,000. */
  readonly unreadNotifications: number;
  /** The attempts in a row to reconnect, restart a child, or reopen a stream. 0 turns recovery off. Default 5. */
  readonly reconnects: number;
  /** How long a stdio server may ignore discovery before it is offered the older handshake. Default 3 s. */
  readonly probeMs: number;
}

export const defaultLimits: ClientLimits = {
  ...defaultMessageLimits,
  rounds: 16,
  questions: 100,
  pages: 10_000,
  heldBytes: 64 * 1024 * 1024,
  schemaBytes: 1024 * 1024,
  unreadNotifications: 1_000,
  reconnects: 5,
  probeMs: 3_000,
};
