import { isRecord, type JsonRecord, quote } from './json.js';
import { type Dialect, dialectAt, isSchema, keywordOf } from './keywords.js';
import { follow, fragmentOf, fromPointer, toPointer } from './pointer.js';
import { eachChild, type Subschema, subschemas } from './walk.js';

/** Every reference is resolved against an `$id`'s address, so a very long one would slow them all. */
const longestAddress = 2_000;
/** The address of a schema that has no `$id`. */
const unnamed = 'schema://unnamed/';

export const referenceKeywords = ['$ref', '$dynamicRef', '$recursiveRef'] as const;

/** What a reference to one of the three standard meta-schemas leads to. It accepts any well-formed schema. */
export const metaSchema: JsonRecord = { type: ['object', 'boolean'] };

/** The root, or a schema with an `$id`. The references inside it are resolved against its address. */
export interface Resource {
  readonly root: Subschema;
  readonly address: string;
  /** How many resources it lies in. */
  readonly depth: number;
  readonly anchors: Map<string, JsonRecord>;
  /** `$recursiveAnchor` is the one named `''`. */
  readonly dynamicAnchors: Map<string, JsonRecord>;
}

export interface Place {
  readonly at: Subschema;
  readonly resource: Resource;
  readonly dialect: Dialect;
}

/** Finds what the references of one schema lead to, by pointer, anchor or `$id`. Nothing is ever fetched. */
export class SchemaIndex {
  /** Each object schema, the root first. It grows when a pointer leads into an unknown keyword like `components`. */
  readonly places = new Map<JsonRecord, Place>();
  readonly #resources = new Map<string, Resource>();
  readonly #root: JsonRecord;

  constructor(root: JsonRecord) {
    this.#root = root;
    this.#add(root, [], undefined);
  }

  /** The schema that `reference` names when it is written in `from`, or `undefined`. */
  resolve(reference: string, from: JsonRecord = this.#root): JsonRecord | boolean | undefined {
    const [document = ''] = reference.split('#', 1);
    const here = (this.places.get(from) as Place).resource;
    const resource = document
      ? (this.#resources.get(absolute(document, here.address)) ?? this.#resources.get(absolute(document, unnamed)))
      : here;
    if (!resource) return dialectAt(reference) && metaSchema;
    const fragment = fragmentOf(reference);
    if (/^[^/]/.test(fragment)) return resource.anchors.get(fragment);

    const keys = fromPointer(fragment);
    let target: unknown = resource.root.schema;
    let outer: Place | undefined;
    for (const key of keys) {
      outer = this.places.get(target as JsonRecord) ?? outer;
      target = follow(target, [key]);
    }
    if (isRecord(target) && !this.places.has(target)) this.#add(target, [...resource.root.path, ...keys], outer);
    return isSchema(target) ? (target as JsonRecord | boolean) : undefined;
  }

  /** What a reference keyword of a schema leads to, if it has that keyword. Throws, naming the place, if nowhere. */
  targetOf({ at, dialect }: Place, keyword: string): JsonRecord | boolean | undefined {
    const reference = at.schema[keyword];
    if (reference === undefined || !keywordOf(keyword, dialect)) return undefined;
    const target = typeof reference === 'string' ? this.resolve(reference, at.schema) : undefined;
    if (target !== undefined) return target;
    const named = typeof reference === 'string' ? quote(reference) : 'it';
    throw faultAt(at, keyword, `a reference into this schema, which ${named} is not (fetching is not supported)`);
  }

  #add(root: JsonRecord, path: readonly string[], around: Place | undefined): void {
    for (const at of subschemas(root, path)) {
      const { schema, parent } = at;
      if (this.places.has(schema)) continue;
      const outer = parent ? this.places.get(parent.schema) : around;
      const dialect = dialectAt(schema.$schema) ?? outer?.dialect ?? 2020;
      // Draft-07 ignores what stands beside a reference, but a document still has its address.
      const isIgnored = dialect === 7 && schema.$ref !== undefined && schema.$schema === undefined;
      const id = typeof schema.$id === 'string' && !isIgnored ? schema.$id : '';
      const resource = outer && !/^[^#]/.test(id) ? outer.resource : this.#open(at, id, outer?.resource);
      this.places.set(schema, { at, resource, dialect });

      const { $anchor, $dynamicAnchor, $recursiveAnchor } = schema;
      for (const name of [id && fragmentOf(id), $anchor, $dynamicAnchor])
        if (name && typeof name === 'string') resource.anchors.set(name, schema);
      if (typeof $dynamicAnchor === 'string') resource.dynamicAnchors.set($dynamicAnchor, schema);
      if ($recursiveAnchor === true && resource.root === at) resource.dynamicAnchors.set('', schema);
    }
  }

  #open(root: Subschema, id: string, outer: Resource | undefined): Resource {
    const address = id ? absolute(id.split('#', 1)[0] as string, outer?.address ?? unnamed) : unnamed;
    if (address.length > longestAddress) throw faultAt(root, '$id', `at most ${longestAddress} characters long`);
    const depth = outer ? outer.depth + 1 : 0;
    const resource: Resource = { root, address, depth, anchors: new Map(), dynamicAnchors: new Map() };
    // A schema that its author used twice is written out twice, `$id` and all.
    if (!this.#resources.has(address)) this.#resources.set(address, resource);
    return resource;
  }
}

function absolute(reference: string, base: string): string {
  return URL.canParse(reference, base) ? new URL(reference, base).href : reference;
}

export function faultAt({ path }: Subschema, keyword: string, expected: string): Error {
  return new TypeError(`${quote(toPointer([...path, keyword]))} must be ${expected}`);
}

/** Gives the function that finds what a `$ref` of `root` names, or `undefined`. */
export function referenceResolver(root: JsonRecord): (reference: string) => unknown {
  let index: SchemaIndex | undefined;
  return (reference) => {
    index ??= new SchemaIndex(root);
    return index.resolve(reference);
  };
}

/** The object schemas among `starts`, and those that they include through unions, `allOf` and `$ref`. */
export function withIncluded(starts: readonly unknown[], resolve: (reference: string) => unknown): JsonRecord[] {
  // The set grows as it is walked.
  const schemas = new Set(starts);
  for (const schema of schemas) {
    const { anyOf, oneOf, allOf, $ref } = Object(schema);
    for (const part of [anyOf, oneOf, allOf, typeof $ref === 'string' && resolve($ref)].flat()) schemas.add(part);
  }
  return [...schemas].filter(isRecord);
}

/** The object schemas that can apply to a value, starting from `starts`: not the definitions that nothing refers to. */
export function reachableIn(root: JsonRecord, starts: readonly unknown[] = [root]): Subschema[] {
  const index = new SchemaIndex(root);
  const found = new Set<Subschema>();
  function add(schema: unknown): void {
    const place = index.places.get(schema as JsonRecord);
    if (place) found.add(place.at);
  }
  starts.forEach(add);
  for (const { schema } of found) {
    eachChild(schema, (child, [keyword]) => keywordOf(keyword)?.role !== 'location' && add(child));
    for (const keyword of referenceKeywords)
      if (typeof schema[keyword] === 'string') add(index.resolve(schema[keyword], schema));
  }
  return [...found];
}
