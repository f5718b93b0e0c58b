import { lazy, lazyModule, whenReady } from '../../loading/lazy.js';
import { copyPlain, isRecord, type JsonRecord, jsonCopy } from '../json.js';
import { keywordOf } from '../keywords.js';
import { isLibrarySchema, type Side } from '../library/standard.js';
import { assertUsable } from '../usable.js';
import type { SchemaCheck, SchemaValidator } from '../validator.js';
import type { Parsed, Parser } from './parser.js';

const loadCompiler = /* @__PURE__ */ lazyModule(() => import('../check/compile.js'));

/** A literal is published as it was written. It is compiled on its first use, so that defining thousands is cheap. */
export function literalParser(schema: unknown, side: Side, validator?: SchemaValidator): Parser {
  const json = isRecord(schema) && JSON.parse(JSON.stringify(schema, refuseCode));
  const keys = Object.keys(json);
  // An object with no keyword, such as a library's wrapper or a bare map of members, would accept anything.
  if (!json || (keys.length > 0 && !keys.some((key) => keywordOf(key))))
    throw new TypeError('expected a Standard Schema or a JSON Schema object');
  assertUsable(json);
  const compiled = lazy(() => (validator ? validator(json) : compile(json, side)));
  return {
    json,
    parse(given) {
      // Output is checked as the client will receive it: JSON turns NaN into `null`, for example.
      const value = side === 'output' ? jsonCopy([given])[0] : given;
      return whenReady(compiled(), (check): Parsed => {
        const issues = check(value);
        return issues.length > 0 ? { issues } : { value: side === 'input' ? copyPlain(value) : value };
      });
    },
  };
}

function compile(json: JsonRecord, side: Side): SchemaCheck | Promise<SchemaCheck> {
  return whenReady(loadCompiler(), ({ compileSchema }): SchemaCheck => {
    const check = compileSchema(json, { exactIntegers: side === 'input' });
    return (value) => {
      try {
        return check(value);
      } catch (error) {
        if (error instanceof RangeError) return [{ path: '', message: `cannot be checked: ${error.message}` }];
        throw error;
      }
    };
  });
}

/**
 * Throws for a rule that JSON would drop in silence: a library's schema, as in `{ query: z.string() }`, or one of
 * TypeBox's refinements.
 */
function refuseCode(this: JsonRecord, key: string, value: unknown): unknown {
  if (Object(value)['~refine']) throw new TypeError(`"${key}" has a refinement, which belongs in the handler`);
  if (!isLibrarySchema(this[key])) return value;
  throw new TypeError(
    `"${key}" is a library's schema inside a plain object; wrap the whole in one, such as z.object()`,
  );
}
