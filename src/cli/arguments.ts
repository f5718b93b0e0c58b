import type { Prompt } from '../../generated/types.js';
import { fromText } from '../json-schema/repair/from-text.js';
import { type JsonRecord, quote } from '../protocol/json.js';
import { warn } from '../terminal/output.js';
import { Shape, typeOf } from './shape.js';
import { nearest, suggestion } from './suggest.js';
import { UsageError } from './usage-error.js';

interface Pair {
  readonly key: string;
  readonly text: string;
  /** Whether it was written `key:=json`, so that its value is parsed as JSON whatever the schema says. */
  readonly isExact: boolean;
}

export function parsePair(word: string): Pair {
  const [, key, colon, text] = /^([^=]+?)(:?)=(.*)$/s.exec(word) ?? [];
  if (key === undefined || text === undefined) throw new UsageError(`${quote(word)} is not key=value.`);
  return { key, text, isExact: colon !== '' };
}

/** The arguments that `pairs` stand for, by the schema of the tool or prompt called `owner`. */
export function toArguments(pairs: readonly Pair[], shape: Shape, owner: string): JsonRecord {
  const keys = [...new Set(pairs.map(({ key }) => key))];
  const valueFor = (key: string): unknown => {
    const given = pairs.filter((pair) => pair.key === key);
    const member = shape.member(key);
    if (!given.every(({ isExact }) => isExact)) assertKnown(key, shape, owner);
    const [first] = given as [Pair];
    const { types } = member;
    const isWholeList = first.isExact || first.text.startsWith('[');
    const isItem = !isWholeList && types.includes('array') && convert(first.text, member) === undefined;
    if (given.length === 1 && !isItem) return read(first, member);
    if (!types.includes('array')) throw new UsageError(`${key} is given more than once, and is no list.`);
    return given.map((pair, index) => read(pair, member.itemAt(index)));
  };
  return Object.fromEntries(keys.map((key) => [key, valueFor(key)]));
}

/** A prompt's arguments, which are all text, as a schema's. */
export function promptShape({ arguments: listed = [] }: Prompt): Shape {
  return Shape.of({
    properties: Object.fromEntries(listed.map(({ name, description }) => [name, { type: 'string', description }])),
    required: listed.filter(({ required }) => required).map(({ name }) => name),
  });
}

/** The value that `text` stands for in `shape`, or `undefined` if it can be none of its types. */
export function convert(text: string, shape: Shape): unknown {
  const { types, choices } = shape;
  if (choices.includes(text)) return text;
  // If the schema takes a string too, as for a decimal, a number that would be rounded is sent as text.
  const isNumberOrText = types.includes('string') && /^-?\d/.test(text);
  const value = fromText(text, !isNumberOrText);
  const type = typeOf(value);
  const isAllowed = types.includes(type) || (types.includes('integer') && Number.isInteger(value));
  if (value !== undefined && type !== 'string' && (isAllowed || types.length === 0)) return value;
  if (types.length === 0 || types.includes('string')) return text;
  return types.includes('boolean') && /^(y|yes|true|n|no|false)$/i.test(text) ? /^[yt]/i.test(text) : undefined;
}

function read({ key, text, isExact }: Pair, shape: Shape): unknown {
  const value = isExact ? fromText(text, true) : convert(text, shape);
  if (value !== undefined) return value;
  const isNested = shape.types.some((type) => type === 'object' || type === 'array');
  const wanted = isExact ? 'JSON' : `${shape.describe()}${isNested ? ', as JSON' : ''}`;
  const why = /\d{16}/.test(text) ? ' A number must be exact: at most 2^53 - 1.' : '';
  throw new UsageError(`${key} takes ${wanted}, not ${quote(text)}.${why}`);
}

function assertKnown(key: string, shape: Shape, owner: string): void {
  const { keys } = shape;
  if (keys.includes(key)) return;
  const message = `${quote(owner)} has no argument ${quote(key)}. ${suggestion(key, keys)}`;
  if (!shape.isOpen) throw new UsageError(message);
  if (nearest(key, keys) !== undefined) warn(message);
}
