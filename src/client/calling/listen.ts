import { messageOf } from '../../protocol/errors.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import { onAbort } from '../../protocol/support/on-abort.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { NotificationRow, ParamsOf } from '../../protocol/table.js';
import type { Listener } from '../connecting/link.js';
import { acceptNotification } from '../connecting/notifications.js';
import type { Supervisor } from '../connecting/supervisor.js';
import { ClientError, isRateLimited, mayPass, SessionExpired } from '../errors.js';
import type { CallOptions, ClientOptions } from '../options.js';
import { filterField, model, rowOf } from '../rows.js';
import { Backoff, steadyMs } from '../running/backoff.js';
import type { Operation } from '../running/operation.js';
import { noTimeout, timeoutOf } from '../timeout.js';
import { assertParams } from './requester.js';
import { type Change, ChangeQueue, type Subscription } from './subscription.js';

/** Await it to know that the server is listening, or iterate it straight away. */
export type Listening = Promise<Subscription> & AsyncIterable<Change>;

/** A change, or a notification of one of these rows. */
type Heard<Row> =
  Change | (Row extends NotificationRow ? { jsonrpc: '2.0'; method: Row['method']; params: ParamsOf<Row> } : never);

/** A listen that also gives the notifications of these rows. */
export type ListeningTo<Row> = [Row] extends [never]
  ? Listening
  : Promise<AsyncIterableIterator<Heard<Row>> & Pick<Subscription, 'granted' | 'close'> & AsyncDisposable> &
      AsyncIterable<Heard<Row>>;

/** The options of `client.listen`. */
export interface ListenOptions<Row extends NotificationRow = NotificationRow>
  extends Pick<CallOptions, 'signal' | 'headers' | 'timeout' | 'meta'> {
  /** The rows of the custom notifications that the filter asks for. */
  notifications?: readonly Row[] | undefined;
  /**
   * With `false`, a listen that is dropped ends, so that its reader knows of the gap.
   * @internal
   */
  reopens?: boolean;
  /**
   * Set by a reader that is opening its listen again. See `Operation.isRepeatable`.
   * @internal
   */
  isRepeatable?: boolean;
}

export function listen(filter: JsonRecord, options: ListenOptions, supervisor: Supervisor): Listening {
  const { runtime } = supervisor;
  checkSpelling('listen', options, 'signal headers timeout meta notifications');
  const queue = new ChangeQueue(runtime.config.limits);
  const { signal } = options;
  const forgetSignal = signal && onAbort(signal, () => queue.close());
  if (signal?.aborted) queue.close();

  runtime.config.noteIgnoredTimeout(options);
  const { idleMs, totalMs } = timeoutOf(options.timeout, runtime.config.options.timeout);
  // Only an idle timeout is used, for each acknowledgement. A total one would add up over all the reopenings.
  const timeout = { ...noTimeout, idleMs: Math.min(idleMs, totalMs) };
  const wasClosed = runtime.isClosed;

  const acknowledged = new Promise<Subscription>((resolve, reject) => {
    runtime
      .run({ ...options, timeout, signal: queue.signal }, (operation) => {
        assertParams(rowOf('requests', 'subscriptions/listen'), { notifications: filter });
        const wanted = {
          filter,
          endsAtGap: options.reopens === false,
          rows: rowsFor(filter, options, runtime.config.options),
        };
        return keepOpen(wanted, queue, () => resolve(queue), operation, supervisor);
      })
      .catch((error) => {
        if (queue.signal.aborted || (runtime.isClosed && !wasClosed)) return;
        queue.end(error);
        reject(error);
      })
      .finally(() => {
        forgetSignal?.();
        queue.end();
        resolve(queue);
      });
  });
  // Whoever only iterates gets the failure from the iterator.
  acknowledged.catch(() => {});
  return Object.assign(acknowledged, { [Symbol.asyncIterator]: () => queue });
}

/** The rows that a filter asks for: the caller's own, those of the client's extensions, and the protocol's. */
function rowsFor(filter: JsonRecord, { notifications = [] }: ListenOptions, client: ClientOptions): NotificationRow[] {
  const added = client.extensions?.flatMap((extension) => extension.notifications ?? []) ?? [];
  const rows = [...notifications, ...added, ...Object.values(model.notifications)];
  return rows.filter((row) => filter[filterField(row)]);
}

/** Opens the listen again whenever it is dropped. The deadlines hold only while an acknowledgement is awaited. */
async function keepOpen(
  wanted: Omit<Listener, 'granted' | 'changed'>,
  queue: ChangeQueue,
  onAcknowledged: () => void,
  operation: Operation,
  supervisor: Supervisor,
): Promise<void> {
  const { runtime } = supervisor;
  const { config } = runtime;
  const backoff = new Backoff(config.limits.reconnects);
  let resumeClock: (() => void) | undefined;
  let wasGranted = false;
  let grantedAt = Number.POSITIVE_INFINITY;
  const listener: Listener = {
    ...wanted,
    granted(filter) {
      resumeClock ??= operation.pause();
      // Nothing is replayed, so anything may have changed in between.
      if (wasGranted) runtime.outdate();
      wasGranted = true;
      operation.isRepeatable = true;
      grantedAt = performance.now();
      queue.granted = filter;
      onAcknowledged();
    },
    changed(heard) {
      const row = wanted.rows.find(({ method }) => method === heard.method);
      if (!row) return config.report(`The server sent an unrequested ${quote(heard.method)}`);
      const change = acceptNotification(row, heard, config, operation);
      if (!change) return;
      backoff.reset();
      runtime.outdate(change);
      queue.push(change);
    },
  };
  for (;;) {
    try {
      const link = await supervisor.link(operation);
      await link.listen(listener, operation).catch((error) => {
        link.hasExpired ||= error instanceof SessionExpired;
        // Losing a connection that had served requests does not count as another failure in a row.
        if (link.hasServed && (link.hasExpired || !link.rpc.isOpen)) backoff.reset();
        throw error;
      });
      // A server ends a listen when its token expires, so a client with credentials opens it again.
      if (!supervisor.dialer.credentials || !supervisor.canRenew || !Object.values(queue.granted).some(isGranted))
        return;
      throw new ClientError('closed', 'The server ended the listen');
    } catch (error) {
      operation.throwIfStopped();
      if (performance.now() - grantedAt > steadyMs) backoff.reset();
      grantedAt = Number.POSITIVE_INFINITY;
      const isPassing = wasGranted ? mayPass(error) || isRateLimited(error) : error instanceof SessionExpired;
      const mayReopen = isPassing && supervisor.canRenew;
      const delay = mayReopen && !wanted.endsAtGap ? backoff.next() : undefined;
      if (delay === undefined) throw error;
      config.note(`Reopening a listen, which may miss changes. ${messageOf(error)}`);
      resumeClock?.();
      resumeClock = undefined;
      await operation.sleep(delay);
    }
  }
}

function isGranted(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}
