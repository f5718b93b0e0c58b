import { isContainer, isRecord, type JsonRecord, own } from '../json.js';
import { nothing, type Part } from '../link.js';
import { kindOf, kinds, kindsIn } from './kinds.js';

/** Limits on these searches. Reaching one may slow a check or make a message vaguer, but changes no verdict. */
const mostConjuncts = 16;
const mostTags = 8;
const mostTagValues = 64;

/** Caches `read` for each part, since many unions may refer to one large part. */
export function once<Result>(read: (part: Part) => Result): (part: Part) => Result {
  const results = new WeakMap<Part, Result>();
  return (part) => results.get(part) ?? (results.set(part, read(part)).get(part) as Result);
}

/** `part`, and those that it includes through `$ref` and `allOf`. A valid value fits them all. */
export const conjunctsOf: (part: Part) => readonly Part[] = once((part) => {
  const found = new Set([part]);
  for (const { ref, allOf = [] } of found) {
    for (const each of [ref ?? part, ...allOf.slice(0, mostConjuncts)]) if (found.size < mostConjuncts) found.add(each);
  }
  return [...found];
});

/** The values that `part` lists, if it does. */
export const listedBy = (part: Part): unknown[] | undefined => ('const' in part ? [part.const] : part.enum);

/** The schemas that `part` gives for a member. */
export const declarationsOf = (part: Part, key: string): Part[] =>
  conjunctsOf(part).flatMap(({ properties = {} }) => own(properties, key) ?? []);

function tagValuesOf(parts: readonly Part[]): unknown[] | undefined {
  const lists = parts.flatMap(conjunctsOf).map(listedBy);
  return lists.find((values) => values && values.length <= mostTagValues && !values.some(isContainer));
}

/** The alternatives of an `anyOf` or a `oneOf`, indexed so that a value is tried only against those that it can fit. */
export class Union {
  readonly options: readonly Part[];
  /** The member whose value tells the alternatives apart. Without one, they are told apart by the values they list. */
  readonly tag: string | undefined;
  readonly #byValue = new Map<unknown, Part[]>();
  readonly #unlisted: Part[] = [];

  constructor(options: readonly Part[]) {
    this.options = options;
    const tag = findTag(options);
    this.tag = tag;
    for (const option of options) {
      const values = tagValuesOf(tag === undefined ? [option] : declarationsOf(option, tag));
      if (!values) this.#unlisted.push(option);
      for (const value of new Set(values)) {
        if (!this.#byValue.get(value)?.push(option)) this.#byValue.set(value, [option]);
      }
    }
  }

  get tagValues(): unknown[] {
    return [...this.#byValue.keys()];
  }

  /** The alternatives that list the tag of `value`. */
  taggedAs(value: JsonRecord): readonly Part[] | undefined {
    return this.tag === undefined ? undefined : this.#byValue.get(own(value, this.tag));
  }

  /** The alternatives that `value` may fit. It fits no other. */
  candidatesFor(value: unknown): readonly Part[] {
    const { tag } = this;
    const key = tag === undefined ? value : isRecord(value) ? own(value, tag) : undefined;
    if (key === undefined) return this.options;
    const listed = this.#byValue.get(key);
    if (!listed) return this.#unlisted;
    return this.#unlisted.length > 0 ? [...listed, ...this.#unlisted] : listed;
  }
}

/**
 * Finds the discriminator: of the members that have a `const` or `enum` in the first few alternatives, the one whose
 * values differ most among all the alternatives.
 */
function findTag(options: readonly Part[]): string | undefined {
  const declared = options.slice(0, mostTags).flatMap(conjunctsOf);
  const keys = new Set(declared.flatMap(tagsOf));
  const [best] = [...keys]
    .slice(0, mostTags)
    .map((key) => {
      const lists = options.map((option) => tagValuesOf(declarationsOf(option, key))).filter(Boolean);
      return { key, variety: new Set(lists.map((values) => JSON.stringify(values))).size };
    })
    .sort((one, other) => other.variety - one.variety);
  return best && best.variety > 1 ? best.key : undefined;
}

const tagsOf = once(({ properties = {} }) =>
  Object.keys(properties)
    .filter((key) => tagValuesOf([properties[key] as Part]))
    .slice(0, mostTags),
);

/** The schemas that `part` includes directly, through `$ref` and `allOf`. */
export const includedBy = ({ ref, allOf = [] }: Part): Part[] => (ref ? [ref, ...allOf] : allOf);

/** Narrows the kinds `own` to those admitted by every schema that `part` includes, and by each of its unions. */
export function narrowed(own: number, part: Part, admitted: (part: Part) => number): number {
  let all = own;
  for (const each of includedBy(part)) all &= admitted(each);
  for (const options of [part.anyOf, part.oneOf])
    all &= options?.reduce((sum, option) => sum | admitted(option), 0) ?? kinds.any;
  return all;
}

/** The kinds of value that `part` may accept. */
export const kindsOf: (part: Part) => number = once((part) => {
  const listed = listedBy(part)?.reduce((sum: number, value) => sum | kindOf(value), 0) ?? kinds.any;
  return part === nothing ? 0 : narrowed(kindsIn(part.type) & listed, part, kindsOf);
});

/** Whether `part` may accept a value of this one's kind. */
export const admitsKind = (part: Part, value: unknown): boolean => (kindsOf(part) & kindOf(value)) !== 0;
