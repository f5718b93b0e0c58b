/**
 * Go and .NET read JSON's keys in any case, and keep the last. So an upstream may take `Name` for the `name` that the
 * gateway has checked, or `Force` for a hidden `force`. Such a key is a twin, and is never passed on.
 */
import { isContainer } from '../json-schema/json.js';
import { partsOf, referenceResolver } from '../json-schema/references.js';
import { issuePath } from '../json-schema/wording.js';
import { describeIssues, type Issue } from '../protocol/issues.js';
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
  const issue = new Place([schema], referenceResolver(schema)).twinIn(args, []);
  return issue && new ArgumentFailure(`Invalid arguments: ${describeIssues([issue])}`);
}

/** What a schema declares at one place in a value. The items of a list share one, so it is worked out once. */
class Place {
  readonly #resolve: (reference: string) => unknown;
  /** The schemas of each declared member. */
  readonly #members = new Map<string, unknown[]>();
  readonly #spellings: Map<string, string>;
  /** The schemas of a list's items, and of a map's values. */
  readonly #others: unknown[];
  readonly #inner = new Map<unknown[], Place>();

  constructor(schemas: readonly unknown[], resolve: (reference: string) => unknown) {
    const parts = partsOf(schemas, resolve);
    for (const [key, schema] of parts.flatMap(({ properties }) => Object.entries(Object(properties)))) {
      if (!this.#members.get(key)?.push(schema)) this.#members.set(key, [schema]);
    }
    this.#resolve = resolve;
    this.#spellings = byCaseless(this.#members.keys());
    this.#others = parts.flatMap((part) =>
      [part.items, part.prefixItems, part.additionalProperties].flat().filter(isRecord),
    );
  }

  twinIn(value: unknown, path: readonly string[]): Issue | undefined {
    for (const [key, member] of Object.entries(value ?? {})) {
      const declared = this.#members.get(key);
      const meant = !declared && !Array.isArray(value) && this.#spellings.get(caseless(key));
      if (meant) return { path: issuePath([...path, key]), message: `is not known. Did you mean ${quote(meant)}?` };
      const schemas = declared ?? this.#others;
      const issue = isContainer(member) && schemas.length > 0 && this.#placeOf(schemas).twinIn(member, [...path, key]);
      if (issue) return issue;
    }
    return undefined;
  }

  #placeOf(schemas: unknown[]): Place {
    const place = this.#inner.get(schemas) ?? new Place(schemas, this.#resolve);
    this.#inner.set(schemas, place);
    return place;
  }
}
