import { isDeepStrictEqual } from 'node:util';
import { toPointer } from '../src/json-schema/pointer.js';
import type { Overlay } from './overlay.js';
import { GenerateError } from './problems.js';
import { type Definitions, isAnnotation, mapValues, resolve, type Schema } from './schema.js';

/**
 * Decides the merged schema wherever the two sides differ and no override applies. `mergeWith` does the default merge
 * of a schema with `previous`.
 */
export type Settle = (
  place: { next: Schema; previous: Schema; pointer: string },
  mergeWith: (next: Schema) => Schema,
) => Schema;

/**
 * Definitions that hold whatever either side does: no definition, member, alternative or enum value is lost, and a
 * member is required only if both require it. Where that is impossible, `overrides` must say what the place becomes.
 */
export function mergeDefinitions(
  newer: Definitions,
  older: Definitions,
  overrides: Overlay['merged'],
  settle: Settle = ({ next }, mergeWith) => mergeWith(next),
): Definitions {
  const unfolding = new Set<Schema>();

  function mergeRecords(next: Definitions, previous: Definitions, pointer: string): Definitions {
    const merged = new Map(Object.entries(next));
    for (const [key, before] of Object.entries(previous)) {
      const after = merged.get(key);
      merged.set(key, after ? merge(after, before, pointer + toPointer([key])) : before);
    }
    return Object.fromEntries(merged);
  }

  function merge(next: Schema, previous: Schema, pointer: string): Schema {
    const override = overrides[pointer];
    if (override) return override;
    if (isDeepStrictEqual(next, previous)) return next;
    return settle({ next, previous, pointer }, (settled) =>
      isDeepStrictEqual(settled, previous) ? previous : mergeDifferent(settled, previous, pointer),
    );
  }

  /** Merges two differently named types into one inline type; `undefined` if they recurse or their tags differ. */
  function mergeUnfolded(after: Schema, before: Schema, pointer: string): Schema | undefined {
    if (unfolding.has(before) || !isDeepStrictEqual(tagsOf(after), tagsOf(before))) return undefined;
    unfolding.add(before);
    const merged = merge(after, before, pointer);
    unfolding.delete(before);
    return merged;
  }

  function mergeAlternatives(next: readonly Schema[], previous: readonly Schema[]): Schema[] {
    const methods = next.map((each) => resolve(each, newer).properties?.method?.const).filter(Boolean);
    // Upstream writes a union of one message as a copy of it. The copy is dropped once the union names that message.
    const isCopy = (each: Schema): boolean => methods.includes(each.properties?.method?.const);
    return union(
      next,
      previous.filter((each) => !isCopy(each)),
    );
  }

  function mergeDifferent(next: Schema, previous: Schema, pointer: string): Schema {
    if ([next, previous].some((side) => Object.keys(side).length === 0)) return {};
    if (next.$ref !== previous.$ref) {
      const [after, before] = [resolve(next, newer), resolve(previous, older)];
      if (isDeepStrictEqual(after, before)) return next;
      if (after.type && before.type) return mergeUnfolded(after, before, pointer) ?? { anyOf: [next, previous] };
      if (!next.anyOf && !previous.anyOf) return { anyOf: [next, previous] };
    }
    const [nextOptions, previousOptions] = [next, previous].map((side) => (side.type ? undefined : side.anyOf));
    if (nextOptions || previousOptions || !isDeepStrictEqual(tagsOf(next).method, tagsOf(previous).method)) {
      const anyOf = mergeAlternatives(nextOptions ?? [next], previousOptions ?? [previous]);
      return { ...(nextOptions && next), anyOf };
    }

    const types = union(typesOf(next), typesOf(previous));
    const oneHoldsTheOther = [next, previous].some((side) => typesOf(side).length === types.length);
    if (!oneHoldsTheOther || next.allOf?.length !== previous.allOf?.length) {
      throw new GenerateError(
        `Modern revisions disagree about ${pointer}, and the two cannot be merged. Give its unversioned type under \`merged\` in schema/overlay.ts.`,
      );
    }

    const { const: _const, enum: _enum, ...merged } = withSharedLimits(next, previous);
    if (!next.type || !previous.type) delete merged.type;
    else if (!isDeepStrictEqual(next.type, previous.type)) merged.type = types.length > 1 ? types : `${types[0]}`;
    const [nextValues, previousValues] = [next, previous].map((side) => ('const' in side ? [side.const] : side.enum));
    if (nextValues && previousValues) {
      const values = union(nextValues, previousValues);
      Object.assign(merged, 'const' in next && values.length === 1 ? { const: next.const } : { enum: values });
    }
    if (next.properties || previous.properties) {
      merged.properties = mergeRecords(
        membersBeside(next, previous),
        previous.properties ?? {},
        `${pointer}/properties`,
      );
    }
    if (next.required) merged.required = next.required.filter((key) => previous.required?.includes(key));
    if (next.items && previous.items) merged.items = merge(next.items, previous.items, `${pointer}/items`);
    if (next.allOf) {
      merged.allOf = next.allOf.map((part, at) => merge(part, previous.allOf?.[at] ?? part, `${pointer}/allOf/${at}`));
    }
    const nextRest = next.additionalProperties;
    const previousRest =
      Object.keys(next.properties ?? {}).length > 0 ? restOf(previous) : previous.additionalProperties;
    if (typeof nextRest === 'object' && typeof previousRest === 'object') {
      merged.additionalProperties = merge(nextRest, previousRest, `${pointer}/additionalProperties`);
    } else if (previousRest && !nextRest) {
      merged.additionalProperties = previousRest;
    } else if (nextRest === false && previousRest === undefined) {
      delete merged.additionalProperties;
    }
    return merged;
  }

  return mergeRecords(newer, older, '');
}

