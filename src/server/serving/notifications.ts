import { type JsonRecord, own } from '../../protocol/json.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { type Dialect, requireParams } from '../pipeline/dialect.js';
import type { Route } from '../pipeline/pipeline.js';
import { Call } from './call.js';
import type { Channel, Sender } from './channel.js';
import type { Service } from './service.js';

/** A client's notification is served as a call whose answer goes nowhere, so it meets the same limits and stages. */

/** The call that serves a notification, or `undefined` if the server has no handler for it. */
export function notificationCall(
  service: Service,
  { method, params = {} }: NotificationMessage,
  sender: Sender,
  onEnd: () => void,
): Call | undefined {
  if (!service.registry.routes.get(method)?.isNotification) return undefined;
  const reply: Channel['reply'] = (_, error) => {
    if (error) service.runtime.log.warn(`A ${method} was not handled: ${error.message}`);
    onEnd();
  };
  const channel = { ...sender, streams: false, send: () => undefined, reply, abandon: onEnd };
  return new Call(service, { jsonrpc: '2.0', id: '', method, params }, channel);
}

/** Runs such a call, unless its sender's revision has no such notification. @param declared The source of its facts. */
export async function hear(call: Call, dialect: Dialect, declared: JsonRecord): Promise<string> {
  const { service, request } = call;
  const route = service.registry.routes.get(request.method) as Route;
  const row = route.isCustom ? route.row : own(dialect.table.notifications, request.method);
  if (row) {
    const { params: sent = {} } = request;
    requireParams(row, sent);
    const params = dialect.params(row, sent);
    requireParams(route.row, params);
    await service.pipeline.run(route, params, call.newRound({ dialect, declared }));
  }
  return '{}';
}
