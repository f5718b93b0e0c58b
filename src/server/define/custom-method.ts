import { serverModel, serverTables } from '../../../generated/server.js';
import { isRecord, own } from '../../protocol/json.js';
import type { MessageRow, NotificationRow, RequestRow, ServerTable } from '../../protocol/table.js';
import type { Protected } from '../api/definitions.js';
import { InputRequired } from '../api/input-required.js';
import type { Handler } from '../asking/asking-handler.js';
import { isRowOf } from '../pipeline/model-rows.js';
import { askOutcomeOf, completed, type Outcome } from '../pipeline/outcome.js';
import type { Route } from '../pipeline/pipeline.js';
import { contextOf } from '../pipeline/request-context.js';
import { requireScopes, scopesOf } from '../pipeline/scopes.js';
import type { Summary } from './entries.js';
import { findResource, notFound } from './read-resources.js';
import type { Registry } from './registry.js';

/**
 * Serves a generated row, or a method of the protocol's own table that has no built-in behaviour. One of the latter that
 * names a tool, prompt or resource of this server is guarded by that definition too.
 */
export function methodRoute(
  registry: Registry,
  given: RequestRow | string,
  definition: Protected,
  handler: Handler,
): Route {
  const { row, isCustom } = rowOf<RequestRow>(given, 'request');
  const protection = { scopes: scopesOf(definition) };
  const hints = protection.scopes ? { ...registry.cache, cacheScope: 'private' } : registry.cache;
  const kind = !isCustom && row.nameHeader && row.capability?.[0];
  return {
    row,
    isCustom,
    origin: 'added',
    async handle(params, round) {
      const key = params[row.nameHeader as string] as string;
      const found = kind === 'resources' ? findResource(registry, key, round.runtime.limits) : undefined;
      const named: Summary = (kind === 'tools' || kind === 'prompts' ? registry[kind].get(key) : found?.resource) ?? {};
      requireScopes(round, protection, named);
      if (found && named.authorize && !(await named.authorize(found.variables, round))) throw notFound(key);
      const returned = await handler(params, contextOf(round));
      if (returned instanceof InputRequired) return askOutcomeOf(returned);
      const isPersonal = row.cacheable && (named.scopes || named.authorize);
      const outcome = completed(returned, row, hints);
      return isPersonal ? ({ ...outcome, cacheScope: 'private' } as Outcome) : outcome;
    },
  };
}

/** The route of a notification from clients, given as a generated row or by its name in the protocol. */
export function notificationRoute(given: NotificationRow | string, handler: Handler): Route {
  const { row, isCustom } = rowOf<NotificationRow>(given, 'notification');
  return {
    row: { ...row, result: isRecord },
    isCustom,
    isNotification: true,
    origin: 'added',
    async handle(params, round) {
      await handler(params, contextOf(round));
      return { resultType: 'complete' };
    },
  };
}

/** Resolves a name, or any modern revision's row, to the model's row. Any other row is custom, whatever its method. */
function rowOf<Row extends MessageRow>(
  given: Row | string,
  kind: 'request' | 'notification',
): { row: Row; isCustom: boolean } {
  const method = typeof given === 'string' ? given : given?.method;
  const rowIn = (table: ServerTable): unknown => own<MessageRow>(table[`${kind}s`], method);
  const isCustom = given !== method && ![serverModel, ...Object.values(serverTables)].map(rowIn).includes(given);
  const row = (isCustom ? given : rowIn(serverModel)) as Row;
  if (isRowOf(kind, row, 'clientToServer')) return { row, isCustom };
  throw new TypeError(`expected a ${kind}'s row from a generated table, or the name of one in the protocol's`);
}
