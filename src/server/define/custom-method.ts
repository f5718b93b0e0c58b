import { serverModel } from '../../../generated/server.js';
import { isRecord, own } from '../../protocol/json.js';
import type { MessageRow, NotificationRow, RequestRow, Rows } from '../../protocol/table.js';
import type { Protected } from '../api/definitions.js';
import { InputRequired } from '../api/input-required.js';
import type { Handler } from '../asking/asking-handler.js';
import { isRowOf } from '../pipeline/model-rows.js';
import { askOutcomeOf, completed } from '../pipeline/outcome.js';
import type { Route } from '../pipeline/pipeline.js';
import { contextOf } from '../pipeline/request-context.js';
import { requireScopes, scopesOf } from '../pipeline/scopes.js';
import { notFound, permits } from './read-resources.js';
import type { Registry } from './registry.js';

/**
 * Serves a generated row, or a method of the protocol's own table that has no built-in behaviour. One of the latter that
 * is about a tool, prompt or resource is guarded by that definition too.
 */
export function methodRoute(
  registry: Registry,
  given: RequestRow | string,
  definition: Protected,
  handler: Handler,
): Route {
  const { row, isCustom } = rowOf<RequestRow>(given, serverModel.requests, 'request');
  const protection = { scopes: scopesOf(definition) };
  const kind = !isCustom && row.nameHeader && row.capability?.[0];
  const hints = protection.scopes || kind ? { ...registry.cache, cacheScope: 'private' } : registry.cache;
  return {
    row,
    isCustom,
    origin: 'added',
    async handle(params, round) {
      const key = params[row.nameHeader as string] as string;
      requireScopes(round, protection, ((kind === 'tools' || kind === 'prompts') && registry[kind].get(key)) || {});
      if (kind === 'resources' && (await permits(registry, key, round)) === false) throw notFound(key);
      const returned = await handler(params, contextOf(round));
      return returned instanceof InputRequired ? askOutcomeOf(returned) : completed(returned, row, hints);
    },
  };
}

/** Hears a notification from clients, likewise. */
export function notificationRoute(given: NotificationRow | string, handler: Handler): Route {
  const { row, isCustom } = rowOf<NotificationRow>(given, serverModel.notifications, 'notification');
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

function rowOf<Row extends MessageRow>(
  given: Row | string,
  model: Rows<Row>,
  kind: 'request' | 'notification',
): { row: Row; isCustom: boolean } {
  const row = typeof given === 'string' ? own(model, given) : given;
  if (row && isRowOf(kind, row, 'clientToServer')) return { row, isCustom: row !== own(model, row.method) };
  throw new TypeError(`expected a ${kind}'s row from a generated table, or the name of one in the protocol's`);
}
