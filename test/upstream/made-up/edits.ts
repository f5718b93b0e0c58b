/** The shape of a made-up change, and the edits of a schema that changes are written with. */
import { expect } from 'vitest';
import type { Overlay } from '../../../codegen/overlay.js';
import { type Definitions, refName, refTo, rewrite, type Schema } from '../../../codegen/schema.js';
import { object, text } from '../../codegen/small-schema.js';

/** One thing that a made-up revision does to the one before it. */
export interface Change {
  readonly name: string;
  edit(schema: Definitions): void;
  /** The overlay lines that it takes. */
  readonly lines?: Partial<
    Pick<Overlay, 'methods' | 'supplied' | 'substitutes' | 'merged' | 'moved' | 'dropped' | 'passedToMounts'> & {
      definitions: Pick<Overlay['definitions'], 'leftOut'>;
    }
  >;
  /** What generation says without those lines, if it stops. */
  readonly advice?: string;
  /** The steps of today's program that come to something else under the new revision. */
  readonly differs?: Record<string, unknown>;
  /** Those that come to something else even if the program names no revision. */
  readonly differsUnpinned?: Record<string, unknown>;
  /** The body of an async function that uses the change, with `server` and `open(options)`, which connects to it. */
  readonly use?: string;
  /** What that gives under the new revision, under 2026-07-28 and under 2025-11-25. */
  readonly gives?: readonly [unknown, unknown, unknown];
}

/** What a `use` gives when it fails for this reason. */
export const failed = (why: string) => expect.stringMatching(new RegExp(`^failed: .*${why}`));
export const thrice = (value: unknown) => [value, value, value] as const;

/** The start of a `use` that has a server with tasks, as `served`. */
export const tasking = `const { tasks } = await import('tenon-mcp/tasks');
  const { clientTasks, tasksOf } = await import('tenon-mcp/tasks/client');
  const served = defineServer({ name: 'slow', version: '1', subscriptions: true, extensions: [tasks()] });`;

export const prefix = 'io.modelcontextprotocol/';
export const flag: Schema = { type: 'boolean' };
export const integer: Schema = { type: 'integer' };
export const settings = refTo('JSONObject');
export const constant = (value: string): Schema => ({ type: 'string', const: value });

/** The schema at a path such as `Tool.inputSchema`. */
export function at(schema: Definitions, path: string): Schema {
  const [name = '', ...members] = path.split('.');
  const found = members.reduce((holder, member) => holder?.properties?.[member], schema[name]);
  if (!found) throw new Error(`The schema has no ${path}`);
  return found;
}

export function add(holder: Schema, name: string, member: Schema, required = false) {
  holder.properties = { ...holder.properties, [name]: member };
  if (required) require(holder, name);
}

export function require(holder: Schema, name: string) {
  holder.required = [...(holder.required ?? []), name];
}

export function loosen(holder: Schema, name: string) {
  holder.required = holder.required?.filter((each) => each !== name) ?? [];
}

export function drop(holder: Schema, name: string) {
  delete holder.properties?.[name];
  loosen(holder, name);
}

/** Gives a member another name, and keeps its schema. */
export function renameMember(holder: Schema, from: string, to: string) {
  add(holder, to, holder.properties?.[from] ?? {}, holder.required?.includes(from));
  drop(holder, from);
}

/** Removes definitions, and takes them out of every union. */
export function remove(schema: Definitions, ...names: string[]) {
  for (const name of names) delete schema[name];
  for (const [name, definition] of Object.entries(schema)) {
    schema[name] = rewrite(definition, (each) =>
      each.anyOf ? { ...each, anyOf: each.anyOf.filter((option) => !names.includes(refName(option) ?? '')) } : each,
    );
  }
}

export function rename(schema: Definitions, from: string, to: string) {
  schema[to] = at(schema, from);
  delete schema[from];
  for (const [name, definition] of Object.entries(schema)) {
    schema[name] = rewrite(definition, (each) => (refName(each) === from ? { ...each, ...refTo(to) } : each));
  }
}

/** Adds a definition to a union. Upstream writes a union of one message as a copy of it. */
export function join(schema: Definitions, union: string, name: string, definition: Schema) {
  schema[name] = definition;
  schema[union] = { anyOf: [...(at(schema, union).anyOf ?? [refTo('CancelledNotification')]), refTo(name)] };
}

export function addRequest(
  schema: Definitions,
  name: string,
  method: string,
  params: Definitions,
  result: Definitions,
) {
  const request = structuredClone(at(schema, 'DiscoverRequest'));
  add(request, 'method', constant(method));
  add(request, 'params', object({ _meta: refTo('RequestMetaObject'), ...params }, '_meta'));
  join(schema, 'ClientRequest', `${name}Request`, request);
  const members = { _meta: refTo('ResultMetaObject'), resultType: text, ...result };
  schema[`${name}Result`] = object(members, 'resultType', ...Object.keys(result).filter((key) => key !== 'nextCursor'));
}

export function addNotification(schema: Definitions, union: string, name: string, method: string, params: Definitions) {
  const notification = structuredClone(at(schema, 'CancelledNotification'));
  add(notification, 'method', constant(method));
  add(notification, 'params', object({ _meta: refTo('NotificationMetaObject'), ...params }, ...Object.keys(params)));
  join(schema, union, name, notification);
}

/** The definitions that upstream flattens the members of `Result` into. */
export const everyResult = (schema: Definitions): Schema[] =>
  Object.values(schema).filter(({ properties }) => properties?.resultType);
