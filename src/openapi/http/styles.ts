import { ToolError } from '../../index.js';
import { isRecord, type JsonRecord, own, quote } from '../../protocol/json.js';
import { caseless } from '../../protocol/support/spelling.js';
import { isSet } from '../document/literals.js';
import { writeJson } from './exact-json.js';

/** How a value is written into a URL, a header or a form. */
export interface Style {
  readonly style: string;
  readonly explode: boolean;
  readonly allowReserved: boolean;
}

export type Pair = readonly [name: string, value: string];
type Encode = (text: string) => string;

const delimiters: Readonly<Record<string, string>> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };
const separators: Readonly<Record<string, string>> = { ssv: ' ', pipes: '|', tsv: '\t' };
const styles = new Set(['simple', 'label', 'matrix', 'form', 'deepObject', ...Object.keys(delimiters)]);

/** Reads the style of a parameter, or of a form's field. */
export function styleOf(written: JsonRecord, usual: 'simple' | 'form'): Style {
  const style = String(written.style ?? usual);
  if (!styles.has(style)) throw new Error(`there is no style ${quote(style)}`);
  const explode = isSet(written.explode ?? style === 'form');
  return { style, explode, allowReserved: isSet(written.allowReserved) };
}

/** Percent-encodes all but the characters that RFC 3986 leaves unreserved. */
export function percentEncode(text: string): string {
  try {
    return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  } catch {
    throw new ToolError('Invalid arguments: a text is not well-formed Unicode');
  }
}

/** Leaves reserved characters and existing escapes as they are, except those that may end a query's value. */
function encodeAllowingReserved(text: string): string {
  return text.replace(/%(?![\dA-Fa-f]{2})|[^%:/?@!$'()*,]+/gu, percentEncode);
}

/** A value within a style. No style describes nested ones, so they are written as JSON. */
export function textOf(value: unknown): string {
  return typeof value === 'object' && value !== null ? writeJson(value) : String(value ?? '');
}

/** In Swagger 2.0, `items` that are lists have their own `collectionFormat`. This writes each such list as text. */
export function joinInnerLists(value: unknown, items: unknown): unknown {
  if (!Array.isArray(value) || !isRecord(items) || items.type !== 'array') return value;
  const separator = own(separators, String(items.collectionFormat)) ?? ',';
  return value.map((list) => [joinInnerLists(list, items.items)].flat().map(textOf).join(separator));
}

function membersOf(value: JsonRecord): [string, unknown][] {
  return Object.entries(value).filter(([, member]) => member != null);
}

/** The pieces of a value, in order: a list's items, or an object's names and values by turns. */
function piecesOf(value: unknown, encode: Encode): string[] {
  // A list of objects could not be told apart at its commas, so it is one piece of JSON.
  const isFlatList = Array.isArray(value) && !value.some(isRecord);
  const pieces: unknown[] = isFlatList ? value : isRecord(value) ? membersOf(value).flat(1) : [value];
  return pieces.map((piece) => encode(textOf(piece)));
}

/** A value for a path or a header. */
export function toText(name: string, value: unknown, { style, explode }: Style, encode: Encode): string {
  const assignments =
    explode && isRecord(value) && membersOf(value).map(([key, member]) => `${encode(key)}=${encode(textOf(member))}`);
  const pieces = assignments || piecesOf(value, encode);
  if (style === 'label') return `.${pieces.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return pieces.join(delimiterOf(style, encode));
  const named = (piece: string): string => `;${encode(name)}${piece === '' ? '' : '='}${piece}`;
  if (assignments) return assignments.map((assignment) => `;${assignment}`).join('');
  return explode ? pieces.map(named).join('') : named(pieces.join(','));
}

/** A value for a query, a cookie or a form, as names and values that are both encoded. */
export function toPairs(name: string, value: unknown, how: Style, encode: Encode): Pair[] {
  const encodeValue = how.allowReserved && encode === percentEncode ? encodeAllowingReserved : encode;
  const pair = (key: string, member: unknown): Pair => [encode(key), encodeValue(textOf(member))];
  const repeated = (key: string, member: unknown): Pair[] => [member].flat().map((item) => pair(key, item));
  const nested = (key: string, member: unknown): Pair[] =>
    typeof member === 'object' && member !== null
      ? membersOf(member as JsonRecord).flatMap(([inner, each]) => nested(`${key}[${inner}]`, each))
      : [pair(key, member)];
  if (how.style === 'deepObject') return nested(name, value);
  if (!how.explode) return [[encode(name), piecesOf(value, encodeValue).join(delimiterOf(how.style, encode))]];
  return isRecord(value) ? membersOf(value).flatMap(([key, member]) => repeated(key, member)) : repeated(name, value);
}

function delimiterOf(style: string, encode: Encode): string {
  const delimiter = delimiters[style];
  return delimiter ? encode(delimiter) : ',';
}

/**
 * Whether some server takes two names for one, or one for a part of the other. Go and .NET ignore case, and protobuf
 * underscores. PHP, Rack and Express read `owner_id[]` as `owner_id`, and PHP reads `owner.id` so too.
 */
export function mayCollide(one: string, other: string): boolean {
  const [ones, others] = [stemsOf(one), stemsOf(other)];
  return ones.some((stem) => stem === others.at(-1)) || others.some((stem) => stem === ones.at(-1));
}

/** `a[b].c` gives `a`, `ab` and `abc`. PHP ends a name at a NUL. */
function stemsOf(name: string): string[] {
  const words =
    caseless(name)
      .replace(/\0.*|[_ ]/gs, '')
      .match(/[^[\].]+/g) ?? [];
  let stem = '';
  return words.map((word) => (stem += word));
}

export function joinPairs(pairs: readonly Pair[], separator = '&'): string {
  return pairs.map(([name, value]) => `${name}=${value}`).join(separator);
}
