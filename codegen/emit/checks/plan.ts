import type { Overlay } from '../../overlay.js';
import type { Warn } from '../../problems.js';
import { type Definitions, isAnnotation, mapChildren, mapValues, refName, resolve, type Schema } from '../../schema.js';
import { valueSource } from '../../user-schema/text.js';
import { checkName } from './compile.js';
import { type KeywordCall, splitKeywords } from './keywords.js';

/** A union that one member's value decides: the check to call for each value, and for the member's absence. */
export interface Tagged {
  readonly tag: string;
  readonly cases: readonly (readonly [value: unknown, check: string])[];
  readonly absent?: string;
}

/**
 * One alternative of a union with no tag. `sign` is a required member that no other alternative declares. If an invalid
 * value has that member, only this alternative's errors are reported.
 */
export interface Alternative {
  readonly check: string;
  readonly sign?: string | undefined;
}

/** One check, as a schema to compile or the source of a call of `keywordChecks`, and the checks that it calls. */
export type PlannedCheck = { readonly calls: ReadonlySet<string> } & ({ schema: Schema } | { source: string });

export type CheckRules = Pick<Overlay, 'checkedAs' | 'checkedWhenRead'>;

const checkedKeywords = new Set([
  ...['type', 'const', 'enum', 'properties', 'required', 'additionalProperties', 'items', 'allOf'],
  ...['minimum', 'maximum', 'minItems', 'maxItems'],
]);

/**
 * Plans one function for each definition, and one (`Name$1`) for each unnamed alternative of a union. References and
 * unions become the keywords `call`, `either` and `tagged`, so no function ever has to undo a failure.
 * The `shared` definitions have their checks elsewhere.
 */
