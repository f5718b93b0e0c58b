import type { Schema } from '../schema.js';
import { allowsNothing, listOf } from './shapes.js';

/** One end of a range of numbers. It is infinite if the schema sets none. */
interface Bound {
  /** The keyword that sets it. */
  readonly keyword: string;
  readonly limit: number;
  /** Whether the limit itself is refused. */
  readonly isOpen: boolean;
}

/** The tighter of a shape's inclusive and exclusive bounds. With `isWhole`, it is the last integer that they allow. */
export function boundOf(schema: Schema, end: 'minimum' | 'maximum', isWhole: boolean): Bound {
  const [sign, exclusive] = end === 'minimum' ? [1, 'exclusiveMinimum'] : [-1, 'exclusiveMaximum'];
  // An upper bound is mirrored, so that greater is always tighter.
  const read = (keyword: string): number => (typeof schema[keyword] === 'number' ? sign * schema[keyword] : -Infinity);
  const isOpen = read(exclusive) > -Infinity && read(exclusive) >= read(end);
  const keyword = isOpen ? exclusive : end;
  const limit = read(keyword);
  if (!isWhole || Math.abs(limit) > Number.MAX_SAFE_INTEGER) return { keyword, limit: sign * limit, isOpen };
  return { keyword, limit: sign * (isOpen ? Math.floor(limit) + 1 : Math.ceil(limit)), isOpen: false };
}

interface Items {
  readonly first: readonly unknown[];
  readonly rest: unknown;
  /** How many there can be, whether `maxItems` or a closed tuple says so. */
  readonly most: number | undefined;
}

/** Draft 7 writes a tuple as `items`, and 2020-12 as `prefixItems`. */
export function itemsOf({ items, prefixItems, maxItems }: Schema): Items {
  const [first, rest] = Array.isArray(items) ? [items, undefined] : [listOf(prefixItems as []), items];
  const most = maxItems as number | undefined;
  return { first, rest, most: allowsNothing(rest) ? Math.min(first.length, most ?? Infinity) : most };
}
