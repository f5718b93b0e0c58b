import { isContainer } from '../../json-schema/json.js';
import { follow, fromPointer } from '../../json-schema/pointer.js';
import { isRecord, type JsonRecord } from '../json.js';
import type { Check } from '../table.js';
import { outlineOf } from '../wire/json-outline.js';

/** The whole value is checked again after each repair, so their number is bounded, and more tightly for a large one. */
const mostRepairs = (values: number): number => (values > 1_000 ? 8 : 64);

/**
 * Older peers write `null` for an absent member, and those in PHP write `[]` for an empty object. Gives a repaired copy
 * of `value` if that passes `check`. Otherwise it gives `value` itself, and `check.errors` describes that. Nothing is
 * invented: a required name or URI that is `null` stays a fault.
 * @param sent The message as it arrived, if its nulls have already been taken out of `value`.
 */
export function withEmpties(check: Check, value: unknown, sent: unknown = value): unknown {
  if (check(value) || !repairOne(check, sent)) return value;
  const copy = structuredClone(value);
  const { values } = outlineOf(JSON.stringify(value));
  for (let left = mostRepairs(values); left > 0 && repairOne(check, sent, copy); left--) {
    if (check(copy)) return copy;
  }
  check(value);
  return value;
}

/** Whether one of the last check's faults comes of an empty member of `sent`. If so it is mended in `copy`. */
function repairOne({ errors }: Check, sent: unknown, copy?: unknown): boolean {
  const value = copy ?? sent;
  return (errors ?? []).some(({ instancePath, keyword, detail }) => {
    const path = fromPointer(instancePath);
    const found = follow(value, path);
    // A removed `null` turned out to be required, so `[]` is tried, which becomes `{}` below if an object is wanted.
    if (keyword === 'required' && isRecord(found) && follow(sent, [...path, `${detail}`]) === null) {
      return !copy || Reflect.set(found, `${detail}`, []);
    }
    const wantsObject = keyword === 'type' && [detail].flat().includes('object');
    const isEmpty = (member: unknown, parent: unknown): boolean =>
      member === null ? isRecord(parent) : wantsObject && Array.isArray(member) && member.length === 0;
    if (!isEmpty(found, follow(value, path.slice(0, -1)))) return false;
    for (const [parent, key] of placesLike(path, copy)) {
      if (!isEmpty(parent[key], parent)) continue;
      if (parent[key] === null) delete parent[key];
      else parent[key] = {};
    }
    return true;
  });
}

/** The place that `path` names, and the same place in every other item of each list on the way. */
function placesLike([key, ...rest]: readonly string[], holder: unknown): [JsonRecord, string][] {
  if (key === undefined || !isContainer(holder)) return [];
  const keys = Array.isArray(holder) ? Object.keys(holder) : Object.hasOwn(holder, key) ? [key] : [];
  return keys.flatMap((each) => (rest.length === 0 ? [[holder, each]] : placesLike(rest, holder[each])));
}
