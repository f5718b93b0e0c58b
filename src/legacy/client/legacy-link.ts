import type { InitializeResult } from '../../../generated/2025-11-25/types.js';
import type { LoggingLevel, ServerCapabilities } from '../../../generated/types.js';
import { Link, type Listener } from '../../client/connecting/link.js';
import { levelWanted, severityOf } from '../../client/connecting/notifications.js';
import type { Pending, Rpc } from '../../client/connecting/rpc.js';
import { RemoteError } from '../../client/errors.js';
import { model, rowIn, type Spoken } from '../../client/rows.js';
import type { Operation } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { type JsonRecord, own, quote } from '../../protocol/json.js';
import { columnsUnder } from '../../protocol/revisions/columns.js';
import { toRevision } from '../../protocol/revisions/translate.js';
import type { RequestRow } from '../../protocol/table.js';
import { encodeNotification } from '../../protocol/wire/encode-message.js';
import type { NotificationMessage, RequestMessage } from '../../protocol/wire/parse-message.js';
import { LegacyListens } from './legacy-listens.js';
import { ServerRequests } from './server-requests.js';
import type { SessionCarrier } from './session-carrier.js';

/** A session with an older server, presented as a modern one. */
export class LegacyLink extends Link {
  readonly isModern = false;
  readonly spoken: Spoken;
  readonly #requests: ServerRequests;
  readonly #listens: LegacyListens;
  /** A session has one log level: the lowest that any call has wanted. Each `onLog` is filtered by its own level. */
  #logging: { readonly level: LoggingLevel; readonly set: Promise<unknown> } | undefined;

  /** Takes over what the server sends on `rpc`. */
  constructor(
    rpc: Rpc,
    runtime: ClientRuntime,
    spoken: Spoken,
    { serverInfo, capabilities, instructions }: InitializeResult,
    carrier: SessionCarrier | undefined,
  ) {
    super(rpc, runtime);
    rpc.inbox = this;
    this.spoken = spoken;
    this.serverInfo = serverInfo;
    this.serverCapabilities = capabilities as ServerCapabilities;
    this.instructions = instructions;
    this.#requests = new ServerRequests(rpc, runtime, spoken);
    this.#listens = new LegacyListens(this, runtime, carrier);
  }

  async start(operation: Operation): Promise<void> {
    await this.rpc.send(encodeNotification('notifications/initialized', undefined), operation);
    await Promise.all([this.#listens.openStream(), this.#setLevel(operation)]);
  }

  listen(listener: Listener, operation: Operation): Promise<void> {
    return this.#listens.listen(listener, operation);
  }

  override onNotification(message: NotificationMessage, about: Pending | undefined): void {
    // Before 2026-07-28 a cancellation need not name a request.
    const isCancellation = message.method === 'notifications/cancelled';
    if (isCancellation) this.#requests.cancel(message.params?.requestId);
    if (!isCancellation || message.params?.requestId != null) super.onNotification(message, about);
  }

  onRequest(request: RequestMessage, about: Pending | undefined): void {
    this.#requests.answer(request, about);
  }

  prepare(row: RequestRow, operation: Operation): Promise<void> {
    this.assertOffered(rowIn(this.spoken, 'requests', row));
    return this.#setLevel(operation);
  }

  protected route(notification: NotificationMessage): void {
    // Older servers send changes without a subscription, so the caches are invalidated even if nobody listens.
    if (own(model.notifications, notification.method)?.filter) this.runtime.outdate(notification);
    this.#listens.deliver(notification);
  }

  protected wrap(params: JsonRecord, _meta: JsonRecord): JsonRecord {
    return Object.values(_meta).some((value) => value !== undefined) ? { ...params, _meta } : params;
  }

  protected mirror(): undefined {}

  protected adopt(row: RequestRow, result: JsonRecord): JsonRecord {
    const { cacheable } = columnsUnder(this.protocolVersion, row);
    return { ...result, resultType: 'complete', ...(cacheable && { ttlMs: 0, cacheScope: 'private' }) };
  }

  async #setLevel({ options }: Operation): Promise<void> {
    const level = this.serverCapabilities.logging && levelWanted(options, this.runtime.config.options);
    if (!level) return;
    if (!this.#logging || severityOf(level) < severityOf(this.#logging.level)) {
      // A level that the revision lacks is translated the same way as in a log message.
      const params = toRevision(this.spoken.gaps, 'params', 'notifications/message', { level });
      const set: Promise<unknown> = this.runtime
        .run({ headers: options.headers }, (operation) => this.rpc.call('logging/setLevel', params, operation))
        .catch((error) => {
          // The next call tries again, unless the server refused, or timed out and would delay every call.
          const isFinal = error instanceof RemoteError || error.kind === 'timeout';
          if (!isFinal && this.#logging?.set === set) this.#logging = undefined;
          this.runtime.config.report(`The log level was not set: ${quote(error.message)}`);
        });
      this.#logging = { level, set };
    }
    await this.#logging.set;
  }
}
