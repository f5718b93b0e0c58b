import { clientModel } from '../../generated/client.js';
import { serverModel } from '../../generated/server.js';
import { own, quote } from '../protocol/json.js';
import type { ClientTable, MessageGaps, MessageRow, NotificationRow, Rows } from '../protocol/table.js';
import { ClientError, Lacked } from './errors.js';

interface Tables extends Omit<ClientTable, 'revision'> {
  /** The notifications that a client sends. */
  readonly sends: Rows<NotificationRow>;
}

/** One revision's rows, and what sets its messages apart from the model's. */
export interface Spoken extends Tables {
  readonly revision: string;
  readonly gaps: MessageGaps;
}

/** The rows that callers see: the union of the modern revisions. */
export const model: Tables = {
  requests: clientModel.requests,
  notifications: clientModel.notifications,
  sends: serverModel.notifications,
};

type RowOf<Kind extends keyof Tables> = Tables[Kind][string];

/** The row that a caller gave, or the model's row of that name. */
export function rowOf<Kind extends keyof Tables>(kind: Kind, rowOrName: RowOf<Kind> | string): RowOf<Kind> {
  const row = typeof rowOrName === 'string' ? own<MessageRow>(model[kind], rowOrName) : rowOrName;
  if (!row) throw new ClientError('unsupported', `The protocol has no method ${quote(String(rowOrName))}`);
  return row as RowOf<Kind>;
}

/** A method's row in one revision. A custom method is in no revision, so its own row is used. */
export function rowIn<Kind extends keyof Tables>(spoken: Spoken, kind: Kind, row: RowOf<Kind>): RowOf<Kind> {
  const found = own<MessageRow>(spoken[kind], row.method);
  if (!found && Object.hasOwn(model[kind], row.method)) throw lacking(spoken, row.method);
  return (found ?? row) as RowOf<Kind>;
}

export function lacking({ revision }: Spoken, method: string): ClientError {
  return new Lacked(`Revision ${revision} has no ${quote(method)}`);
}

/** The field of a listen's filter that asks for a notification. One whose row names none is asked for by its method. */
export function filterField({ filter, method }: NotificationRow): string {
  return filter ?? method;
}
