import { lazy, lazyModule } from '../../loading/lazy.js';
import { type JsonRecord, messageOf } from '../json.js';
import { isLibrarySchema, type Side } from '../library/standard.js';
import { assertUsable } from '../usable.js';
import { libraryParser, loadDiagnosis } from './library.js';
import { literalParser } from './literal.js';
import type { Parse, Parser, ParserOptions } from './parser.js';

const loadRepair = /* @__PURE__ */ lazyModule(() => import('./repairing.js'));

/** Throws a `TypeError` that starts with `side` if the schema cannot be used. */
export function parserOf(schema: unknown, side: Side, { validator, toJsonSchema }: ParserOptions): Parser {
  try {
    return isLibrarySchema(schema) ? libraryParser(schema, side, toJsonSchema) : literalParser(schema, side, validator);
  } catch (cause) {
    throw new TypeError(`${side}: ${messageOf(cause)}`, { cause });
  }
}

/** Like `parserOf`, for an input that must be an object. Without a schema it has no members. */
export function objectParserOf(schema: unknown, options: ParserOptions, repairs = false): Parser {
  if (schema === undefined)
    return { json: { type: 'object', properties: {}, additionalProperties: false }, parse: () => ({ value: {} }) };
  const parser = parserOf(schema, 'input', options);
  if (!admitsObjects(parser.json)) throw new TypeError('input: the schema must describe an object');
  // Repair compiles the library's JSON Schema, so that must be as usable as a literal.
  if (repairs && isLibrarySchema(schema)) assertUsable(parser.json);
  const root = isLibrarySchema(schema) ? { type: 'object', properties: {} } : { type: 'object' };
  return { json: { ...root, ...parser.json }, parse: repairs ? withRepair(parser) : parser.parse };
}

function withRepair(parser: Parser): Parse {
  // Every call waits for both modules. If only those that need repair did, later calls would overtake them.
  const parse = lazy(() => Promise.all([loadRepair(), loadDiagnosis()]).then(([{ repairing }]) => repairing(parser)));
  return async (value) => (await parse())(value);
}

function admitsObjects({ type = 'object', anyOf, oneOf }: JsonRecord): boolean {
  const branches = anyOf ?? oneOf;
  return type === 'object' && (!Array.isArray(branches) || branches.some((branch) => admitsObjects(Object(branch))));
}
