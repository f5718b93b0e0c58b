import { type ServerRequests, serverModel } from '../../../generated/server.js';
import type { MessageRow } from '../../protocol/table.js';

/** A row of the model, the union of the modern revisions, which definitions and handlers are held to. */
export function modelRow<Method extends keyof ServerRequests>(method: Method): ServerRequests[Method] {
  return serverModel.requests[method] as ServerRequests[Method];
}

/** Whether what a program gave as a row is one, of this kind and direction. */
export function isRowOf(
  kind: 'request' | 'notification',
  row: MessageRow,
  direction: MessageRow['direction'],
): boolean {
  return typeof row?.params === 'function' && row.direction === direction && 'result' in row === (kind === 'request');
}
