import { methodsWithArguments } from '../../generated/constants.js';
import type { ToolAnnotations } from '../../generated/types.js';
import { referenceResolver } from '../json-schema/references.js';
import { copyPlain, isRecord, type JsonRecord, quote } from '../protocol/json.js';
import { caseless } from '../protocol/support/spelling.js';
import type { Context } from '../server/api/context.js';
import type { Found } from '../server/composition/backend.js';
import type { Outcome } from '../server/pipeline/outcome.js';
import { contextOf } from '../server/pipeline/request-context.js';

/** Gives the value of a hidden argument, from the request and the arguments that the caller sent. */
type Computed = (ctx: Context, args: Readonly<Record<string, unknown>>) => unknown;

/** What `transform` changes in one tool or prompt. */
export interface Edit {
  readonly title?: string;
  /** The new text, or a function of the old. */
  readonly description?: string | ((description: string) => string);
  /** Annotations for a tool, merged over its existing ones. Prompts have none. */
  readonly annotations?: ToolAnnotations;
  /** Arguments that callers neither see nor set: each has a value, or a function that gives it for each call. */
  readonly arguments?: Readonly<Record<string, Computed | string | number | boolean | object | null | undefined>>;
}

const kindsOfMember: Readonly<Record<string, readonly string[]>> = {
  title: ['string'],
  description: ['string', 'function'],
  annotations: ['object'],
  arguments: ['object'],
};

/** Throws on an unknown or mistyped option, since a misspelt `arguments` would hide nothing from callers. */
export function assertEdit(name: string, edit: Edit): void {
  if (!isRecord(edit)) throw new TypeError(`transform: the edit of ${quote(name)} must be an object`);
  for (const [member, value] of Object.entries(edit)) {
    const kinds = Object.hasOwn(kindsOfMember, member) && kindsOfMember[member];
    if (!kinds) throw new TypeError(`transform: the edit of ${quote(name)} has no option ${quote(member)}`);
    if (value !== undefined && (!kinds.includes(typeof value) || value === null || Array.isArray(value))) {
      throw new TypeError(`transform: the ${member} of ${quote(name)} must be of type ${kinds.join(' or ')}`);
    }
  }
}

/** What a list says of a tool or prompt, once edited. */
export function editedItem(item: JsonRecord, { title, description, annotations, arguments: fixed }: Edit): JsonRecord {
  const hidden = Object.keys(fixed ?? {});
  const edited = { ...item };
  if (title !== undefined) edited.title = title;
  if (description !== undefined) {
    edited.description = typeof description === 'string' ? description : description(String(item.description ?? ''));
  }
  if (isRecord(item.inputSchema)) {
    if (annotations) edited.annotations = { ...(item.annotations as object), ...annotations };
    if (hidden.length > 0) edited.inputSchema = without(hidden, item.inputSchema);
  } else if (Array.isArray(item.arguments)) {
    edited.arguments = item.arguments.filter(({ name }) => !hidden.includes(name));
  }
  return edited;
}

/** The hidden arguments that the tool or prompt lacks. Each may be a typo that leaves the real one exposed. */
export function strayArguments({ inputSchema, arguments: listed }: JsonRecord, edit: Edit): string[] {
  const isNamed = (name: string): boolean =>
    isRecord(inputSchema)
      ? JSON.stringify(without([name], inputSchema)) !== JSON.stringify(without([], inputSchema))
      : Array.isArray(listed) && listed.some((each) => each.name === name);
  return Object.keys(edit.arguments ?? {}).filter((name) => !isNamed(name));
}

/** A definition that is described as edited, and is sent its hidden arguments whatever the caller gave for them. */
export function editedDefinition(found: Found, edit: Edit): Found {
  const { entry } = found;
  const fixed = Object.entries(edit.arguments ?? {});
  // A proxy refuses another case of a declared argument. Go would also read `Force` as a `force` that is undeclared.
  let stray: string[] | undefined;
  function isUndeclared(key: string): boolean {
    stray ??= strayArguments(Object(entry?.description), edit);
    return stray.includes(key);
  }
  const isFixed = (name: string): boolean =>
    fixed.some(([key]) => key === name || (caseless(key) === caseless(name) && isUndeclared(key)));
  return {
    ...found,
    entry: entry?.description ? { ...entry, description: editedItem(entry.description as JsonRecord, edit) } : entry,
    async send(row, sent, round) {
      // A later revision's method may be about a tool or prompt, and yet have nothing to do with its arguments.
      const takesArguments = !row.nameHeader || methodsWithArguments.includes(row.method);
      if (fixed.length === 0 || !takesArguments) return found.send(row, sent, round);
      const completed = !row.nameHeader && (sent.argument as JsonRecord).name;
      if (fixed.some(([name]) => name === completed)) {
        return { resultType: 'complete', completion: { values: [] } } as Outcome;
      }
      // A completion request carries the other arguments in `context.arguments`, not in `arguments`.
      const holder = (row.nameHeader ? sent : (sent.context ?? {})) as JsonRecord;
      const given = Object.entries(holder.arguments ?? {}).filter(([name]) => !isFixed(name));
      const values = fixed.map(async ([name, value]) => [
        name,
        typeof value === 'function' ? await value(contextOf(round), Object.fromEntries(given)) : copyPlain(value),
      ]);
      const added = (await Promise.all(values)).filter(([, value]) => value !== undefined);
      const filled = { ...holder, arguments: Object.fromEntries([...given, ...added]) };
      // Mirrored headers go on being compared with the arguments that were sent.
      const onward = round.mirror ? { ...round, mirror: { sent, ...round.mirror } } : round;
      return found.send(row, row.nameHeader ? filled : { ...sent, context: filled }, onward);
    },
  };
}

/** An object's schema without some members, wherever it names or requires them. */
function without(hidden: readonly string[], root: JsonRecord): JsonRecord {
  const resolve = referenceResolver(root);
  const isShown = (name: unknown): boolean => !hidden.includes(name as string);
  function strip(schema: unknown, outer: readonly unknown[]): unknown {
    if (!isRecord(schema) || outer.includes(schema)) return schema;
    const within = (part: unknown): unknown => strip(part, [...outer, schema]);
    const stripped = { ...schema };
    if (Array.isArray(schema.required)) stripped.required = schema.required.filter(isShown);
    if (isRecord(schema.properties)) {
      stripped.properties = Object.fromEntries(Object.entries(schema.properties).filter(([name]) => isShown(name)));
    }
    for (const keyword of ['allOf', 'anyOf', 'oneOf', 'then', 'else']) {
      const parts = schema[keyword];
      if (parts) stripped[keyword] = Array.isArray(parts) ? parts.map(within) : within(parts);
    }
    // Other parts of the schema may share the `$ref`'s target, so a stripped copy is inlined instead.
    const { $ref, ...rest } = stripped;
    const target = typeof $ref === 'string' && resolve($ref);
    return isRecord(target) ? { ...rest, allOf: [...((rest.allOf as unknown[]) ?? []), within(target)] } : stripped;
  }
  return strip(root, []) as JsonRecord;
}
