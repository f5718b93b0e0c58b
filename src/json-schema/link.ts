import { isRecord, type JsonRecord } from './json.js';
import { type Dialect, keywordOf } from './keywords.js';
import { fragmentOf } from './pointer.js';
import { metaSchema, type Place, type Resource, referenceKeywords, SchemaIndex } from './references.js';
import { eachChild, mapChildren } from './walk.js';

/** Dynamic references make a copy of a schema for each way in which they can be bound. */
const mostParts = 200_000;

type Named = Record<string, Part>;
type Bound =
  `${'min' | 'max'}${'imum' | 'Length' | 'Items' | 'Properties' | 'Contains'}` | `exclusiveM${'in' | 'ax'}imum`;

/** A schema in 2020-12 form, with known keywords only, whose reference has been replaced by what it leads to. */
export interface Part extends Partial<Record<Bound | 'multipleOf', number>> {
  ref?: Part;
  type?: string[];
  const?: unknown;
  enum?: unknown[];
  pattern?: string;
  allOf?: Part[];
  anyOf?: Part[];
  oneOf?: Part[];
  not?: Part;
  if?: Part;
  then?: Part;
  else?: Part;
  required?: string[];
  properties?: Named;
  patternProperties?: Named;
  additionalProperties?: Part;
  unevaluatedProperties?: Part;
  propertyNames?: Part;
  dependentRequired?: Record<string, string[]>;
  dependentSchemas?: Named;
  prefixItems?: Part[];
  items?: Part;
  unevaluatedItems?: Part;
  contains?: Part;
  uniqueItems?: boolean;
}

/** What `true`, `false` and a standard meta-schema become. */
export const anything: Part = {};
export const nothing: Part = { not: anything };
export const anySchema: Part = { type: ['object', 'boolean'] };

export interface Linked {
  readonly root: Part;
  /** Every part that can apply to a value, and where it was written. */
  readonly parts: ReadonlyMap<Part, Place>;
  /** The parts that references lead to, each with one such reference. */
  readonly targets: ReadonlyMap<Part, string>;
}

/** The dynamic anchors in force, of which the outermost wins, and the parts that have been made under them. */
interface Scope {
  readonly anchors: ReadonlyMap<string, JsonRecord>;
  readonly parts: Map<JsonRecord, Part>;
  readonly inner: Map<Resource, Scope>;
}

/** Turns a well-formed schema of any dialect into a graph in which no reference is left to resolve, dynamic or not. */
export function link(schema: JsonRecord, index = new SchemaIndex(schema)): Linked {
  const parts = new Map<Part, Place>();
  const targets = new Map<Part, string>();
  const pending: [Part, Place, Scope][] = [];
  let size = 0;

  function scopeOf(anchors: Scope['anchors']): Scope {
    size += anchors.size;
    return { anchors, parts: new Map(), inner: new Map() };
  }

  function enter(outer: Scope, resource: Resource): Scope {
    let scope = outer.inner.get(resource);
    if (scope) return scope;
    size += resource.dynamicAnchors.size;
    const addsAnchors = [...resource.dynamicAnchors.keys()].some((name) => !outer.anchors.has(name));
    scope = addsAnchors ? scopeOf(new Map([...resource.dynamicAnchors, ...outer.anchors])) : outer;
    outer.inner.set(resource, scope);
    return scope;
  }

  function partOf(given: JsonRecord | boolean, outer: Scope): Part {
    if (typeof given === 'boolean') return given ? anything : nothing;
    if (given === metaSchema) return anySchema;
    const place = index.places.get(given) as Place;
    const scope = enter(outer, place.resource);
    let part = scope.parts.get(given);
    if (part) return part;
    if (++size > mostParts) throw new RangeError(`the schema has over ${mostParts} parts`);
    part = {};
    scope.parts.set(given, part);
    parts.set(part, place);
    pending.push([part, place, scope]);
    return part;
  }

  function refer(part: Part, place: Place, keyword: string, scope: Scope): void {
    let target = index.targetOf(place, keyword);
    if (target === undefined) return;
    const reference = place.at.schema[keyword] as string;
    if (keyword !== '$ref' && isRecord(target)) {
      const name = fragmentOf(reference);
      const isDynamic = index.places.get(target)?.resource.dynamicAnchors.get(name) === target;
      if (isDynamic) target = scope.anchors.get(name) ?? target;
    }
    const ref = partOf(target, scope);
    if (!targets.has(ref)) targets.set(ref, reference);
    // A part has room for one reference, and a schema may have a dynamic one besides.
    const holder: Part = part.ref ? {} : part;
    if (holder !== part) part.allOf = [...(part.allOf ?? []), holder];
    holder.ref = ref;
    parts.set(holder, place);
  }

  const root = partOf(schema, scopeOf(new Map()));
  for (const [part, place, scope] of pending) {
    const known = modernized(knownKeywords(place.at.schema, place.dialect));
    Object.assign(
      part,
      mapChildren(known, (child) => partOf(child, scope)),
    );
    for (const keyword of referenceKeywords) refer(part, place, keyword, scope);
  }
  return { root, parts, targets };
}

function knownKeywords(schema: JsonRecord, dialect: Dialect): JsonRecord {
  // Draft-07 ignores whatever stands beside a reference.
  const isReference = dialect === 7 && schema.$ref !== undefined;
  const known: JsonRecord = {};
  for (const [name, value] of Object.entries(schema)) {
    const keyword = name.startsWith('$') ? undefined : keywordOf(name, dialect);
    if (!keyword?.accepts(value) || keyword.role === 'location') continue;
    if (!isReference || keyword.role === 'annotation') known[name] = value;
  }
  if (known.type) known.type = [...new Set([known.type, schema.nullable === true ? 'null' : []].flat())];
  return known;
}

/** Rewrites the older forms of tuples and dependencies, in this one schema. It need not be valid. */
export function modernized({ additionalItems, dependencies, ...schema }: JsonRecord): JsonRecord {
  if (Array.isArray(schema.items)) {
    schema.prefixItems = schema.items;
    if (additionalItems === undefined) delete schema.items;
    else schema.items = additionalItems;
  }
  if (!isRecord(dependencies)) return schema;
  for (const keyword of ['dependentRequired', 'dependentSchemas']) {
    const moved = Object.entries(dependencies).filter(
      ([, rule]) => Array.isArray(rule) === (keyword === 'dependentRequired'),
    );
    if (moved.length > 0) schema[keyword] = { ...Object(schema[keyword]), ...Object.fromEntries(moved) };
  }
  return schema;
}

/** The parts directly inside `part`, and its `$ref` target. With `inPlace`, only those that check the same value. */
export function childrenOf(part: Part, inPlace = false): Part[] {
  const children = part.ref ? [part.ref] : [];
  eachChild(part, (child, [keyword]) => {
    if (!inPlace || keywordOf(keyword)?.role === 'inPlace') children.push(child as Part);
  });
  return children;
}
