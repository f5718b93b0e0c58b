import { isContainer, isRecord, type JsonRecord, own } from '../json-schema/json.js';
import { isPromise } from '../loading/lazy.js';
import { toUtf8 } from './support/bytes.js';

export { classOf, copyPlain, isRecord, type JsonRecord, jsonCopy, own, quote } from '../json-schema/json.js';
export { toPointer } from '../json-schema/pointer.js';

/** Follows own keys through nested objects; `undefined` where the path breaks off. */
export function valueAt(root: unknown, path: readonly string[]): unknown {
  let value = root;
  for (const key of path) value = isRecord(value) ? own(value, key) : undefined;
  return value;
}

/** A copy that has `value` at a path, making the objects on the way. With no `value`, it has nothing there. */
export function withValueAt(root: object, [key = '', ...rest]: readonly string[], value?: unknown): JsonRecord {
  const { [key]: held, ...others } = root as JsonRecord;
  const member = rest.length > 0 && (held ?? value) !== undefined ? withValueAt(Object(held), rest, value) : value;
  return member === undefined ? others : { ...root, [key]: member };
}

/** Those of the named members that have a value. */
export function pick(source: object, names: readonly string[]): JsonRecord {
  return Object.fromEntries(
    Object.entries(source).filter(([name, value]) => names.includes(name) && value !== undefined),
  );
}

export function deepFreeze<Value>(value: Value): Value {
  if (!isContainer(value) || Object.isFrozen(value)) return value;
  for (const member of Object.values(value)) deepFreeze(member);
  return Object.freeze(value);
}

/** Whether a value nests deeper than `limit`. It does not recurse, since a high limit would overflow the call stack. */
export function nestsDeeperThan(root: unknown, limit: number): boolean {
  const pending: [container: object, depth: number][] = [[[root], 0]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [container, depth] = next;
    if (depth > limit) return true;
    for (const member of Array.isArray(container) ? container : Object.values(container)) {
      if (typeof member === 'object' && member !== null) pending.push([member, depth + 1]);
    }
  }
  return false;
}

/** Whether `text` takes more than `bytes` in UTF-8. Encodes only when its length leaves that open. */
export function isLargerThan(text: string, bytes: number): boolean {
  if (text.length * 3 <= bytes) return false;
  return text.length > bytes || toUtf8(text).length > bytes;
}

/** Whether two values give the same JSON text, so the order of members counts. */
export function isSameJson(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** A record without its `undefined` members, so that spreading it erases nothing. */
export function definedIn<Value>(record: Readonly<Record<string, Value>>): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}

/**
 * Merges headers under their names in lower case, later ones winning. Untyped code may give a `Headers`, which works, or
 * a function or a promise, which throws.
 */
export function mergeHeaders(...layers: (Readonly<Record<string, string>> | undefined)[]): Record<string, string> {
  const merged: Record<string, string> = {};
  for (const layer of layers) {
    if (!layer) continue;
    if (typeof layer !== 'object' || isPromise(layer))
      throw new TypeError('headers must be an object, not a function or a promise');
    const pairs = Symbol.iterator in layer ? (layer as Iterable<[string, string]>) : Object.entries(layer);
    for (const [name, value] of pairs) merged[name.toLowerCase()] = value;
  }
  return merged;
}
