import { isContainer } from '../../json-schema/json.js';
import { keywordOf } from '../../json-schema/keywords.js';
import { isRecord, type JsonRecord } from '../../protocol/json.js';
import { isSet, unquoted } from '../document/literals.js';
import { isFile } from '../media-types.js';
import { unicodePattern } from './patterns.js';
import type { Keywords } from './shape.js';

/** Whether a schema describes what we send or what the API answers. */
export type Side = 'request' | 'response';

export const namedFileExample = 'data:image/png;name=oak.png;base64,…';

const bounding =
  /^((min|max)(imum|Length|Items|Contains|Properties)|exclusiveM(in|ax)imum|multipleOf|uniqueItems|dependentRequired)$/;
const objectKeywords = ['properties', 'additionalProperties', 'allOf', 'anyOf', 'oneOf'];
/** The most JSON in an example, in a default, and in the choices of an `enum`. */
const longest = { example: 200, default: 2_000, choices: 1_000_000 };

/** Patterns for a 64-bit integer as text, by its minimum: none, 0 or 1. */
const digitsFrom = { any: '^(0|-?[1-9][0-9]{0,19})$', zero: '^(0|[1-9][0-9]{0,19})$', one: '^[1-9][0-9]{0,19}$' };

/**
 * The keywords of one schema that hold no subschema, as JSON Schema 2020-12 has them. What is malformed, or is
 * OpenAPI's alone, is left out.
 */
export function assertionsOf(written: JsonRecord, side: Side, description: string | undefined): Keywords {
  const keywords: Keywords = {};
  const notes = description ? [description] : [];
  const type = typesOf(written);
  if (type.length > 0) keywords.type = type.length === 1 ? type[0] : type;
  copyChoices(written, keywords, type);
  copyBounds(written, keywords);

  if (typeof written.pattern === 'string') {
    const pattern = unicodePattern(written.pattern);
    if (pattern !== undefined) keywords.pattern = pattern;
    else notes.push(`Matches the pattern ${written.pattern}`);
  }
  // An answer's integer is read as text whenever it is past 2^53, whatever its format.
  if (is64Bit(written.format) || side === 'response') addDigits(keywords, written.format);
  // Some clients assert formats, and would refuse a whole answer for one date that is written loosely.
  if (side === 'request') {
    if (typeof written.format === 'string') keywords.format = written.format;
    if (isFile(written)) {
      keywords.type ??= 'string';
      keywords.format = 'binary';
      notes.push(`The bytes as base64, or with a type and name: ${namedFileExample}`);
    }
    if (isFile(written) || written.format === 'byte') keywords.contentEncoding = 'base64';
    copyHints(written, keywords);
  }
  if (notes.length > 0) keywords.description = notes.join('\n');
  return keywords;
}

function typesOf(written: JsonRecord): string[] {
  // Kubernetes has no other way to write this union in Swagger 2.0.
  if (written.format === 'int-or-string' && written.type === 'string') return ['integer', 'string'];
  const named = [written.type].flat().map((type) => (type === 'file' ? 'string' : String(type).toLowerCase()));
  return keywordOf('type')?.accepts(named) && !isMistyped(written) ? [...new Set(named)] : [];
}