export function planChecks(
  original: Definitions,
  rules: CheckRules,
  warn: Warn,
  shared: Definitions = {},
): Map<string, PlannedCheck> {
  const definitions = mapValues({ ...shared, ...original }, (definition, name) => rules.checkedAs[name] ?? definition);
  const plans = new Map<string, PlannedCheck>();
  const unnamed = new Map<string, string>();

  function unnamedCheck(owner: string, what: unknown, make: (name: string) => void): string {
    const key = JSON.stringify(what);
    const known = unnamed.get(key);
    if (known !== undefined) return known;
    const name = `${owner.split('$')[0]}$${unnamed.size + 1}`;
    unnamed.set(key, name);
    make(name);
    return name;
  }

  function planKeyword(name: string, [keyword, ...args]: KeywordCall): void {
    const calls = new Set<string>();
    const sources = args.map((arg) => {
      if ('json' in arg) return valueSource(arg.json);
      const check = refName(arg.schema) ?? unnamedCheck(name, arg.schema, (made) => plan(made, arg.schema));
      calls.add(check);
      return `() => ${checkName(check)}`;
    });
    plans.set(name, { source: `keywordChecks.${keyword}(${sources.join(', ')})`, calls });
  }

  function plan(name: string, definition: Schema): void {
    const calls = new Set<string>();

    function checkOf(schema: Schema): string {
      const check = refName(schema) ?? unnamedCheck(name, schema, (made) => plan(made, schema));
      calls.add(check);
      return check;
    }

    function checkOfKeyword(call: KeywordCall): string {
      const check = unnamedCheck(name, call, (made) => planKeyword(made, call));
      calls.add(check);
      return check;
    }

    const checkOfAny = (options: Schema[]): string =>
      checkOf(options.length === 1 ? (options[0] ?? {}) : { anyOf: options });

    function lowerUntagged(options: Schema[]): Schema {
      const shapes = options.map((option) => resolve(option, definitions));
      const declaredOnce = (key: string): boolean =>
        shapes.filter((shape) => Object.hasOwn(shape.properties ?? {}, key)).length === 1;
      const either = options.map(
        (option, index): Alternative => ({ check: checkOf(option), sign: shapes[index]?.required?.find(declaredOnce) }),
      );
      return { either };
    }

    function lowerUnion(options: Schema[]): Schema {
      const objects = options.filter((option) => resolve(option, definitions).type === 'object');
      const tag = findTag(objects.map((option) => resolve(option, definitions)));
      if (tag === undefined) return lowerUntagged(options);
      const others = options.filter((option) => !objects.includes(option));
      if (others.length > 0) return lowerUntagged([{ anyOf: objects }, ...others]);

      const valuesOf = (option: Schema): unknown[] => tagValues(resolve(option, definitions), tag) ?? [];
      const having = (value: unknown): Schema[] => options.filter((option) => valuesOf(option).includes(value));
      const values = [...new Set(options.flatMap(valuesOf))];
      const untagged = options.filter((option) => !resolve(option, definitions).required?.includes(tag));
      // A case that rules out no alternative would be this same union, and call itself without end.
      if ([untagged, ...values.map(having)].some(({ length }) => length === options.length))
        return lowerUntagged(options);

      const cases = values.map((value) => [value, checkOfAny(having(value))] as const);
      const tagged: Tagged = { tag, cases, ...(untagged.length > 0 && { absent: checkOfAny(untagged) }) };
      return { type: 'object', tagged };
    }

    function lower(schema: Schema): Schema {
      if (typeof schema === 'boolean') return schema;
      if (isNever(schema)) return false as never;
      const target = refName(schema);
      if (target !== undefined) {
        if (rules.checkedWhenRead.includes(target)) return { type: 'object' };
        const found = resolve(schema, definitions);
        const onlyType = Object.keys(found).every((keyword) => keyword === 'type' || isAnnotation(keyword));
        return onlyType ? lower(found) : { call: checkOf(schema) };
      }

      const { inline, calls: keywordCalls } = splitKeywords(schema);
      const { anyOf, oneOf, dependencies = {}, ...rest } = inline as Schema & { oneOf?: Schema[] };
      if (oneOf) rest.allOf = [...(rest.allOf ?? []), { anyOf: oneOf }];
      if (oneOf && !areDisjoint(oneOf.map((option) => resolve(option, definitions)))) {
        keywordCalls.push(['atMostOne', ...oneOf.map((option) => ({ schema: option }))]);
      }
      const kept = Object.entries(rest).filter(([keyword]) => {
        if (!checkedKeywords.has(keyword) && !isAnnotation(keyword)) {
          warn(`${name} uses the keyword ${JSON.stringify(keyword)}, which its validator does not check.`);
        }
        return checkedKeywords.has(keyword);
      });
      const lowered = mapChildren(Object.fromEntries(kept), lower);
      // An erratum adds `_meta` last. In its usual place, the revisions' checks read alike, and so gzip better.
      if (lowered.properties?._meta) lowered.properties = { _meta: lowered.properties._meta, ...lowered.properties };
      // An error that lists the allowed values is more useful than one that names their type.
      if (valuesFitType(lowered)) delete lowered.type;
      if (keywordCalls.length > 0) lowered.also = keywordCalls.map(checkOfKeyword);
      for (const [member, rule] of Object.entries(dependencies)) {
        if (rule === false) lowered.properties = { [member]: false as never, ...lowered.properties };
        else warn(`${name} has a dependency on ${JSON.stringify(member)}, which its validator does not check.`);
      }
      if (!anyOf) return lowered;
      // An object's alternative that only requires members is an object too, and saying so makes it a shape.
      const isBare = (option: Schema): boolean => lowered.type === 'object' && `${Object.keys(option)}` === 'required';
      const union = lowerUnion(anyOf.map((option) => (isBare(option) ? { type: 'object', ...option } : option)));
      const isAtOdds = union.type !== undefined && ![lowered.type ?? 'object'].flat().includes('object');
      if (isAtOdds) return { allOf: [false as never] };
      return { ...union, ...lowered, ...(union.type !== undefined && { type: union.type }) };
    }

    plans.set(name, { schema: isNever(definition) ? { allOf: [lower(definition)] } : lower(definition), calls });
  }

  for (const [name, definition] of Object.entries(definitions)) if (name in original) plan(name, definition);
  return plans;
}

const isNever = ({ not }: Schema): boolean => JSON.stringify(not) === '{}';

/** Whether a schema lists its values, and `type` rules none of them out. */
function valuesFitType(schema: Schema): boolean {
  const types = [schema.type].flat();
  const fits = (value: unknown): boolean =>
    types.includes(value === null ? 'null' : typeof value) || (types.includes('integer') && Number.isInteger(value));
  return ('const' in schema ? [schema.const] : schema.enum)?.every(fits) ?? false;
}

/** Whether a required tag keeps any value from fitting two of these. */
export function areDisjoint(options: readonly Schema[]): boolean {
  const tag = findTag(options);
  if (tag === undefined || !options.every(({ type, required }) => type === 'object' && required?.includes(tag)))
    return false;
  const values = options.flatMap((option) => tagValues(option, tag));
  return new Set(values).size === values.length;
}

function tagValues(object: Schema, tag: string): unknown[] | undefined {
  const member = object.properties?.[tag];
  const values = member?.const === undefined ? member?.enum : [member.const];
  return tag in Object.prototype || values?.some((value) => typeof value === 'object' && value) ? undefined : values;
}

/** A member whose allowed values every alternative lists, and not all alike. */
function findTag(objects: readonly Schema[]): string | undefined {
  return Object.keys(objects[0]?.properties ?? {}).find((tag) => {
    const values = objects.map((object) => tagValues(object, tag));
    return values.every(Boolean) && new Set(values.map((each) => JSON.stringify(each))).size > 1;
  });
}
