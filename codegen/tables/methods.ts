import { alternativesOf, jsonTypesOf, requiredOf } from '../bridge/shapes.js';
import type { MethodOverlay, Overlay } from '../overlay.js';
import { pagedLists, resultOf } from '../prepare/correct.js';
import { GenerateError, type Warn } from '../problems.js';
import { type Definitions, propertiesOf, refName, refTo, resolve, type Schema } from '../schema.js';
import { adviceOnNewMethod } from './new-method.js';

type Direction = 'clientToServer' | 'serverToClient';

/** A row of a method table, with the names of definitions where the row has checks. */
export interface Method {
  readonly method: string;
  readonly direction: Direction;
  readonly params: string;
  readonly paramsOptional?: true | undefined;
  readonly capability?: readonly string[] | undefined;
  readonly capabilityFlag?: true | undefined;
  readonly filter?: string | undefined;
  readonly filterBy?: string | undefined;
  readonly result?: string | undefined;
  readonly paged?: { readonly field: string; readonly item: string; readonly key?: string | undefined } | undefined;
  readonly cacheable?: true | undefined;
  readonly inputRequired?: true | undefined;
  readonly readOnly?: true | undefined;
  readonly nameHeader?: string | undefined;
  readonly paramHeaders?: string | undefined;
}

export interface Methods {
  readonly clientRequests: readonly Method[];
  readonly clientNotifications: readonly Method[];
  /** What a server asks of a client: inside results in modern revisions, as requests in the others. */
  readonly inputRequests: readonly Method[];
  readonly serverNotifications: readonly Method[];
}

/** The name of each request, ask and notification. */
export const methodsOf = (methods: Methods): string[] =>
  [methods.clientRequests, methods.clientNotifications ?? [], methods.serverNotifications, methods.inputRequests]
    .flat()
    .map(({ method }) => method);

interface Scope {
  readonly revision: string;
  readonly modern: boolean;
  readonly definitions: Definitions;
  readonly overlay: Pick<Overlay, 'methods'>;
  readonly warn: Warn;
  /** Set for an extension's or a user's schema. `capability` is the default for methods with none in the overlay. */
  readonly extension?: { readonly capability: readonly string[] | undefined };
}

/** Finds a revision's methods in the unions that say who sends what. */
export function findMethods(scope: Scope): Methods {
  const { revision, modern, definitions, warn } = scope;
  const isLeftOut = (message: Schema | undefined): boolean =>
    modern && scope.overlay.methods[methodOf(message) ?? '']?.leftToExtension === true;
  const list = (union: string, row: typeof requestRow, direction: Direction): Method[] =>
    membersOf(union, scope)
      .filter((name) => !isLeftOut(resolve(refTo(name), definitions)))
      .map((name) => row(name, direction, scope))
      .filter(({ method }, index, rows) => rows.findIndex((other) => other.method === method) === index);
  const methods = {
    clientRequests: list('ClientRequest', requestRow, 'clientToServer'),
    clientNotifications: list('ClientNotification', notificationRow, 'clientToServer'),
    inputRequests: list(modern ? 'InputRequest' : 'ServerRequest', requestRow, 'serverToClient'),
    serverNotifications: list('ServerNotification', notificationRow, 'serverToClient'),
  };
  if (scope.extension) return methods;
  if (methods.clientRequests.length === 0) throw new GenerateError(`${revision}: the schema has no ClientRequest.`);

  const listed = new Set(Object.values(methods).flatMap((rows) => rows.map((row) => row.method)));
  for (const [name, definition] of Object.entries(definitions)) {
    const method = methodOf(definition);
    if (method !== undefined && !listed.has(method) && !isLeftOut(definition)) {
      warn(`${revision}: ${name} is in no union that says who sends it, so ${JSON.stringify(method)} has no row.`);
    }
  }
  return methods;
}

function methodOf(message: Schema | undefined): string | undefined {
  const method = message?.properties?.method?.const;
  return typeof method === 'string' ? method : undefined;
}

/** Upstream writes a union of one member as a copy of that member, which is then found by its method. */
function membersOf(union: string, scope: Scope): string[] {
  const { definitions, revision } = scope;
  const schema = definitions[union];
  if (!schema) return [];
  return (schema.anyOf ?? [schema]).flatMap((member) => {
    const method = methodOf(resolve(member, definitions));
    const name = refName(member);
    if (method === undefined) {
      if (name !== undefined && definitions[name]?.anyOf) return membersOf(name, scope);
      throw new GenerateError(`${revision}: ${name ?? 'a member'} of ${union} has no constant method.`);
    }
    const original = Object.keys(definitions).find(
      (other) => other !== union && methodOf(definitions[other]) === method,
    );
    return name ?? original ?? union;
  });
}

