import { isRecord, type JsonRecord } from '../json.js';
import { isAssertion } from '../keywords.js';
import { referenceResolver } from '../references.js';
import { subschemas } from '../walk.js';
import { everyKeyword, type Outline, outlineOf } from './outline.js';

/** No more lazy schemas than this are followed, as each may make a new one without end. */
const mostLazySchemas = 100;

/**
 * Loosens the output JSON Schema of a zod 3 or Valibot schema wherever the real output may not fit it: after a
 * transform, as a fallback, or as an `undefined` item. A part that cannot be matched with its schema is loosened whole.
 */
export function loosenOutlined(schema: unknown, root: JsonRecord): void {
  const outlines = outlinesIn(schema);
  const of = (part: unknown): Outline => outlines.get(part) ?? { children: [] };
  const isHole = (part: unknown): boolean => {
    const { mayBeUndefined, layout, children, getter } = of(part);
    return mayBeUndefined || (!getter && /same|nullable|union/.test(`${layout}`) && children.some(isHole));
  };
  const hasHoles = ({ layout, children }: Outline): boolean => /list|tuple/.test(`${layout}`) && children.some(isHole);

  // These are the schemas whose output may not fit their JSON Schema. The loop adds every schema that contains one.
  const loose = new Set([...outlines].filter(([, each]) => each.breaks || hasHoles(each)).map(([part]) => part));
  if (loose.size === 0) return;
  for (const inner of loose) for (const [part, { children }] of outlines) if (children.includes(inner)) loose.add(part);

  function visit(part: unknown, json: unknown): void {
    if (!loose.has(part) || !isRecord(json)) return;
    const outline = of(part);
    const places = placesIn(json, outline);
    if (outline.breaks || !places) drop(json, json.type === 'string' ? outline.breaks : undefined);
    else for (const [child, place] of places) (hasHoles(outline) && isHole(child) ? open : visit)(child, place);
  }
  const open = (_: unknown, json: unknown): void => drop(Object(json));
  visit(schema, root);

  // A converter may write a reused schema as a `$ref` to its first use, which loosening may have removed.
  const resolve = referenceResolver(root);
  for (const { schema: json } of subschemas(root))
    if (typeof json.$ref === 'string' && resolve(json.$ref) === undefined) delete json.$ref;
}

function outlinesIn(root: unknown): Map<unknown, Outline> {
  const outlines = new Map<unknown, Outline>();
  const parts = new Set([root]);
  let lazies = 0;
  for (const part of parts) {
    const found = outlineOf(part);
    const outline = found.getter && lazies++ < mostLazySchemas ? { ...found, children: [found.getter()] } : found;
    outlines.set(part, outline);
    for (const child of outline.children) parts.add(child);
  }
  return outlines;
}

/** Each child with its description, or `undefined` if `json` is not laid out as expected. */
function placesIn(json: JsonRecord, { members, layout, children }: Outline): [unknown, unknown][] | undefined {
  const { properties, items, prefixItems = items, anyOf } = json;
  if (members && isRecord(properties)) return Object.entries(members).map(([key, child]) => [child, properties[key]]);
  const pair = Array.isArray(anyOf) && anyOf.length === 2 ? anyOf.slice(0, 1) : undefined;
  const places = layout && { same: [json], nullable: pair, union: anyOf, list: [items], tuple: prefixItems }[layout];
  if (!Array.isArray(places) || places.length !== children.length || !places.every(isRecord)) return undefined;
  return children.map((child, at) => [child, places[at]]);
}

function drop(json: JsonRecord, keywords = everyKeyword): void {
  for (const name of Object.keys(json)) if (isAssertion(name) && keywords.test(name)) delete json[name];
}
