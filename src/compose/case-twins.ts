/**
 * Go and .NET read JSON's keys in any case, and keep the last. So an upstream may take `Name` for the `name` that the
 * gateway has checked, or `Force` for a hidden `force`. Such a key is a twin, and is never passed on.
 */
import { isContainer } from '../json-schema/json.js';
import { referenceResolver, withIncluded } from '../json-schema/references.js';
import { issuePath } from '../json-schema/wording.js';
import { describeIssues } from '../protocol/issues.js';
import { isRecord, type JsonRecord, quote } from '../protocol/json.js';
import { caseless } from '../protocol/support/spelling.js';
import { ArgumentFailure } from '../server/pipeline/outcome.js';

const byCaseless = (keys: Iterable<string>): Map<string, string> =>
  new Map(Array.from(keys, (key) => [caseless(key), key]));

/** The params of a completion that hold more of them. */
const holders = ['ref', 'argument', 'context'];
/** The params that a gateway routes by, checks, replaces or holds back. */
const guarded = /* @__PURE__ */ byCaseless([
  ...holders,
  ...['name', 'uri', 'type', 'arguments', 'task', '_meta', 'inputResponses', 'requestState'],
]);

/** The params of one of the protocol's requests, less twins, which mean nothing in the protocol. */
export function withoutTwins(params: JsonRecord): JsonRecord {
  const kept = Object.entries(params).filter(([key]) => (guarded.get(caseless(key)) ?? key) === key);
  return Object.fromEntries(
    kept.map(([key, value]) => [key, holders.includes(key) && isRecord(value) ? withoutTwins(value) : value]),
  );
}

/** A failure if the arguments hold a twin of a declared member, at any depth. It may be a slip, so it is not dropped. */
export function twinFailure(args: unknown, schema: JsonRecord): ArgumentFailure | undefined {
  const twin = isContainer(args) && new Places(schema).of([schema]).twinIn(args);
  if (!twin) return undefined;
  const issue = { path: issuePath(twin.path), message: `is not known. Did you mean ${quote(twin.meant)}?` };
  return new ArgumentFailure(`Invalid arguments: ${describeIssues([issue])}`);
}

type Resolve = (reference: string) => unknown;

/** A resolver indexes its whole schema, so it is kept for as long as the tool's description is. */
const resolvers = new WeakMap<JsonRecord, Resolve>();
const shaping = ['properties', 'additionalProperties', 'items', 'prefixItems', 'additionalItems'];

/** Gives one `Place` for each set of schemas, however many paths through a recursive schema lead to it. */
class Places {
  readonly #resolve: Resolve;
  readonly #ids = new Map<JsonRecord, number>();
  readonly #byIds = new Map<string, Place>();

  constructor(root: JsonRecord) {
    this.#resolve = resolvers.get(root) ?? referenceResolver(root);
    resolvers.set(root, this.#resolve);
  }

  of(schemas: readonly unknown[]): Place {
    // The set grows as it is walked.
    const all = new Set(withIncluded(schemas, this.#resolve));
    for (const part of all) {
      const conditional = [part.then, part.else, ...Object.values(part.dependentSchemas ?? {})].filter(isRecord);
      for (const each of withIncluded(conditional, this.#resolve)) all.add(each);
    }
    const parts = [...all].filter((part) => shaping.some((keyword) => part[keyword]));
    for (const part of parts) if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    const ids = parts.map((part) => this.#ids.get(part)).join();
    const place = this.#byIds.get(ids) ?? new Place(parts, this);
    this.#byIds.set(ids, place);
    return place;
  }
}

interface Twin {
  readonly path: string[];
  readonly meant: string;
}

/** What the schemas of one place in a value declare. */
class Place {
  readonly #places: Places;
  /** The schemas of each declared member. */
  readonly #members = new Map<string, unknown[]>();
  readonly #spellings: Map<string, string>;
  /** The schemas of a map's values. */
  readonly #others: unknown[];
  /** The schemas of each of a tuple's items, and last those of all further items. */
  readonly #items: unknown[][];
  readonly #inner = new Map<unknown[], Place>();

  constructor(parts: readonly JsonRecord[], places: Places) {
    for (const [key, schema] of parts.flatMap(({ properties }) => Object.entries(Object(properties)))) {
      if (!this.#members.get(key)?.push(schema)) this.#members.set(key, [schema]);
    }
    this.#places = places;
    this.#spellings = byCaseless(this.#members.keys());
    this.#others = parts.map((part) => part.additionalProperties).filter(isRecord);
    const lists = parts.map(({ prefixItems = [], items, additionalItems }) =>
      Array.isArray(items) ? [...items, additionalItems] : [...[prefixItems].flat(), items],
    );
    const length = lists.reduce((longest, list) => Math.max(longest, list.length), 1);
    this.#items = Array.from({ length }, (_, at) => lists.map((list) => list[at] ?? list.at(-1)).filter(isRecord));
  }

  twinIn(value: object): Twin | undefined {
    if (Array.isArray(value)) {
      for (let at = 0; at < value.length; at++) {
        const twin = this.#twinUnder(at, value[at], this.#items[Math.min(at, this.#items.length - 1)] as unknown[]);
        if (twin) return twin;
      }
      return undefined;
    }
    for (const [key, member] of Object.entries(value)) {
      const declared = this.#members.get(key);
      const meant = !declared && this.#spellings.get(caseless(key));
      const twin = meant ? { path: [key], meant } : this.#twinUnder(key, member, declared ?? this.#others);
      if (twin) return twin;
    }
    return undefined;
  }

  #twinUnder(key: string | number, member: unknown, schemas: unknown[]): Twin | undefined {
    if (!isContainer(member) || schemas.length === 0) return undefined;
    const place = this.#inner.get(schemas) ?? this.#places.of(schemas);
    this.#inner.set(schemas, place);
    const twin = place.twinIn(member);
    twin?.path.unshift(String(key));
    return twin;
  }
}