function messageRow(name: string, direction: Direction, capabilities: string, scope: Scope): Method {
  const { definitions, overlay, revision, warn } = scope;
  const message = resolve(refTo(name), definitions);
  const method = methodOf(message) ?? name;
  const params = refName(message.properties?.params);
  if (params === undefined) throw new GenerateError(`${revision}: the params of ${name} have no definition.`);

  const row = { method, direction, params, paramsOptional: !message.required?.includes('params') || undefined };
  const { capability: path, capabilityFlag } = overlay.methods[method] ?? {};
  if (!path && scope.extension) return { ...row, capability: scope.extension.capability };
  if (!path) warn(`${revision}: ${adviceOnNewMethod(row, definitions[capabilities], definitions)}`);
  const declared = path?.reduce((parent, key) => memberOf(parent, key, definitions), definitions[capabilities]);
  // An extension's schema seldom defines the capabilities, so the overlay's path is used unchecked.
  if (path?.length && scope.extension && !declared && (!definitions[capabilities] || path[0] === 'extensions'))
    return { ...row, capability: path, capabilityFlag };
  if (path?.length && !declared && scope.modern) {
    warn(`${revision}: ${capabilities} has no ${path.join('.')}, so ${JSON.stringify(method)} needs no capability.`);
  }
  if (!path?.length || !declared) return row;
  return { ...row, capability: path, capabilityFlag: resolve(declared, definitions).type === 'boolean' || undefined };
}

/** The schema of a declared member, or of any entry of a map such as `extensions`. */
function memberOf(parent: Schema | undefined, key: string, definitions: Definitions): Schema | undefined {
  const { additionalProperties: entry } = resolve(parent ?? {}, definitions);
  return propertiesOf(parent, definitions)[key] ?? (typeof entry === 'object' && entry.$ref ? entry : undefined);
}

/** A notification needs a capability of its sender. */
function notificationRow(name: string, direction: Direction, scope: Scope): Method {
  const row = messageRow(
    name,
    direction,
    direction === 'clientToServer' ? 'ClientCapabilities' : 'ServerCapabilities',
    scope,
  );
  return { ...row, ...filterOf(row, scope) };
}

function filterOf({ method, params }: Method, scope: Scope): Pick<Method, 'filter' | 'filterBy'> {
  const { definitions, overlay, revision } = scope;
  const extra = overlay.methods[method];
  const field = propertiesOf(definitions.SubscriptionFilter, definitions)[extra?.filter ?? ''];
  // An extension adds its field to `SubscriptionFilter` only in prose, so the overlay's name is used unchecked.
  if (scope.extension && !field) return { filter: extra?.filter, filterBy: extra?.filterBy };
  const filter = modernMember('SubscriptionFilter', extra?.filter, scope);
  if (!filter || resolve(field ?? {}, definitions).type !== 'array') return { filter };
  const itemTypes = jsonTypesOf(resolve(field ?? {}, definitions).items ?? {}, definitions);
  if (!scope.extension && itemTypes && !itemTypes.includes('string')) {
    throw new GenerateError(
      `${revision}: the filter ${filter} lists something other than strings. No overlay line bridges that: it needs a change in src/server/changes/. Without its \`filter\`, ${JSON.stringify(method)} can still be sent on a request's stream.`,
    );
  }
  const required = resolve(refTo(params), definitions).required?.filter((name) => name !== '_meta') ?? [];
  const filterBy = extra?.filterBy ?? (required.length === 1 ? required[0] : undefined);
  if (filterBy !== undefined) return { filter, filterBy };
  throw new GenerateError(
    `${revision}: the filter ${filter} is a list. Name the param of ${JSON.stringify(method)} that is looked up in it, as its \`filterBy\` under \`methods\` in schema/overlay.ts.`,
  );
}

