import type { Checker } from '../check/checker.js';
import { kindOf, kinds } from '../check/kinds.js';
import { has } from '../check/object-rules.js';
import { admitsKind, includedBy, kindsOf, listedBy, narrowed, once } from '../check/unions.js';
import { isContainer, isRecord, type JsonRecord, own } from '../json.js';
import type { Part } from '../link.js';
import { mostIssues } from '../validator.js';
import { fromText } from './from-text.js';
import { schemaFor } from './slips.js';

/** What it costs to try to mend one value. */
const stepsPerMend = 10;

/**
 * `root` with whatever can be converted without loss converted. What fits is left alone, and so is what cannot be
 * mended; nothing is changed in place. Call it within `checker.run`.
 */
export function mended(checker: Checker, root: unknown): unknown {
  const { work, linked } = checker;
  const fits = (part: Part, value: unknown): boolean => checker.testOf(part)(value);
  /** The alternatives of a union share what was mended below a reference, as they share verdicts. */
  const remembered = new Map<Part, Map<unknown, unknown>>();

  function mend(part: Part, value: unknown, mayWrap = true): unknown {
    if (fits(part, value)) return value;
    const admitted = kindsOf(part);
    const inside = isContainer(value) && admitted & kindOf(value) ? mendInside(part, value) : value;
    // A value of the right kind that breaks a rule is wrong. Making it another kind would only dodge the rule.
    if (freeKindsOf(part) & kindOf(value) || fits(part, inside)) return inside;

    // In much of the world, "25.000" is twenty-five thousand.
    const parsed = typeof value === 'string' && !/^\s*-?[1-9]\d?\d?\.000\s*$/.test(value) ? fromText(value) : undefined;
    const canParse = parsed !== undefined && typeof parsed !== 'string' && admitted & kindOf(parsed);
    const converted = canParse ? (isContainer(parsed) ? mendInside(part, parsed) : parsed) : undefined;
    if (canParse && fits(part, converted)) return converted;

    const wrapped = mayWrap && admitted & kinds.array && isItem(value) ? mendInside(part, [value], false) : undefined;
    if (wrapped && fits(part, wrapped)) return wrapped;
    // The issues should then be about what is really wrong: that 50 is too large, not that "50" is a string.
    return admitted & kindOf(value) ? inside : canParse ? converted : value;
  }

  function mendInside(part: Part, value: object, mayWrap = true): unknown {
    work.spend(stepsPerMend);
    if (!linked.targets.has(part)) return applyAll(part, value, mayWrap);
    const memory = remembered.get(part) ?? new Map();
    remembered.set(part, memory);
    if (!memory.has(value)) memory.set(value, applyAll(part, value, mayWrap));
    return memory.get(value);
  }

  /** @param mayWrap Whether the items of `given`, if it is a list, may themselves be made lists. */
  function applyAll(part: Part, given: object, mayWrap: boolean): unknown {
    let value: unknown = Array.isArray(given)
      ? mendItems(part, given, mayWrap)
      : mendMembers(part, given as JsonRecord);
    const under = (each: Part): unknown => (fits(each, value) ? value : mendInside(each, value as object, mayWrap));
    for (const each of includedBy(part)) value = under(each);
    for (const options of [part.anyOf, part.oneOf]) {
      if (!options || options.some((option) => fits(option, value))) continue;
      // A tag that came as a string, such as "1" for 1, may match no alternative yet, so then all are tried.
      const tagged = checker.unionOf(options).candidatesFor(value);
      const isOfKind = (option: Part): boolean => admitsKind(option, value);
      const candidates = (tagged.some(isOfKind) ? tagged : options).filter(isOfKind);
      const results = candidates.map(under);
      const fitting = results.filter((result, at) => fits(candidates[at] as Part, result));
      value = fitting[0] ?? (results.length === 1 ? results[0] : value);
    }
    const branch = part.if && (fits(part.if, value) ? part.then : part.else);
    if (branch) value = under(branch);
    for (const [key, each] of Object.entries(part.dependentSchemas ?? {}))
      if (isRecord(value) && has(value, key)) value = under(each);
    return value;
  }

  function mendItems({ prefixItems = [], items }: Part, list: unknown[], mayWrap: boolean): unknown[] {
    let copy = list;
    // Past this many faults the value is refused anyway, and no more would be reported.
    for (let at = 0, faults = 0; at < list.length && faults < mostIssues; at++) {
      const schema = prefixItems[at] ?? items;
      if (!schema) break;
      const item = mend(schema, list[at], mayWrap);
      if (!fits(schema, item)) faults++;
      if (Object.is(item, list[at])) continue;
      if (copy === list) copy = [...list];
      copy[at] = item;
    }
    return copy;
  }

  function mendMembers(part: Part, object: JsonRecord): JsonRecord {
    let copy = object;
    let faults = 0;
    for (const key of Object.keys(object)) {
      const [schema, given] = [schemaFor(part, key), object[key]];
      work.spend(1);
      if (!schema || given === undefined || fits(schema, given)) continue;
      const isLeftOut = given === null && own(part.properties ?? {}, key) && !part.required?.includes(key);
      const member = isLeftOut ? undefined : mend(schema, given);
      if (!Object.is(member, given)) {
        if (copy === object) copy = { ...object };
        if (isLeftOut) delete copy[key];
        else copy[key] = member;
      }
      if (!isLeftOut && !fits(schema, member) && ++faults >= mostIssues) break;
    }
    return copy;
  }

  return mend(linked.root, root, false);
}

/** The kinds of value that `part` accepts other than by `const` or `enum`. For `"auto" | number`, that is numbers. */
const freeKindsOf: (part: Part) => number = once((part) =>
  listedBy(part) ? 0 : narrowed(kindsOf(part), part, freeKindsOf),
);

/** Whether a value may be meant as a list's only item. `null`, blank text and text that starts with `[` are not. */
function isItem(value: unknown): boolean {
  return typeof value === 'string' ? /^\s*[^[\s]/.test(value) : value !== null && !Array.isArray(value);
}
