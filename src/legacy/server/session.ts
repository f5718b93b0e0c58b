import { metaKeys } from '../../../generated/constants.js';
import type { ClientCapabilities, Implementation, LoggingLevel } from '../../../generated/types.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { ResponseMessage } from '../../protocol/wire/parse-message.js';
import type { Call } from '../../server/serving/call.js';
import type { LegacyDialect } from './dialect.js';

/** What a client said in its `initialize`. */
export interface Handshake {
  readonly capabilities: ClientCapabilities;
  readonly clientInfo?: Implementation | undefined;
}

/** Adds to `meta` what a modern client would have declared there, and gives it back. */
export function withDeclared(meta: JsonRecord, revision: string, { capabilities, clientInfo }: Handshake): JsonRecord {
  meta[metaKeys.protocolVersion] = revision;
  meta[metaKeys.clientCapabilities] = capabilities;
  meta[metaKeys.clientInfo] = clientInfo;
  return meta;
}

/** What a client has set since its `initialize`. */
export interface SessionSettings {
  readonly logLevel?: LoggingLevel;
  readonly uris?: readonly string[];
}

/** One older client, wherever its transport keeps it. */
export interface ServedSession {
  readonly dialect: LegacyDialect;
  readonly handshake: Handshake;
  readonly settings: SessionSettings;
  /** Absent where nothing is kept between requests. */
  readonly memory?: SessionMemory;
  /** Called with a valid `initialize`, before it is answered. Says whether the session will be remembered. */
  begin(handshake: Handshake): Awaitable<boolean>;
}

export interface Subscribing {
  readonly key: string;
  readonly uri: string;
}

export interface SessionMemory {
  change(update: (settings: SessionSettings) => SessionSettings): Promise<void>;
  /** Identifies this session's entries in `subscribing`, which several sessions may share. */
  readonly key: string;
  /** The subscribe requests that are still being authorized. An unsubscribe cancels one by removing its entry. */
  readonly subscribing: Set<Subscribing>;
  /** Where the client's responses are awaited, by the ids that we chose. */
  readonly awaited: Map<unknown, (response: ResponseMessage) => void>;
  /** An id for a request to the client. */
  newId(): Awaitable<string>;
  /** Sends a message that belongs to `call`. */
  send(call: Call, text: string): void;
}
