import { isRecord, type JsonRecord, jsonCopy } from '../../json-schema/json.js';
import { keywordOf } from '../../json-schema/keywords.js';
import { follow, fragmentOf, fromPointer } from '../../json-schema/pointer.js';
import { withoutUnusedDefinitions } from '../../json-schema/unused.js';
import { eachChild, subschemas } from '../../json-schema/walk.js';
import type { ObjectSchema } from './plain.js';

/** How much may be copied into one schema. Definitions that share others could double it at each level. */
const mostCharacters = 10_000;

/**
 * Writes out references, outermost first, and spells `oneOf` as `anyOf`, since Ollama shows a model `{}` for either.
 * A reference stays where it recurs, or would pass the limit.
 * @param root Its references must all lead into its definitions, which are not changed.
 */
export function inlined(root: ObjectSchema): ObjectSchema {
  // A copy of a part that names itself would make the name ambiguous.
  if (subschemas(root).some(({ schema, parent }) => parent && (schema.$id ?? schema.$anchor ?? schema.$dynamicAnchor)))
    return root;
  const copy = jsonCopy(root);
  let room = mostCharacters;
  /** Many parts may refer to one definition that is too long to copy. */
  const texts = new Map<JsonRecord, string>();
  /** Each part, with the schemas that were written out on the way to it. It grows while it is read. */
  const parts = new Map<JsonRecord, readonly JsonRecord[]>([[copy, []]]);
  for (const [part, above] of parts) {
    const open = [...above];
    for (let target = targetOf(part, root); target && !open.includes(target); target = targetOf(part, root)) {
      const text = texts.get(target) ?? JSON.stringify(target);
      texts.set(target, text);
      if (text.length > room) break;
      room -= text.length;
      open.push(target);
      delete part.$ref;
      delete part.allOf;
      Object.assign(part, { ...JSON.parse(text), ...part });
    }
    if (part.oneOf && !part.anyOf) {
      part.anyOf = part.oneOf;
      delete part.oneOf;
    }
    eachChild(part, (child, [keyword]) => {
      if (isRecord(child) && keywordOf(keyword)?.role !== 'location') parts.set(child, open);
    });
  }
  return withoutUnusedDefinitions(copy);
}

/** The schema that `part` only stands for, by `$ref` or as the one branch of an `allOf`, adding no rule of its own. */
function targetOf({ $ref, allOf, ...beside }: JsonRecord, root: JsonRecord): JsonRecord | undefined {
  const referred = /^#\//.test(String($ref)) && follow(root, fromPointer(fragmentOf(String($ref))));
  const [target, ...others] = [$ref === undefined ? [] : [referred], allOf ?? []].flat();
  if (!isRecord(target) || others.length > 0) return undefined;
  return Object.keys(beside).some((name) => isRule(name) && beside[name] !== target[name]) ? undefined : target;
}

function isRule(name: string): boolean {
  const keyword = keywordOf(name);
  return keyword !== undefined && keyword.role !== 'annotation';
}
