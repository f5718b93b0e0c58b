import { type Leniency, widen } from '../../src/json-schema/check/widen.js';
import { dialectOf } from '../../src/json-schema/keywords.js';
import { anySchema, anything, type Linked, link, nothing, type Part } from '../../src/json-schema/link.js';
import { toPointer } from '../../src/json-schema/pointer.js';
import { breadthOf } from '../../src/json-schema/usable.js';
import { mapChildren } from '../../src/json-schema/walk.js';
import { assertKeywords, assertPatterns } from '../../src/json-schema/well-formed.js';
import { isLargerThan, isRecord, type JsonRecord, jsonCopy, nestsDeeperThan, quote } from '../../src/protocol/json.js';
import { GenerateError } from '../problems.js';
import { type Definitions, refTo, type Schema } from '../schema.js';
import { createNamer } from './names.js';

const limits = { bytes: 1024 * 1024, depth: 100, parts: 20_000, definitions: 1_000, weight: 4_000_000 };

/**
 * A schema that is safe to give to an emitter. It is in 2020-12 form, and has only known keywords, each with a value
 * of the right shape. Every `$ref` is `#/$defs/<Identifier>` or the meta-schema, and only the root has `$defs`. `true`
 * is written `{}`, and `false` is `{ not: {} }`, but for the keywords that close an object. Names and texts are still
 * the author's own.
 */
export type CleanSchema = Schema & { $defs?: Definitions };

/**
 * Copies the known keywords of an untrusted schema of any dialect. Throws, naming the place, if it is unusable.
 * @param leniency The keywords to drop, when the schema is for a validator.
 */
export function sanitizeSchema(root: unknown, leniency?: Leniency): CleanSchema {
  if (!isRecord(root)) throw new GenerateError('the schema is not an object');
  if (nestsDeeperThan(root, limits.depth)) throw new GenerateError(`the schema nests over ${limits.depth} deep`);
  if (isLargerThan(JSON.stringify(root), limits.bytes))
    throw new GenerateError(`the schema is over ${limits.bytes} bytes`);

  dialectOf(root);
  const linked = link(jsonCopy(root));
  if (linked.targets.size > limits.definitions)
    throw new GenerateError(`the schema refers to over ${limits.definitions} definitions`);
  for (const place of linked.parts.values()) {
    assertKeywords(place);
    if (leniency?.patterns) assertPatterns(place);
  }
  breadthOf(linked);
  if (leniency) widen(linked, leniency);
  return unlink(linked);
}

/** Writes the graph as a document again, with a definition for each part that is referred to. */
function unlink({ root, parts, targets }: Linked): CleanSchema {
  const nameFor = createNamer();
  const names = new Map<Part, string>();
  const looksAtItems = [...parts.keys()].some(({ unevaluatedItems }) => unevaluatedItems);
  let count = 0;
  let weight = 0;

  function refer(target: Part): Schema {
    if (target === anySchema) return { $ref: 'https://json-schema.org/draft/2020-12/schema' };
    const name = names.get(target) ?? nameFor(targets.get(target)?.split(/[/#]/).at(-1) || 'Root');
    names.set(target, name);
    return refTo(name);
  }

  function clean(part: Part, path: string): Schema {
    if (++count > limits.parts) throw new GenerateError(`the schema has over ${limits.parts} parts`);
    const { ref, type, ...rest } = mapChildren(part, (child, step) => {
      if (step[1] !== undefined && /\p{Cs}/u.test(step[1]))
        throw new GenerateError(`${quote(`${path}/${step[0]}`)} must be a map from well-formed names to schemas`);
      const isFlag = /^(additional|unevaluated)Properties$/.test(step[0]) && (child === anything || child === nothing);
      return isFlag ? child === anything : clean(child as Part, path + toPointer(step as readonly string[]));
    });
    const copy = {
      ...(ref && refer(ref)),
      ...(type && { type: type.length === 1 ? type[0] : type }),
      ...rest,
    } as Schema;
    weight += weightOf(copy, path);
    if (weight > limits.weight) throw new GenerateError('the schema would make too much code');
    if (copy.enum?.length === 0 || type?.length === 0 || part.anyOf?.length === 0 || part.oneOf?.length === 0)
      return { not: {} };
    return part.contains && looksAtItems && parts.get(part)?.dialect !== 2020 ? withSilentContains(copy) : copy;
  }

  const body = clean(root, '');
  const $defs: Definitions = {};
  // Cleaning one target may add more, which this loop then reaches.
  for (const [target, name] of names) $defs[name] = clean(target, `/$defs/${name}`);
  return names.size === 0 ? body : { ...body, $defs };
}

/** Before 2020-12, items that `contains` matches do not count as evaluated. A double `not` keeps that behaviour. */
function withSilentContains({ contains, minContains = 1, maxContains, ...rest }: Schema): Schema {
  const rule = { contains, minContains, ...(maxContains !== undefined && { maxContains }) };
  return { ...rest, allOf: [...(rest.allOf ?? []), { not: { not: rule } }] };
}

/**
 * Estimates the size of a part's precompiled check, which repeats the part's path in each rule, and the list of
 * dependencies for each name in it.
 */
function weightOf({ required = [], dependentRequired = {} }: Schema, path: string): number {
  const dependents = Object.values(dependentRequired as JsonRecord).flat().length;
  return (1 + required.length + dependents) * path.length + dependents * JSON.stringify(dependentRequired).length;
}
