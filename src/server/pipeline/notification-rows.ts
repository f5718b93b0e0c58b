import { notificationModel } from '../../../generated/notifications.js';
import { own, quote } from '../../protocol/json.js';
import type { NotificationRow, Rows } from '../../protocol/table.js';
import { isRowOf } from './model-rows.js';
import { assertValid } from './outcome.js';

/** The model's rows of what a server sends. */
export const sentRows: Rows<NotificationRow> = notificationModel;

/** The row that a program gave, or the model's row of that name. Throws unless a server may send it. */
export function sentRow(given: NotificationRow | string): NotificationRow {
  const row = typeof given === 'string' ? own(sentRows, given) : given;
  if (row && isRowOf('notification', row, 'serverToClient')) return row;
  throw new TypeError(`${quote(String(row?.method ?? given))} is no notification that a server sends`);
}

/** The row of a notification that a program wants sent. Throws unless `params` fit it. */
export function checkedRow(given: NotificationRow | string, params: object): NotificationRow {
  const row = sentRow(given);
  assertValid(row.params, params, `Invalid params for ${row.method}`);
  return row;
}
