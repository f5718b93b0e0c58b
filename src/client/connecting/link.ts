import { errorCodes } from '../../../generated/constants.js';
import type {
  Implementation,
  LoggingMessageNotificationParams as Log,
  ProgressNotificationParams as Progress,
  ServerCapabilities,
} from '../../../generated/types.js';
import { whenReady } from '../../loading/lazy.js';
import { issuesOf } from '../../protocol/issues.js';
import { type JsonRecord, jsonCopy, own, valueAt } from '../../protocol/json.js';
import { columnsUnder } from '../../protocol/revisions/columns.js';
import { toModel, toRevision } from '../../protocol/revisions/translate.js';
import type { MessageRow, NotificationRow, RequestRow } from '../../protocol/table.js';
import { encodeNotification } from '../../protocol/wire/encode-message.js';
import type { NotificationMessage, RequestMessage } from '../../protocol/wire/parse-message.js';
import type { Tolerant } from '../accept.js';
import { ClientError, hasCode, invalid, RemoteError } from '../errors.js';
import { lazyPart } from '../lazy-part.js';
import type { CallOptions } from '../options.js';
import { model, rowIn, type Spoken } from '../rows.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import { assertParamsCarried } from './lost-params.js';
import { acceptNotification, deliverLog, deliverProgress } from './notifications.js';
import type { Inbox, Pending, Request, Rpc } from './rpc.js';

/** The most retries of one request. Version refusals count too, as a server may refuse a version that it lists. */
export const mostRetries = 2;

const repairing = /* @__PURE__ */ lazyPart(() => import('../repair-result.js'));

/** What a server has said of itself. */
export interface ServerDescription {
  readonly protocolVersion: string;
  /** The server's own claim about its identity, which nothing has verified. */
  readonly serverInfo: Implementation | undefined;
  readonly serverCapabilities: ServerCapabilities;
  readonly instructions: string | undefined;
}

/** One listen, as a link sees it. */
export interface Listener {
  readonly filter: JsonRecord;
  /** The notifications that the filter asks for. */
  readonly rows: readonly NotificationRow[];
  /** Ends the listen if its stream has to be reopened, so that its reader knows that changes may have been missed. */
  readonly endsAtGap?: boolean;
  /** The server has said which part of the filter it honours. */
  granted(filter: JsonRecord): void;
  changed(notification: NotificationMessage): void;
}

/**
 * A connection on which a revision has been agreed. It translates between that and the model, by their tables.
 * A subclass adds what no table says: how its era wraps a message, and how it listens.
 */
export abstract class Link implements ServerDescription, Inbox {
  abstract readonly isModern: boolean;
  abstract spoken: Spoken;
  readonly rpc: Rpc;
  serverInfo: Implementation | undefined;
  serverCapabilities: ServerCapabilities = {};
  instructions: string | undefined;
  /** The server has forgotten this session. */
  hasExpired = false;
  /** Whether a request of the program's has had its result here. */
  hasServed = false;
  protected readonly runtime: ClientRuntime;

  constructor(rpc: Rpc, runtime: ClientRuntime) {
    this.rpc = rpc;
    this.runtime = runtime;
  }

  get protocolVersion(): string {
    return this.spoken.revision;
  }

  idOf(progressToken: unknown): unknown {
    return this.spoken.gaps.textTokens ? Number(progressToken) : progressToken;
  }

  offers({ capability }: MessageRow): boolean {
    return !capability || Boolean(valueAt(this.serverCapabilities, capability));
  }

  /** The link on this connection whose revision suits a message best. A session has only the one. */
  suiting(_row: MessageRow, _params: JsonRecord, _options: CallOptions): Link {
    return this;
  }

  /** The link on this connection under the latest revision before `failed`'s that can carry a message whole. */
  before(_failed: Link, _row: MessageRow, _params: JsonRecord): Link | undefined {
    return undefined;
  }

  /** A request as it travels under this revision. */
  encode(row: RequestRow, params: JsonRecord, operation: Operation, headers?: Request['headers']): Request {
    const { options } = operation;
    const spoken = rowIn(this.spoken, 'requests', row);
    assertParamsCarried(this.spoken, row.method, params);
    const id = this.rpc.nextId();
    // A method that can run a long handler always gets a progress token, since progress resets the idle timeout.
    const hasToken = columnsUnder(this.protocolVersion, row).inputRequired || options.onProgress;
    const progressToken = hasToken ? (this.spoken.gaps.textTokens ? `${id}` : id) : undefined;
    const given = (params._meta || options.meta) && { ...(params._meta as JsonRecord), ...options.meta, progressToken };
    const sent = this.#translate('requests', row, spoken, this.wrap(params, given || { progressToken }, options));
    const mirrored = this.mirror(spoken, params, headers);
    return { id, method: row.method, params: sent, operation, headers: mirrored, inbox: this };
  }

