import type { Checker } from '../check/checker.js';
import { has } from '../check/object-rules.js';
import type { Key } from '../check/rule.js';
import { admitsKind, once } from '../check/unions.js';
import { isContainer, type JsonRecord, own, quote } from '../json.js';
import { nothing, type Part } from '../link.js';
import { type Issue, mostIssues } from '../validator.js';
import { issuePath } from '../wording.js';
import { meantBy } from './spelling.js';

/** Limits on the search for typos: the longest key that is looked at, and the comparisons made for one value. */
const longestKey = 64;
const mostComparisons = 200_000;

/** The unknown keys, at any depth, that are close to a declared and absent one. Call it within `checker.run`. */
export function slipsIn(checker: Checker, root: unknown): Issue[] {
  const issues: Issue[] = [];
  const keys: Key[] = [];
  let comparisons = 0;

  /** Every part that may apply to `value`. */
  function applying(parts: readonly Part[], value: unknown): Part[] {
    const all = new Set(parts);
    for (const { ref, allOf = [], anyOf, oneOf, then, else: otherwise, dependentSchemas = {} } of all) {
      const options = [anyOf, oneOf].flatMap((each) => (each ? checker.unionOf(each).candidatesFor(value) : []));
      const meant = options.filter((option) => admitsKind(option, value));
      for (const part of [ref, then, otherwise, ...allOf, ...meant, ...Object.values(dependentSchemas)])
        if (part) all.add(part);
    }
    checker.work.spend(all.size);
    return [...all];
  }

  function enter(key: Key, member: unknown, parts: readonly Part[]): void {
    if (!isContainer(member) || parts.length === 0 || issues.length >= mostIssues) return;
    keys.push(key);
    visit(member, parts);
    keys.pop();
  }

  function visit(value: JsonRecord, given: readonly Part[]): void {
    const parts = given.some(combines) ? applying(given, value) : given;
    if (Array.isArray(value)) {
      const rest = parts.flatMap(({ items }) => items ?? []);
      const isTuple = parts.some(({ prefixItems }) => prefixItems);
      for (let at = 0; at < value.length; at++)
        enter(at, value[at], isTuple ? parts.flatMap((part) => part.prefixItems?.[at] ?? part.items ?? []) : rest);
      return;
    }
    let absent: string[] | undefined;
    for (const key of Object.keys(value)) {
      const member = value[key];
      if (isContainer(member)) enter(key, member, schemasFor(parts, key));
      if (parts.some((part) => schemaFor(part, key)) || key.length > longestKey || comparisons > mostComparisons)
        continue;
      absent ??= parts.flatMap(({ properties = {} }) => Object.keys(properties)).filter((name) => !has(value, name));
      comparisons += 1 + absent.length;
      const meant = meantBy(key, absent);
      if (meant !== undefined && issues.length < mostIssues)
        issues.push({ path: issuePath([...keys, key]), message: `is not known. Did you mean ${quote(meant)}?` });
    }
  }

  if (isContainer(root)) visit(root, [checker.linked.root]);
  return issues;
}

const schemasFor = (parts: readonly Part[], key: string): Part[] => parts.flatMap((part) => schemaFor(part, key) ?? []);

function combines(part: Part): unknown {
  return part.ref ?? part.allOf ?? part.anyOf ?? part.oneOf ?? part.if ?? part.dependentSchemas;
}

const patternsOf = once(({ patternProperties = {} }) =>
  Object.entries(patternProperties).map(([source, schema]) => ({ pattern: new RegExp(source, 'u'), schema })),
);

/** The schema that `part` has for a member: by its name, by a pattern, or as one entry of a typed map. */
export function schemaFor(part: Part, key: string): Part | undefined {
  const { properties, patternProperties, additionalProperties } = part;
  const declared =
    (properties && own(properties, key)) ??
    (patternProperties && patternsOf(part).find(({ pattern }) => pattern.test(key))?.schema);
  if (declared) return declared;
  const isTyped = additionalProperties !== nothing && Object.keys(additionalProperties ?? {}).length > 0;
  return isTyped ? additionalProperties : undefined;
}