/** The constants that tell an object from the others in a union. */
const tagsOf = ({ properties }: Schema): { type: unknown; method: unknown } => ({
  type: properties?.type?.const,
  method: properties?.method?.const,
});

/**
 * The schema of the members that an object does not name. The type of one that names none takes any member: that gives
 * `true`, since after an explicit `{}` added members lose their types.
 */
const restOf = ({ type, properties = {}, additionalProperties }: Schema): Schema['additionalProperties'] =>
  additionalProperties ?? (type === 'object' && Object.keys(properties).length === 0 ? true : undefined);

/** The members of `next`. If `previous` allowed any extra member, those that `next` adds may still hold any value. */
function membersBeside({ properties = {} }: Schema, previous: Schema): Definitions {
  if (!isDeepStrictEqual(previous.additionalProperties, {})) return properties;
  return mapValues(properties, (member, name) => (previous.properties?.[name] ? member : {}));
}

const structure = ['type', 'properties', 'required', 'additionalProperties', 'items', 'allOf'];

/** `next`, with the looser of each bound, and without any other rule that `previous` does not have too. */
function withSharedLimits(next: Schema, previous: Schema): Schema {
  const kept = Object.entries(next).flatMap(([keyword, value]) => {
    const other = previous[keyword];
    if (structure.includes(keyword) || isAnnotation(keyword) || isDeepStrictEqual(value, other))
      return [[keyword, value]];
    if (typeof value !== 'number' || typeof other !== 'number' || !/min|max/i.test(keyword)) return [];
    return [[keyword, /min/i.test(keyword) ? Math.min(value, other) : Math.max(value, other)]];
  });
  return Object.fromEntries(kept);
}

/** TypeScript has one type for both kinds of number. */
const typesOf = ({ type = [] }: Schema): string[] => [
  ...new Set([type].flat().map((each) => (each === 'integer' ? 'number' : each))),
];

function union<Item>(first: readonly Item[], second: readonly Item[]): Item[] {
  return [...first, ...second.filter((item) => !first.some((other) => isDeepStrictEqual(item, other)))];
}
