import { isContainer, own, shorten } from '../json.js';
import type { Part } from '../link.js';
import { lengthOf } from '../measures.js';
import { inWords, tooLarge } from '../wording.js';
import type { Key } from './rule.js';
import { conjunctsOf, listedBy, once } from './unions.js';

/** A message in two forms: a brief one, and a full one for a reader who cannot see the value or the schema. */
export type Wording = readonly [brief: string, full?: string];

const mostListed = 20;
const mostMembers = 6;
const longestList = 130;

const comparisons: Record<string, string> = {
  minimum: 'at least',
  maximum: 'at most',
  exclusiveMinimum: 'more than',
  exclusiveMaximum: 'less than',
  multipleOf: 'a multiple of',
};
const counted: Record<string, string> = {
  Length: 'characters',
  Items: 'items',
  Properties: 'members',
  Contains: 'matching items',
};

/** The first few of `items`, each in words. */
function listOf<Item>(items: readonly Item[], name: (item: Item) => string, separator: string): string {
  const names = new Set(items.slice(0, mostListed).map(name));
  return shorten([...names, ...(items.length > mostListed ? ['…'] : [])].join(separator), longestList);
}

const asJson = (value: unknown): string => shorten(JSON.stringify(value), longestList);

export const oneOf = (values: readonly unknown[]): string =>
  (values.length === 1 ? '' : 'one of ') + listOf(values, asJson, ', ');

const valuesOf = once((part) => listOf(listedBy(part) ?? [], asJson, ' | '));

const namesOf = once(({ properties = {} }) => `known: ${listOf(Object.keys(properties), String, ', ') || 'none'}`);

/** The first members of an object, the required ones first. */
const membersOf = once(({ properties = {}, required = [] }) => {
  const keys = [...new Set([...required, ...Object.keys(properties)])];
  const members = keys.slice(0, mostMembers).map((key) => {
    const expected = expectedBy(own(properties, key), 0);
    return `${shorten(key, longestList)}${required.includes(key) ? '' : '?'}${expected && `: ${expected}`}`;
  });
  return keys.length > 0 ? `{${members.join(', ')}${keys.length > mostMembers ? ', …' : ''}}` : '';
});

/** What `part` expects, such as `string or null` or `{id: integer, name?: string}`. Empty if it does not say. */
function expectedBy(part: Part = {}, depth = 1): string {
  const first = <Found>(read: (each: Part) => Found): Found | undefined => conjunctsOf(part).map(read).find(Boolean);
  const options = depth > 0 && first((each) => each.anyOf ?? each.oneOf);
  const listed = first(valuesOf) ?? (options && alternativesOf(options, depth - 1));
  if (listed) return listed;
  const members = depth > 0 && first(membersOf);
  const item =
    depth > 0 &&
    expectedBy(
      first((each) => each.items),
      depth - 1,
    );
  const types = first((each) => each.type) ?? (members ? ['object'] : []);
  const describe = (type: string): string =>
    (type === 'object' && members) || (type === 'array' && item ? `array of ${item}` : type);
  return types.map(describe).join(' or ');
}

export const alternativesOf = (options: readonly Part[], depth = 1): string =>
  listOf(options, (option) => expectedBy(option, depth) || 'another alternative', ' or ');

export const notAllowed = 'is not allowed';

export const noted = (brief: string, expected: string): Wording => [brief, expected ? `${brief} (${expected})` : brief];

export const mustBe = (expected: string, value: unknown): Wording => [
  `must be ${expected}`,
  `must be ${expected}, not ${inWords(value)}`,
];

/** @param value For `minContains` and `maxContains`, the number of matching items. */
export function brokenWording(part: Part, keyword: keyof Part, value: unknown): Wording {
  const given = part[keyword];
  if (comparisons[keyword]) return mustBe(`${comparisons[keyword]} ${given}`, value);
  const things = counted[keyword.slice('min'.length)];
  if (things) {
    const brief = `must have ${given ?? 1} or ${keyword.startsWith('min') ? 'more' : 'fewer'} ${things}`;
    const size = typeof value === 'string' ? lengthOf(value) : isContainer(value) ? sizeOf(value) : value;
    return [brief, `${brief}, not ${size}`];
  }
  if (keyword === 'pattern') return [`must match ${given}`, `must match the pattern ${given}, not ${inWords(value)}`];
  if (keyword === 'ref') return ['must be a well-formed JSON Schema'];
  if (keyword === 'oneOf') return [`must fit only one of ${alternativesOf(given as Part[])}`];
  const values = keyword === 'enum' ? part.enum : listedBy(part);
  if (keyword === 'not' || values?.length === 0) {
    const refused = expectedBy(part.not);
    return [notAllowed, refused ? `must not be ${refused}` : notAllowed];
  }
  if (keyword === 'type' && part.type?.includes('integer') && Number.isInteger(value)) return [tooLarge];
  if (values) return mustBe(oneOf(values), value);
  return [`must be ${part.type?.join(' or ')}`, mustBe(expectedBy(part), value)[1] as string];
}

const sizeOf = (value: object): number => (Array.isArray(value) ? value : Object.keys(value)).length;

export function memberWording(part: Part, keyword: keyof Part, key: Key): Wording {
  if (keyword === 'uniqueItems') return ['must be unique, but repeats an earlier item'];
  if (keyword === 'additionalProperties') return noted(notAllowed, namesOf(part));
  const names = part.propertyNames;
  if (keyword !== 'propertyNames') return noted('is required', expectedBy(own(part.properties ?? {}, key as string)));
  return noted(`${notAllowed} as a name`, names?.pattern ?? valuesOf(names?.ref ?? (names as Part)));
}
