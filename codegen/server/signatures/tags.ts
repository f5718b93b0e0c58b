import { distance } from 'fastest-levenshtein';

const words = (text: string): string[] => text.split(/\s+/);

export const kindTags = words('tool prompt resource');
export const hintTags = words('readOnly destructive idempotent openWorld');
/** The tags that restrict access. If one were ignored, a caller would get what it should not. */
export const guardTags = words('scope scopes singleUse');
const functionTags = [
  ...[...kindTags, ...guardTags, ...hintTags, ...hintTags.map((hint) => `${hint}Hint`)],
  ...words('mimeType name'),
];
export const valueTags = [
  ...(['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'integer'] as const),
  ...(['minLength', 'maxLength', 'pattern', 'format', 'minItems', 'maxItems', 'uniqueItems'] as const),
  ...(['minProperties', 'maxProperties', 'title', 'header', 'deprecated', 'default'] as const),
];
export type ValueTag = (typeof valueTags)[number];

const usualTags = new Set(
  words(`alpha async author beta category defaultValue deprecated description example experimental file function
  internal license module param privateRemarks prop property public readonly remarks return returns see since summary
  template throws todo type typeParam version`),
);

/** Whether a tag is one of JSDoc's or TSDoc's own, and so no misspelling of one of ours. */
export const isUsualTag = (name: string): boolean => usualTags.has(name);

const ownTags: readonly string[] = [...functionTags, ...valueTags];

export const isOwnTag = (name: string): boolean => ownTags.includes(name);

/** The tag of ours that `written` is, or nearly is: `scopse`, `min`, `single-use`, `scope:admin`. */
export function meantTag(written: string): string | undefined {
  if (isUsualTag(written)) return undefined;
  const stem = written
    .replace(/[^\w-].*/, '')
    .replace(/[-_]/g, '')
    .toLowerCase();
  const sorted = (text: string): string => [...text].sort().join('');
  const gapTo = (tag: string): number => distance(stem, tag.toLowerCase());
  const isNear = (tag: string): boolean =>
    gapTo(tag) <= (tag.length > 4 ? 2 : 1) ||
    sorted(stem) === sorted(tag.toLowerCase()) ||
    (stem.length >= 3 && tag.toLowerCase().startsWith(stem));
  return ownTags.filter(isNear).sort((one, other) => gapTo(one) - gapTo(other))[0];
}

/** Whether `written` is a guard tag, or nearly one. */
export const meansGuard = (written: string): boolean => guardTags.includes(meantTag(written) ?? '');
