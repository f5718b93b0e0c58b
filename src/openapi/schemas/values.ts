import { ToolError } from '../../index.js';
import { isRecord, own } from '../../protocol/json.js';
import { is64Bit, isWideInteger } from './assertions.js';
import { facetsOf, hasType, type Keywords, Shape } from './shape.js';

/**
 * A valid argument as it is to be sent. The digits of a wide integer become a `bigint`, and members that a request
 * leaves out are dropped, so that an object which was read from the API can be sent back.
 */
export function toSendable(value: unknown, shapes: readonly Shape[], path: string): unknown {
  const isDigits = typeof value === 'string' && /^(0|-?[1-9]\d{0,19})$/.test(value);
  if (shapes.length === 0 || !(isDigits || (typeof value === 'object' && value !== null))) return value;
  const facets = facetsOf(shapes, (branch) => mayFit(branch, value));
  if (isDigits) return asInteger(value, facets, path);
  if (Array.isArray(value)) {
    const shapesAt = (index: number): Shape[] => facets.map(({ keywords }) => itemAt(index, keywords)).filter(isShape);
    return value.map((item, index) => toSendable(item, shapesAt(index), `${path}/${index}`));
  }
  const members = Object.entries(value).flatMap(([name, member]) => {
    const declared = facets.flatMap(({ keywords }) => own(keywords.properties ?? {}, name) ?? []);
    const isOffered = declared.some(({ keywords }) => !keywords.readOnly);
    if (!isOffered && facets.some(({ omitted }) => omitted?.has(name))) return [];
    return [[name, toSendable(member, memberShapes(facets, name), `${path}/${name}`)]];
  });
  return Object.fromEntries(members);
}

/** A tuple's `items` is a union that takes the first items too. Its last branch is the one for the rest. */
function itemAt(index: number, { prefixItems, items }: Keywords): unknown {
  if (!Array.isArray(prefixItems)) return items;
  return prefixItems[index] ?? (isShape(items) && items.keywords.anyOf?.at(-1));
}

/** The shapes that `facets` give to one member. */
export function memberShapes(facets: readonly Shape[], name: string): Shape[] {
  return facets
    .map(({ keywords }) => own(keywords.properties ?? {}, name) ?? keywords.additionalProperties)
    .filter(isShape);
}

/** Whether these shapes describe a file, or a list of files. */
export function describesFile(shapes: readonly Shape[]): boolean {
  return hasFormat(shapes, 'binary');
}

/** Whether these shapes describe a string of this format, or a list of them. */
export function hasFormat(shapes: readonly Shape[], format: string): boolean {
  const facets = facetsOf(shapes);
  const items = facetsOf(facets.map(({ keywords }) => keywords.items).filter(isShape));
  return [...facets, ...items].some(({ keywords }) => keywords.format === format);
}

function isShape(part: unknown): part is Shape {
  return part instanceof Shape;
}

/** Rules out a branch by what tells branches apart: required members, and members with a fixed choice of values. */
function mayFit(branch: Shape, value: unknown): boolean {
  if (!isRecord(value)) return true;
  const allows = ({ keywords }: Shape, member: unknown): boolean =>
    typeof member === 'object' ||
    (((keywords.const === undefined ? keywords.enum : [keywords.const]) as unknown[] | undefined)?.includes(member) ??
      true);
  return facetsOf([branch], () => false).every(
    ({ keywords: { required = [], properties = {} } }) =>
      (required as string[]).every((name) => Object.hasOwn(value, name)) &&
      Object.entries(properties).every(([name, shape]) => !Object.hasOwn(value, name) || allows(shape, value[name])),
  );
}

function asInteger(digits: string, facets: readonly Shape[], path: string): string | bigint {
  const wide = facets.filter(({ keywords }) => isWideInteger(keywords));
  const takesText = facets.some((facet) => hasType(facet, 'string') && !wide.includes(facet));
  if (wide.length === 0 || takesText) return digits;
  const integer = BigInt(digits);
  // The validator does not apply numeric bounds to a string, so they are checked here.
  if (wide.some(({ keywords }) => isWithin(integer, keywords))) return integer;
  throw new ToolError(`Invalid arguments: ${path}: ${digits} is out of range`);
}

function isWithin(integer: bigint, keywords: Keywords): boolean {
  const {
    minimum = -Infinity,
    maximum = Infinity,
    exclusiveMinimum = -Infinity,
    exclusiveMaximum = Infinity,
  } = keywords as Record<string, number>;
  const wrapped = keywords.format === 'uint64' ? BigInt.asUintN(64, integer) : BigInt.asIntN(64, integer);
  const fits = wrapped === integer || !is64Bit(keywords.format);
  return fits && integer >= minimum && integer <= maximum && integer > exclusiveMinimum && integer < exclusiveMaximum;
}
