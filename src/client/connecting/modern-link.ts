import { clientTables } from '../../../generated/client.js';
import { errorCodes, metaKeys } from '../../../generated/constants.js';
import { modernGaps } from '../../../generated/gaps.js';
import { type ModernRevision, modernRevisions } from '../../../generated/revisions.js';
import { serverTables } from '../../../generated/server.js';
import type { DiscoverResult, Implementation, ServerCapabilities } from '../../../generated/types.js';
import { messageOf } from '../../protocol/errors.js';
import { isRecord, type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import { toModel } from '../../protocol/revisions/translate.js';
import type { MessageRow, RequestRow } from '../../protocol/table.js';
import { encodeHeaderValue } from '../../protocol/wire/header-value.js';
import type { NotificationMessage, RequestMessage } from '../../protocol/wire/parse-message.js';
import { hasCode, isServersFault } from '../errors.js';
import type { CallOptions } from '../options.js';
import { rowIn, rowOf, type Spoken } from '../rows.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import { capabilitiesOf, defaultClientInfo, unionOf } from './capabilities.js';
import {
  firstMeeting,
  type Need,
  needOfMethod,
  needOfParams,
  needsOfMessage,
  needsOfOptions,
} from './choose-revision.js';
import { Link, type Listener, mostRetries, type ServerDescription, withMeta } from './link.js';
import { levelWanted } from './notifications.js';
import type { Pending, Request, Rpc } from './rpc.js';

/** How often a server is asked whether it has gained a revision that calls prefer, or regained one that it had. */
const upgradeCheckMs = 30_000;

/** The versions that an "unsupported version" error lists; `undefined` for any other error. */
export function versionsOffered(error: unknown): unknown[] | undefined {
  if (!hasCode(error, errorCodes.UnsupportedProtocolVersion)) return undefined;
  const supported = valueAt(error.data, ['supported']);
  return Array.isArray(supported) ? supported : [];
}

/**
 * A link on which every request declares its own version and capabilities. It speaks the newest revision that has what
 * the client's options use. A request that needs more goes by a sibling: a link under another revision, on the same
 * connection. So a program loses nothing by a revision that removes things, while the server has an earlier one too.
 */
export class ModernLink extends Link {
  readonly isModern = true;
  /** The best revision that this link may speak, until the server says which it has. */
  spoken: Spoken;
  readonly #pinned: string | undefined;
  /** The revisions under which the server could not describe itself. */
  readonly #failed = new Set<string>();
  /** Newest first. */
  #siblings: readonly ModernLink[] = [];
  #discoveredAt = 0;
  /** The newest revision that the server has listed. During a rollout, another replica may refuse it. */
  #newestListed = '';
  #twin: ModernLink | undefined;

  constructor(rpc: Rpc, runtime: ClientRuntime, pinned: string | undefined) {
    super(rpc, runtime);
    this.#pinned = pinned;
    this.spoken = this.#bestOf(modernRevisions) as Spoken;
  }

  /**
   * The first discovery. After an internal error it is tried under another revision, since what a server says of
   * itself may break one revision's bounds and fit another's.
   */
  async open(operation: Operation): Promise<readonly string[] | undefined> {
    try {
      return await this.discover(operation);
    } catch (error) {
      const { revision } = this.spoken;
      const other = isServersFault(error) && this.#bestOf(modernRevisions.filter((each) => each !== revision));
      if (!other) throw error;
      this.#failed.add(revision);
      this.spoken = other;
      return this.open(operation);
    }
  }

  /** Asks the server about itself. Gives the versions that it lists, or `undefined` if its answer is no discovery. */
  async discover(operation: Operation): Promise<readonly string[] | undefined> {
    const row = rowOf('requests', 'server/discover');
    this.#discoveredAt = performance.now();
    const raw = await this.#send(row, {}, operation, { opens: true });
    const { supportedVersions: listed } = toModel(this.spoken.gaps, 'results', row.method, raw);
    if (!Array.isArray(listed)) return undefined;
    // A server that lacks this revision may answer in its own, instead of refusing.
    if (!listed.includes(this.protocolVersion)) this.spoken = this.#bestOf(listed) ?? this.spoken;
    const result = (await this.decode(row, raw)) as unknown as DiscoverResult;
    const { capabilities, instructions, supportedVersions: offered } = result;
    this.#describe({ serverInfo: serverInfoIn(result, raw), serverCapabilities: capabilities, instructions });
    const [newest = ''] = this.#usable(offered);
    if (newest > this.#newestListed) this.#newestListed = newest;
    const { revision } = this.#bestOf(offered) ?? this.spoken;
    if (revision === this.protocolVersion || (await this.#moveTo(revision, operation))) return offered;
    // Left out, it does not become a sibling, and so is tried again later.
    return offered.filter((each) => each !== revision);
  }

  #describe({ serverInfo, serverCapabilities, instructions }: Omit<ServerDescription, 'protocolVersion'>): void {
    this.serverInfo = serverInfo;
    this.serverCapabilities = this.#withSiblings(serverCapabilities);
    this.instructions = instructions;
  }

  /** Takes up a better revision if discovery works under it, as an answer has only its own revision's capabilities. */
  async #moveTo(revision: string, operation: Operation): Promise<boolean> {
    const better = this.#pinnedTo(revision);
    const listed = await better.discover(operation).catch(() => operation.throwIfStopped());
    if (!listed?.includes(revision)) return false;
    this.spoken = better.spoken;
    this.#describe(better);
    return true;
  }

  /** Opens the sibling links. One with a method that this link lacks also runs discovery, to learn its capabilities. */
  async openSiblings(offered: readonly unknown[], operation: Operation): Promise<this> {
    const opening = this.#siblingsAmong(offered).map(async (sibling) => {
      const hasMore = this.spoken.gaps.lacksMethods?.some((method) => needOfMethod(method)(sibling.spoken));
      try {
        return !hasMore || (await sibling.discover(operation)) ? [sibling] : [];
      } catch (error) {
        operation.throwIfStopped();
        const { config } = this.runtime;
        config.report(`Revision ${sibling.protocolVersion} is not used, as its discovery failed: ${messageOf(error)}`);
        return [];
      }
    });
    this.#siblings = (await Promise.all(opening)).flat();
    this.serverCapabilities = this.#withSiblings(this.serverCapabilities);
    return this;
  }

  override suiting(row: MessageRow, params: JsonRecord, options: CallOptions): ModernLink {
    if (this.#siblings.length === 0) return this.#fixed();
    return this.#meeting(needsOfMessage(row, params, options, this.runtime.config.options)).#fixed();
  }

  override before(failed: Link, row: MessageRow, params: JsonRecord): ModernLink | undefined {
    const needs = [needOfMethod(row.method), needOfParams(row, params)];
    return [this.#fixed(), ...this.#siblings]
      .filter(({ spoken }) => spoken.revision < failed.protocolVersion && needs.every((need) => need(spoken)))
      .sort((one, other) => other.protocolVersion.localeCompare(one.protocolVersion))[0];
  }

  override idOf(progressToken: unknown): unknown {
    return this.#siblings.reduce((token, sibling) => sibling.idOf(token), super.idOf(progressToken));
  }

  async listen(listener: Listener, operation: Operation): Promise<void> {
    const row = rowOf('requests', 'subscriptions/listen');
    const onChange = (notification: NotificationMessage): void => {
      if (notification.method !== 'notifications/subscriptions/acknowledged') listener.changed(notification);
      else listener.granted(notification.params?.notifications as JsonRecord);
    };
    await this.#send(row, { notifications: listener.filter }, operation, { onChange }, [row, ...listener.rows]);
  }

  onRequest({ method }: RequestMessage): void {
    const { config } = this.runtime;
    config.report(`The server sent the request ${quote(method)}, which ${this.protocolVersion} does not allow`);
  }

  prepare(row: RequestRow, operation: Operation): Promise<void> | undefined {
    const { spoken } = this.#having([row]);
    const mayBeElsewhere = !this.#pinned && spoken.gaps.lacksMethods?.includes(row.method);
    const canSend = !mayBeElsewhere && this.offers(rowIn(spoken, 'requests', row));
    if (canSend && !this.#mayBeUpgraded(operation.options)) return undefined;
    // A server may have gained the revision or the capability since it was asked.
    return this.discover(operation)
      .then((offered) => offered && this.openSiblings(offered, operation))
      .catch((error) => {
        if (!canSend) throw error;
      })
      .then(() => this.assertOffered(rowIn(this.#having([row]).spoken, 'requests', row)));
  }

  override mend(error: unknown): boolean {
    const offered = versionsOffered(error) ?? [];
    const shared = this.#bestOf(offered);
    if (!shared) return false;
    this.spoken = shared;
    this.#siblings = this.#siblingsAmong(offered);
    return true;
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

  /** Sends one of the link's own requests. @param used The messages that its revision should have. */
  async #send(
    row: RequestRow,
    params: JsonRecord,
    operation: Operation,
    role: Partial<Request>,
    used: readonly MessageRow[] = [],
  ): Promise<JsonRecord> {
    for (let retries = 0; ; retries++) {
      const link = this.#having(used).#fixed();
      try {
        return await this.rpc.request({ ...link.encode(row, params, operation), ...role });
      } catch (error) {
        if (!this.mend(error) || retries >= mostRetries) throw link.errorInModel(error);
      }
    }
  }

  /** This link as it is now. A refusal may change its revision, and a reply must be read as its request was sent. */
  #fixed(): ModernLink {
    const { protocolVersion } = this;
    if (this.#pinned) return this;
    if (this.#twin?.protocolVersion !== protocolVersion) this.#twin = this.#pinnedTo(protocolVersion);
    return this.#twin;
  }

  #pinnedTo(revision: string): ModernLink {
    return new ModernLink(this.rpc, this.runtime, revision);
  }

  #mayBeUpgraded({ preferredRevision: wanted = this.#newestListed }: CallOptions): boolean {
    if (this.#pinned || this.protocolVersion >= wanted) return false;
    if (this.#siblings.some(({ protocolVersion }) => protocolVersion >= wanted)) return false;
    return performance.now() - this.#discoveredAt > upgradeCheckMs;
  }

  #having(rows: readonly MessageRow[]): ModernLink {
    return this.#siblings.length === 0 ? this : this.#meeting(rows.map(({ method }) => needOfMethod(method)));
  }

  #meeting(needs: readonly Need[]): ModernLink {
    return firstMeeting(needs, [this, ...this.#siblings]) ?? this;
  }

  #siblingsAmong(offered: readonly unknown[]): ModernLink[] {
    const others = this.#usable(offered).filter((revision) => revision !== this.protocolVersion);
    return others.map((revision) => this.#pinnedTo(revision));
  }

  #withSiblings(declared: ServerCapabilities): ServerCapabilities {
    return this.#siblings.reduce((all, sibling) => unionOf(all, sibling.serverCapabilities), declared);
  }

  #usable(offered: readonly unknown[]): ModernRevision[] {
    return modernRevisions.filter(
      (each) => each === (this.#pinned ?? each) && offered.includes(each) && !this.#failed.has(each),
    );
  }

  #bestOf(offered: readonly unknown[]): Spoken | undefined {
    const candidates = this.#usable(offered).map((revision) => ({ spoken: spokenUnder(revision) }));
    return firstMeeting(needsOfOptions({}, this.runtime.config.options), candidates)?.spoken;
  }
}

/** Some servers put `serverInfo` in the result itself, as in `initialize`, and not in `_meta`. */
function serverInfoIn({ _meta }: DiscoverResult, { serverInfo }: JsonRecord): Implementation | undefined {
  const isNamed = isRecord(serverInfo) && typeof serverInfo.name === 'string' && typeof serverInfo.version === 'string';
  return _meta?.[metaKeys.serverInfo] ?? (isNamed ? (serverInfo as unknown as Implementation) : undefined);
}

function spokenUnder(revision: ModernRevision): Spoken {
  return { ...clientTables[revision], sends: serverTables[revision].notifications, gaps: modernGaps[revision] };
}
