import { messageOf, Refusal } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import type { ListRow } from '../define/catalog.js';
import { isAnswer } from '../pipeline/map-error.js';
import type { Round } from '../pipeline/round.js';
import type { Backend, Found, Mount } from './backend.js';

/** How a host asks one of its mounts, and what it does when that fails. */
export interface Reach extends Pick<Backend, 'list' | 'find'> {
  readonly mount: Mount;
  /** Whether it has been missing from this list, and has not returned. */
  isOut(row: ListRow): boolean;
}

/** Whether an error is about this caller, such as a want of scopes, and says nothing of a mount's health. */
export function isAboutCaller(error: unknown, { link }: Round): boolean {
  return link.isCancelled || (error instanceof Refusal && error.status < 500);
}

/** Logs which mount failed, as the error itself does not say, and throws it on. */
function blame({ label }: Mount, what: string, error: unknown, round: Round): never {
  if (!isAboutCaller(error, round)) round.log.warn(`${label} failed ${what}: ${quote(messageOf(error))}`);
  throw error;
}

/** A definition whose masked failures are logged with the name of its mount. */
export function blaming(mount: Mount, found: Found): Found {
  return {
    ...found,
    send: (row, params, round) =>
      found.send(row, params, round).catch((error) => {
        if (isAnswer(error)) throw error;
        return blame(mount, `to answer ${row.method}`, error, round);
      }),
  };
}

/** A mount that is not optional: if it fails, so does the host's request. */
export function requiredMount(mount: Mount): Reach {
  return {
    mount,
    isOut: () => false,
    list: (row, round) =>
      mount.backend.list(row, round).catch((error) => blame(mount, `to answer ${row.method}`, error, round)),
    async find(kind, key, round) {
      try {
        const found = await mount.backend.find(kind, key, round);
        return found && blaming(mount, found);
      } catch (error) {
        if (isAnswer(error)) throw error;
        return blame(mount, `to look for ${quote(key)}`, error, round);
      }
    },
  };
}
