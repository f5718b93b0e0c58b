import { logLevels } from '../../../generated/constants.js';
import type {
  LoggingLevel,
  LoggingMessageNotificationParams,
  ProgressNotificationParams,
} from '../../../generated/types.js';
import { messageOf } from '../../protocol/errors.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { accept } from '../accept.js';
import type { ClientConfig } from '../config.js';
import type { SharedOptions } from '../options.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';
import type { Pending, Rpc } from './rpc.js';

export const severityOf = (level: LoggingLevel): number => logLevels.indexOf(level);

/** The least severe level that the call's or the client's `onLog` wants. */
export function levelWanted(call: SharedOptions, client: SharedOptions): LoggingLevel | undefined {
  return call.logLevel ?? client.logLevel ?? (call.onLog || client.onLog ? 'debug' : undefined);
}

/** A notification whose params fit its row. A bad one is reported; under `strict` it fails the call that it concerns. */
export function acceptNotification(
  row: NotificationRow | undefined,
  { method, params: sent = {} }: Omit<NotificationMessage, 'jsonrpc'>,
  config: ClientConfig,
  concerned?: Operation,
): NotificationMessage | undefined {
  try {
    return { jsonrpc: '2.0', method, params: row ? (accept(row.params, sent, method, config) as JsonRecord) : sent };
  } catch (error) {
    if (concerned && config.options.strict) concerned.stop(error as Error);
    else config.report(messageOf(error));
    return undefined;
  }
}

/** Calls `handler` with the params of each such notification. Gives the function that removes it. */
export function onNotification(
  row: NotificationRow,
  handler: (params: unknown) => unknown,
  { config, hearers }: ClientRuntime,
): () => void {
  const hear = (heard: NotificationMessage): void => {
    const accepted = heard.method === row.method && acceptNotification(row, heard, config);
    if (accepted) config.callBack(handler, accepted.params);
  };
  hearers.add(hear);
  return () => void hearers.delete(hear);
}

export function deliverProgress(progress: ProgressNotificationParams, rpc: Rpc, config: ClientConfig): void {
  const { progressToken: token } = progress;
  const id = rpc.inbox?.idOf?.(token);
  const operation = rpc.pending.get(id)?.operation;
  operation?.touch();
  config.callBack(operation?.options.onProgress, progress);
  if (!rpc.wasIssued(id))
    config.report(`The server reported progress for a token that was never issued: ${quote(String(token))}`);
}

export function deliverLog(
  log: LoggingMessageNotificationParams,
  about: Pending | undefined,
  rpc: Rpc,
  config: ClientConfig,
): void {
  const client = config.options;
  const calls = (about ? [about] : [...rpc.pending.values()]).map(({ operation }) => operation.options);
  const wants = (options: SharedOptions): boolean =>
    severityOf(log.level) >= severityOf(levelWanted(options, client) ?? 'debug');
  const callbacks = new Set([...calls, client].filter(wants).flatMap(({ onLog }) => [onLog, client.onLog]));
  for (const onLog of callbacks) config.callBack(onLog, log);
}
