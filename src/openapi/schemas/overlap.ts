import { isClosed, type Lineage } from './lineage.js';
import { isIdName } from './widen.js';

/** The facts about a branch that can tell it from another. */
interface Outline {
  /** The kinds of value that it takes. */
  readonly kinds: readonly string[];
  /** Whether it takes only some strings or numbers. */
  readonly isNarrow: boolean;
  /** Whether it takes members that it does not offer, or may take digits for an id that another has as text. */
  readonly isOpen: boolean;
  readonly required: readonly string[];
  readonly choices: ReadonlyMap<string, unknown[] | undefined>;
}

const mostCompared = 100;
const anyKind = ['object', 'array', 'string', 'number', 'boolean'];
const narrowing = ['enum', 'const', 'pattern', 'minimum', 'maximum', 'minLength', 'maxLength', 'multipleOf'];

/**
 * Whether one branch of a `oneOf` also accepts values meant for another, as `number` does beside `integer`, or an
 * object that requires nothing beside any other. A true `oneOf` would refuse those values, so it is read as `anyOf`.
 */
export function overlaps(branches: readonly unknown[], lineage: Lineage): boolean {
  if (branches.length > mostCompared) return true;
  const outlines = branches.map((branch) => outlineOf(branch, lineage));
  return outlines.some((lax) => outlines.some((other) => other !== lax && swallows(lax, other)));
}

function swallows(lax: Outline, other: Outline): boolean {
  const shared = lax.kinds.filter((kind) => other.kinds.includes(kind));
  if (!lax.isNarrow && shared.some((kind) => kind !== 'object')) return true;
  const isTagged = [...lax.choices].some(
    ([name, ours]) => ours && other.choices.get(name)?.every((theirs) => !ours.includes(theirs)),
  );
  const asksNoMore = lax.required.every((name) => other.required.includes(name));
  return shared.includes('object') && lax.isOpen && asksNoMore && !isTagged;
}

function outlineOf(branch: unknown, lineage: Lineage): Outline {
  const family = lineage.family(branch);
  const has = (keyword: string, value: unknown): boolean => family.some((each) => each[keyword] === value);
  const members = lineage.members(branch);
  const names = members.map(([name]) => name);
  const readOnly = lineage.marked(branch, 'readOnly');
  const required = lineage.required(branch);
  const written = family.flatMap(({ type = [] }) => type).map((type) => (type === 'integer' ? 'number' : String(type)));
  const implied = names.length + required.length > 0 ? ['object'] : anyKind;
  const takesDigits = has('format', 'int64') || has('format', 'uint64');
  const hasIntegerId = members.some(
    ([name, member]) =>
      isIdName(name) &&
      !lineage.gapIn(member) &&
      lineage.family(member).some(({ type }) => [type].flat().includes('integer')),
  );
  return {
    kinds: [
      ...(written.length > 0 ? written : implied),
      ...(has('nullable', true) ? ['null'] : []),
      ...(takesDigits ? ['string'] : []),
    ],
    isNarrow: family.some((each) => narrowing.some((keyword) => keyword in each)),
    isOpen: !family.some(isClosed) || lineage.refusesOwnMember(branch) || readOnly.length > 0 || hasIntegerId,
    required: required.filter((name) => !readOnly.includes(name)),
    choices: new Map(names.map((name) => [name, lineage.choices(branch, name)])),
  };
}