/** A request needs a capability of its receiver. */
function requestRow(name: string, direction: Direction, scope: Scope): Method {
  const { definitions, overlay, revision } = scope;
  const row = messageRow(
    name,
    direction,
    direction === 'clientToServer' ? 'ServerCapabilities' : 'ClientCapabilities',
    scope,
  );
  const extra = overlay.methods[row.method];
  const result = resultOf(name, definitions, extra);
  if (result === undefined) {
    const advice = scope.extension
      ? `Define ${name.replace(/Request$/, '')}Result. Or name one as its \`result\` under \`methods\` in an overlay.`
      : 'Name one as its `result` under `methods` in schema/overlay.ts.';
    throw new GenerateError(`${revision}: the request ${JSON.stringify(row.method)} has no result. ${advice}`);
  }
  warnOfOtherResults(row.method, result, scope);
  const params = declaredIn(row.params, definitions);
  const answer = propertiesOf(definitions[result], definitions);
  return {
    ...row,
    result,
    paged: params.cursor && pageOf(row.method, result, extra ?? {}, scope),
    // An extension must have both members of each pair, as it may use one for something else, like a task's `ttlMs`.
    cacheable: answer.ttlMs && (!scope.extension || answer.cacheScope) && true,
    inputRequired: params.inputResponses && (!scope.extension || params.requestState) && true,
    readOnly: extra?.readOnly,
    nameHeader: modernMember(row.params, extra?.nameHeader, scope),
    paramHeaders: modernMember(row.params, extra?.paramHeaders, scope),
  };
}

/** Warns of results that are neither complete nor `input_required`. The runtime handles only those two kinds. */
function warnOfOtherResults(method: string, result: string, { definitions, revision, warn }: Scope): void {
  const { anyOf = [] } = propertiesOf(definitions[`${result}Response`], definitions).result ?? {};
  for (const name of anyOf.map(refName)) {
    if (name === result || name === 'InputRequiredResult') continue;
    const other = name ?? 'another kind of result';
    warn(
      `${revision}: ${JSON.stringify(method)} may also be answered with ${other}, which servers cannot send and clients refuse, unless an extension serves it.`,
    );
  }
}

function pageOf(method: string, result: string, overlay: MethodOverlay, scope: Scope): Method['paged'] {
  const { key, list, nameHeader } = overlay;
  const { definitions, revision, warn } = scope;
  if (nameHeader && !key && !list && !scope.extension) {
    warn(
      `${revision}: ${JSON.stringify(method)} takes a cursor, which programs must follow themselves unless it is given a \`list\`.`,
    );
    return undefined;
  }
  const members = propertiesOf(definitions[result], definitions);
  const all = pagedLists(members, [list], requiredOf(refTo(result), definitions));
  const [field, page] = (all.length === 1 && all[0]) || [];
  const item = refName(page?.items);
  if (field !== undefined && item !== undefined) {
    if (key === undefined || declaredIn(item, definitions)[key]) return { field, item, key };
    warn(`${revision}: the overlay gives ${item}.${key} as a key, which this revision lacks.`);
    return { field, item };
  }
  // Programs already page through a method that has a `key`, so losing its paging is an error, not a warning.
  if (key !== undefined && field === undefined && all.length > 1 && !scope.extension) {
    throw new GenerateError(
      `${revision}: ${result} has the lists ${all.map(([name]) => name).join(', ')}. Name the one that is paged as the \`list\` of ${JSON.stringify(method)} under \`methods\` in schema/overlay.ts.`,
    );
  }
  // With no list and no `nextCursor`, the cursor is not for paging (it may resume a stream), so there is no warning.
  if (all.length === 0 && !members.nextCursor && key === undefined) return undefined;
  warn(`${revision}: ${result} answers a cursor but does not have exactly one list, so its row is not paged.`);
  return undefined;
}

/** The members that a definition declares, in any of its alternatives. */
function declaredIn(name: string, definitions: Definitions): Record<string, Schema> {
  const alternatives = alternativesOf([{ schema: refTo(name), place: name }], definitions);
  return Object.assign({}, ...alternatives.map(({ schema }) => propertiesOf(schema, definitions)));
}

/** `member`, which the overlay names, if this is a modern revision whose `owner` still has it. */
function modernMember(owner: string, member: string | undefined, scope: Scope): string | undefined {
  const { definitions, modern, revision, warn } = scope;
  if (!modern || member === undefined) return undefined;
  if (declaredIn(owner, definitions)[member]) return member;
  warn(`${revision}: schema/overlay.ts names ${owner}.${member}, which this revision lacks.`);
  return undefined;
}