/** NestJS writes `object` for any type that it cannot read, such as `string | null`. The example gives that away. */
function isMistyped(written: JsonRecord): boolean {
  if (written.type !== 'object' || objectKeywords.some((keyword) => written[keyword])) return false;
  const sample = written.example ?? written.default ?? {};
  // An object's example is often written as JSON text or as a form's fields, or is left blank.
  return !isContainer(sample) && !/^\s*(\{|$|"[^"]*"\s*:|[\w.[\]-]+=[^=])/.test(`${sample}`);
}

/** Whether `addDigits` has let this integer be given as text. */
export function isWideInteger({ type, pattern }: Keywords): boolean {
  const isNumeric = [type].flat().some((each) => each === 'integer' || each === 'number');
  return isNumeric && Object.values<unknown>(digitsFrom).includes(pattern);
}

export function is64Bit(format: unknown): boolean {
  return format === 'int64' || format === 'uint64';
}

/** Lets an integer be given as text, unless all its values fit a number, in which case repair converts text. */
export function addDigits(keywords: Keywords, format: unknown): void {
  const type = [keywords.type].flat();
  const isInteger = type.includes('integer') || (type.includes('number') && is64Bit(format));
  if (!isInteger || type.includes('string') || /int(8|16|32)$/.test(String(format))) return;
  const least = Number(keywords.minimum ?? keywords.exclusiveMinimum ?? (format === 'uint64' ? 0 : -Infinity));
  const most = Number(keywords.maximum ?? keywords.exclusiveMaximum ?? Infinity);
  const isSmall = Math.max(-least, most) <= Number.MAX_SAFE_INTEGER || 'enum' in keywords || 'const' in keywords;
  if (isSmall) return;
  const pattern = digitsFrom[least >= 1 ? 'one' : least >= 0 ? 'zero' : 'any'];
  Object.assign(keywords, { type: [...type, 'string'], pattern }, is64Bit(format) && { format });
}

function copyChoices(written: JsonRecord, keywords: Keywords, type: readonly string[]): void {
  const isOnly = (...names: string[]): boolean => type.length > 0 && type.every((each) => names.includes(each));
  // An unquoted `1` or `true` in YAML, or a quoted one, would otherwise leave no value that fits both type and choices.
  const asTyped = (choice: unknown): unknown => {
    if (isOnly('string', 'null') && (typeof choice === 'number' || typeof choice === 'boolean')) return String(choice);
    return isOnly('integer', 'number', 'boolean', 'null') ? unquoted(choice) : choice;
  };
  const { enum: choices, const: only } = written;
  if (!isShorter([choices, only], longest.choices)) throw new Error(`an enum is over ${longest.choices} characters`);
  if (only !== undefined) keywords.const = asTyped(only);
  // An `enum` that was written on an array in place of its `items` is dropped, since no array could match it.
  if (Array.isArray(choices) && choices.length > 0 && (!isOnly('array') || choices.some(Array.isArray))) {
    keywords.enum = [...new Set(choices.map(asTyped))];
  }
}

function copyBounds(written: JsonRecord, keywords: Keywords): void {
  for (const name of Object.keys(written)) {
    if (!bounding.test(name)) continue;
    // Before 3.1, a flag beside `minimum` or `maximum` makes it exclusive.
    const exclusive = name.replace(/^m(?=..imum$)/, 'exclusiveM');
    const keyword = isSet(written[exclusive]) ? exclusive : name;
    const value = unquoted(written[name]);
    if (isShorter(value, longest.choices) && keywordOf(keyword)?.accepts(value)) keywords[keyword] = value;
  }
}

/** What helps a model to choose a value, as far as it is short. */
function copyHints(written: JsonRecord, keywords: Keywords): void {
  const { title, deprecated, examples, example = Array.isArray(examples) ? examples[0] : undefined } = written;
  if (typeof title === 'string' && title !== '') keywords.title = title;
  if (isSet(deprecated)) keywords.deprecated = true;
  if (written.default != null && isShorter(written.default, longest.default)) keywords.default = written.default;
  // An example of an object may hold members that a request leaves out, and its members have their own.
  if (example != null && ![example].flat().some(isRecord) && isShorter(example, longest.example))
    keywords.examples = [example];
}

export function isNames(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((name) => typeof name === 'string');
}

/** Whether the JSON of `value` is under about `length` characters. It stops there, as YAML aliases can loop. */
function isShorter(value: unknown, length: number): boolean {
  const pending = [value];
  let left = length;
  while (pending.length > 0 && left >= 0) {
    const next = pending.pop();
    if (typeof next !== 'object' || next === null) left -= String(next).length;
    else
      for (const [key, member] of Object.entries(next)) {
        left -= key.length + 2;
        pending.push(member);
      }
  }
  return left >= 0;
}
