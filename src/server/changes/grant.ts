import { invalidParams } from '../../protocol/errors.js';
import { type JsonRecord, quote, valueAt } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import type { Limits } from '../api/limits.js';
import type { Dialect } from '../pipeline/dialect.js';
import { sentRows } from '../pipeline/notification-rows.js';
import type { Round } from '../pipeline/round.js';
import { requireScopes } from '../pipeline/scopes.js';
import type { Deliver, Interest } from '../runtime/changes.js';
import { guardsOf } from './audience.js';
import type { Changing } from './changing.js';
import { governorOf } from './governor.js';

/** The part of a filter that a server can honour, and what to watch for it. */
export interface ListenGrant {
  readonly filter: JsonRecord;
  readonly interests: Interest[];
  /** Sees each notification first. Gives the params to send in place of these, or `false` to hold it back. */
  revise?(method: string, params: JsonRecord): JsonRecord | false;
  /** Starts work that lasts while the listen is open. Gives the function that stops it. */
  attend?(deliver: Deliver): () => void;
}

/** The notifications that a server announces and a revision can carry, each with the field that asks for it. */
export function offersOf({ registry }: Changing, dialect?: Dialect): (NotificationRow & { readonly filter: string })[] {
  const rows = Object.values(sentRows).filter(({ filter, method }) => filter && !registry.feeds.has(method));
  return [...rows, ...[...registry.feeds.values()].map(({ row }) => row)]
    .filter(({ method, capability }) => registry.discovery.declares(capability) && !dialect?.lacks(method))
    .map((row) => ({ ...row, filter: row.filter ?? row.method }));
}

export function grantOf(server: Changing, asked: object, dialect?: Dialect): ListenGrant {
  const grant: ListenGrant = { filter: {}, interests: [] };
  for (const { method, filter, filterBy } of server.announces ? offersOf(server, dialect) : []) {
    const wanted = valueAt(asked, [filter]);
    if (!wanted) continue;
    const subjects = filterBy ? subjectsIn(wanted, filter, server.runtime.limits) : [undefined];
    if (subjects.length > 0) grant.filter[filter] = filterBy ? subjects : true;
    for (const subject of subjects) grant.interests.push([method, subject]);
  }
  return grant;
}

function subjectsIn(wanted: unknown, filter: string, limits: Limits): string[] {
  if (!Array.isArray(wanted) || wanted.some((subject) => typeof subject !== 'string')) {
    throw invalidParams(`Invalid params: the filter's ${quote(filter)} must be a list of strings`);
  }
  const subjects = [...new Set<string>(wanted)];
  assertWatchable(subjects, limits);
  return subjects;
}

export function assertWatchable(uris: readonly string[], { listenUris, uriLength }: Limits): void {
  if (uris.length > listenUris)
    throw invalidParams(`One stream can watch ${listenUris} URIs at most (limits.listenUris)`);
  if (uris.reduce((length, uri) => length + uri.length, 0) > uriLength) {
    throw invalidParams(`The URIs of one stream are over ${uriLength} characters in all (limits.uriLength)`);
  }
}

/** The grant without the URIs that the caller may not watch. One that does not exist yet is checked when it changes. */
export async function permitted(server: Changing, grant: ListenGrant, round: Round): Promise<ListenGrant> {
  requireScopes(round, ...grant.interests.flatMap(([method, subject]) => guardsOf(server, method, subject)));
  const { resourceSubscriptions, ...filter } = grant.filter;
  const uris = new Set(resourceSubscriptions as string[] | undefined);
  for (const uri of uris) if (await isWithheld(server, uri, round)) uris.delete(uri);
  return {
    filter: uris.size > 0 ? { ...grant.filter, resourceSubscriptions: [...uris] } : filter,
    interests: grant.interests.filter(
      ([method, uri]) => method !== 'notifications/resources/updated' || uris.has(uri as string),
    ),
  };
}

export async function isWithheld(server: Changing, uri: string, round: Round): Promise<boolean> {
  return governorOf(server, uri)?.isConditional === true && (await server.mayWatch(uri, round)) === false;
}
