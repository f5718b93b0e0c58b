import { isAssertion } from '../../json-schema/keywords.js';
import { addDigits } from './assertions.js';
import { facetsOf, hasType, type Keywords, Shape } from './shape.js';

export const combiners = ['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'if', 'const'];

const isCombined = (keywords: Keywords): boolean => combiners.some((keyword) => keyword in keywords);

const nullable = new WeakMap<Shape, Shape>();
const wide = new WeakMap<Shape, Shape>();

/** A shape that takes `null` as well. */
export function orNull(shape: Shape): Shape {
  return variantOf(shape, nullable, (keywords) =>
    keywords.anyOf?.some((branch) => hasType(branch, 'null')) ? keywords : withNull(keywords),
  );
}

/** The same keywords, taking `null` as well. */
export function withNull(keywords: Keywords): Keywords {
  if (isCombined(keywords)) {
    const { description, ...rest } = keywords;
    return { ...(description !== undefined && { description }), anyOf: [new Shape(rest), new Shape({ type: 'null' })] };
  }
  const { type, enum: choices } = keywords;
  return {
    ...keywords,
    ...(type !== undefined && { type: [...new Set([type, 'null'].flat())] }),
    ...(Array.isArray(choices) && { enum: [...new Set([...choices, null])] }),
  };
}

/** Whether a name such as `id`, `id__in` or `ownerIds` is that of an identifier, which may be past 2^53. */
export function isIdName(name: string): boolean {
  return /((^|[^A-Za-z])id|Id|(?<![A-Z])ID)s?(?![a-z])/.test(name);
}

/** A shape whose integer, or list of integers, may be given as digits, as an answer gives one that is past 2^53. */
export function orDigits(shape: Shape): Shape {
  return variantOf(shape, wide, (keywords) => {
    const { $ref, anyOf, items, format } = keywords;
    // Beside a branch for text, digits would be sent as text, even those that this branch refuses.
    if (facetsOf(anyOf ?? []).some((facet) => hasType(facet, 'string'))) return keywords;
    const widened = { ...keywords };
    if (items instanceof Shape) widened.items = orDigits(items);
    if (!isCombined(keywords)) addDigits(widened, format);
    // Any rule beside the reference or the union would refuse digits, or pass them unchecked.
    else if (Object.keys(keywords).filter(isAssertion).length === 1)
      Object.assign(widened, $ref && { $ref: orDigits($ref) }, anyOf && { anyOf: anyOf.map(orDigits) });
    return widened;
  });
}

/** A shape has one variant of each kind, so that circles stay closed and a shared part is still published once. */
function variantOf(shape: Shape, known: WeakMap<Shape, Shape>, change: (keywords: Keywords) => Keywords): Shape {
  const variant =
    known.get(shape) ??
    new Shape((made) => {
      const keywords = change(shape.keywords);
      made.omitted = shape.omitted;
      return keywords;
    });
  variant.name ??= shape.name;
  known.set(shape, variant);
  return variant;
}