  /** A complete result of this revision, validated and in the model's shape. */
  decode(row: RequestRow, raw: JsonRecord): JsonRecord | Promise<JsonRecord> {
    return this.accept(row, this.#inModel('results', row.method, this.adopt(row, raw)), raw);
  }

  /**
   * Validates a result that is in the model's terms, and repairs it if need be.
   * @param raw The same result in the revision's terms.
   */
  accept(row: RequestRow, sent: JsonRecord, raw: JsonRecord): JsonRecord | Promise<JsonRecord> {
    const { config } = this.runtime;
    const { result: check } = rowIn(this.spoken, 'requests', row);
    const underRevision = (result: JsonRecord, reporter: Tolerant): JsonRecord => {
      if (check !== row.result && !check(raw) && !check(result))
        reporter.tolerate(`The result of ${row.method} is not of ${this.protocolVersion}`, issuesOf(check));
      return result;
    };
    if (row.result(sent)) return underRevision(sent, config);
    return whenReady(repairing(), ({ repairResult }) => underRevision(...repairResult(row, sent, config)));
  }

  notify(row: NotificationRow, params: JsonRecord, operation: Operation): Promise<void> {
    const spoken = rowIn(this.spoken, 'sends', row);
    const meta = { ...(params._meta as JsonRecord), ...operation.options.meta };
    const sent = this.#translate('clientNotifications', row, spoken, this.wrap(params, meta, operation.options));
    return this.rpc.send(encodeNotification(row.method, sent), operation, this.mirror(spoken, params));
  }

  onNotification({ method, params: sent = {} }: NotificationMessage, about: Pending | undefined): void {
    const { config, hearers } = this.runtime;
    const heard = { method, params: this.#inModel('params', method, sent) };
    const notification = acceptNotification(own(model.notifications, method), heard, config, about?.operation);
    if (!notification) return;
    for (const hear of [...hearers]) hear(notification);
    const params: unknown = notification.params;
    if (method === 'notifications/progress') deliverProgress(params as Progress, this.rpc, config);
    else if (method === 'notifications/message') deliverLog(params as Log, about, this.rpc, config);
    else this.route(notification, about);
  }

  /** A failure, with the model's code in place of one that is this revision's own. */
  errorInModel(error: unknown): unknown {
    const code = this.spoken.gaps.errorCodes?.ResourceNotFound;
    if (!code || !hasCode(error, code)) return error;
    return new RemoteError({ code: errorCodes.InvalidParams, message: error.message, data: error.data }, error.status);
  }

  /** Adapts to a refusal. Gives `true` if the request may be sent again. */
  mend(_error: unknown): boolean {
    return false;
  }

  /** Runs before each request. Fails if the server lacks the capability, or no shared revision has the method. */
  abstract prepare(row: RequestRow, operation: Operation): Promise<void> | undefined;
  /** Resolves when the server ends the subscription, and rejects when it is dropped. */
  abstract listen(listener: Listener, operation: Operation): Promise<void>;
  abstract onRequest(message: RequestMessage, about: Pending | undefined): void;

  /** Takes a valid notification that is neither progress nor a log message. */
  protected abstract route(notification: NotificationMessage, about: Pending | undefined): void;
  /** The params as they travel, given the part of `_meta` that every revision has. */
  protected abstract wrap(params: JsonRecord, meta: JsonRecord, options: CallOptions): JsonRecord;
  /** The HTTP headers that mirror a message, beside those that are `given`. */
  protected abstract mirror(row: MessageRow, params: JsonRecord, given?: Request['headers']): Request['headers'];
  /** Fills in the members that older revisions' results lack, such as `resultType` and the cache hints. */
  protected abstract adopt(row: RequestRow, result: JsonRecord): JsonRecord;

  protected assertOffered(row: MessageRow): void {
    if (this.offers(row)) return;
    const message = `The server does not declare ${row.capability?.join('.')}, which ${row.method} needs`;
    throw new ClientError('unsupported', message);
  }

  #inModel(part: 'results' | 'params', method: string, heard: JsonRecord): JsonRecord {
    const { gaps } = this.spoken;
    const translated = toModel(gaps, part, method, heard);
    return this.runtime.translators.get(method)?.(gaps, translated) ?? translated;
  }

  #translate(
    part: 'requests' | 'clientNotifications',
    row: MessageRow,
    { params: check }: MessageRow,
    params: JsonRecord,
  ): JsonRecord {
    const sent = toRevision(this.spoken.gaps, part, row.method, params);
    // A member that is `undefined` may fail the check, but does not travel.
    if (check === row.params || check(sent) || check(jsonCopy(sent))) return sent;
    throw invalid(`Invalid params for ${row.method} under ${this.protocolVersion}`, issuesOf(check));
  }
}

/** A copy of `params` with another `_meta`. A spread followed by a new member would cost ten times as much. */
export function withMeta(params: JsonRecord, meta: JsonRecord): JsonRecord {
  const copy = { _meta: meta, ...params };
  copy._meta = meta;
  return copy;
}
