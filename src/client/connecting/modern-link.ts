import { clientTables } from '../../../generated/client.js';
import { errorCodes, metaKeys } from '../../../generated/constants.js';
import { modernGaps } from '../../../generated/gaps.js';
import { modernRevisions } from '../../../generated/revisions.js';
import { serverTables } from '../../../generated/server.js';
import type { DiscoverResult, Implementation } from '../../../generated/types.js';
import { isRecord, type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import { toModel } from '../../protocol/revisions/translate.js';
import type { MessageRow, RequestRow } from '../../protocol/table.js';
import { encodeHeaderValue } from '../../protocol/wire/header-value.js';
import type { NotificationMessage, RequestMessage } from '../../protocol/wire/parse-message.js';
import { hasCode, mayPass } from '../errors.js';
import type { CallOptions } from '../options.js';
import { rowIn, rowOf, type Spoken } from '../rows.js';
import type { Operation } from '../running/operation.js';
import { capabilitiesOf, defaultClientInfo } from './capabilities.js';
import { Link, type Listener, mostRetries, withMeta } from './link.js';
import { levelWanted } from './notifications.js';
import type { Pending, Request } from './rpc.js';

/** The versions that an "unsupported version" error lists; `undefined` for any other error. */
export function versionsOffered(error: unknown): unknown[] | undefined {
  if (!hasCode(error, errorCodes.UnsupportedProtocolVersion)) return undefined;
  const supported = valueAt(error.data, ['supported']);
  return Array.isArray(supported) ? supported : [];
}

/** A link on which every request declares its own version and capabilities. */
export class ModernLink extends Link {
  readonly isModern = true;
  /** The revisions under which the server could not describe itself. */
  readonly #failed = new Set<string>();
  /** The best revision that this client may speak, until the server says which it has. */
  spoken = this.#bestOf(modernRevisions) as Spoken;

  /**
   * The first discovery. After an internal error it is tried under the revision before, since what a server says of
   * itself may break a later revision's bounds and fit an earlier one's.
   */
  async open(operation: Operation): Promise<readonly string[] | undefined> {
    try {
      return await this.discover(operation);
    } catch (error) {
      const { revision } = this.spoken;
      const isFault = hasCode(error, errorCodes.InternalError) && !mayPass(error);
      const earlier = isFault && this.#bestOf(modernRevisions.filter((each) => each < revision));
      if (!earlier) throw error;
      this.#failed.add(revision);
      this.spoken = earlier;
      return this.open(operation);
    }
  }

  /** Asks the server about itself. Gives the versions that it lists, or `undefined` if its answer is no discovery. */
  async discover(operation: Operation): Promise<readonly string[] | undefined> {
    const row = rowOf('requests', 'server/discover');
    const raw = await this.#send(row, {}, operation, { opens: true });
    if (!Array.isArray(toModel(this.spoken.gaps, 'results', row.method, raw).supportedVersions)) return undefined;
    const result = (await this.decode(row, raw)) as unknown as DiscoverResult;
    // Some servers put `serverInfo` in the result itself, as in `initialize`, and not in `_meta`.
    const named =
      isRecord(raw.serverInfo) && typeof raw.serverInfo.name === 'string' && typeof raw.serverInfo.version === 'string';
    this.serverInfo = result._meta?.[metaKeys.serverInfo] ?? (named ? (raw.serverInfo as Implementation) : undefined);
    this.serverCapabilities = result.capabilities;
    this.instructions = result.instructions;
    this.spoken = this.#bestOf(result.supportedVersions) ?? this.spoken;
    return result.supportedVersions;
  }

  async listen(listener: Listener, operation: Operation): Promise<void> {
    const onChange = (notification: NotificationMessage): void => {
      if (notification.method !== 'notifications/subscriptions/acknowledged') listener.changed(notification);
      else listener.granted(notification.params?.notifications as JsonRecord);
    };
    const row = rowOf('requests', 'subscriptions/listen');
    await this.#send(row, { notifications: listener.filter }, operation, { onChange });
  }

  onRequest({ method }: RequestMessage): void {
    const { config } = this.runtime;
    config.report(`The server sent the request ${quote(method)}, which ${this.protocolVersion} does not allow`);
  }

  prepare(row: RequestRow, operation: Operation): Promise<void> | undefined {
    const spoken = rowIn(this.spoken, 'requests', row);
    // A server may have gained the capability since it was asked.
    return this.offers(spoken) ? undefined : this.discover(operation).then(() => this.assertOffered(spoken));
  }

  override mend(error: unknown): boolean {
    const shared = this.#bestOf(versionsOffered(error) ?? []);
    this.spoken = shared ?? this.spoken;
    return shared !== undefined || super.mend(error);
  }

  protected route(notification: NotificationMessage, about: Pending | undefined): void {
    // A server ends a subscription with its result, with `notifications/cancelled`, or with both.
    const named = this.rpc.pending.get(notification.params?.requestId);
    if (notification.method === 'notifications/cancelled') {
      if (named?.onChange) named.resolve({});
    } else if (about?.onChange) about.onChange(notification);
    else this.runtime.config.callBack(about?.operation.options.onNotice, notification);
  }

  protected wrap(params: JsonRecord, meta: JsonRecord, options: CallOptions): JsonRecord {
    const client = this.runtime.config.options;
    meta[metaKeys.protocolVersion] = this.protocolVersion;
    meta[metaKeys.clientCapabilities] = capabilitiesOf(options, client);
    meta[metaKeys.clientInfo] = client.clientInfo ?? defaultClientInfo;
    meta[metaKeys.logLevel] = levelWanted(options, client);
    return withMeta(params, meta);
  }

  protected mirror(row: MessageRow, params: JsonRecord, given?: Request['headers']): Request['headers'] {
    if (!this.rpc.hasResponses) return undefined;
    const { method, nameHeader } = row as RequestRow;
    const named = nameHeader && params[nameHeader];
    const name = named !== undefined && { 'mcp-name': encodeHeaderValue(String(named)) };
    return { ...given, 'mcp-protocol-version': this.protocolVersion, 'mcp-method': method, ...name };
  }

  protected adopt(_: RequestRow, result: JsonRecord): JsonRecord {
    return result;
  }

  /** Sends one of the link's own requests. */
  async #send(row: RequestRow, params: JsonRecord, operation: Operation, role: Partial<Request>): Promise<JsonRecord> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.rpc.request({ ...this.encode(row, params, operation), ...role });
      } catch (error) {
        if (!this.mend(error) || retries >= mostRetries) throw error;
      }
    }
  }

  #bestOf(offered: readonly unknown[]): Spoken | undefined {
    const pinned = this.runtime.config.options.protocolVersion;
    const best = modernRevisions.find(
      (each) => each === (pinned ?? each) && offered.includes(each) && !this.#failed.has(each),
    );
    return best && { ...clientTables[best], sends: serverTables[best].notifications, gaps: modernGaps[best] };
  }
}
