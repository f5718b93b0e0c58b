/** What the commands share in reading a server's lists. */
import { errorCodes } from '../../generated/constants.js';
import { ClientError, RemoteError } from '../client.js';
import { quote } from '../protocol/json.js';
import { suggestion } from './suggest.js';
import { UsageError } from './usage-error.js';

export function findNamed<Item extends { name: string }>(items: readonly Item[], name: string, kind: string): Item {
  const found = items.find((item) => item.name === name);
  if (found) return found;
  const names = items.map((item) => item.name);
  throw new UsageError(`The server has no ${kind} ${quote(name)}. ${suggestion(name, names)}`);
}

/** Many servers that have resources have no method for templates, and a revision may have none. */
export function noneIfMissing(error: unknown): never[] {
  if (error instanceof RemoteError && error.code === errorCodes.MethodNotFound) return [];
  if (error instanceof ClientError && error.kind === 'unsupported') return [];
  throw error;
}
