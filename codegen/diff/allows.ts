import { compilePeerSchema } from '../../src/json-schema/check/peers.js';
import { isAnnotation, type Schema } from '../schema.js';

/** A peer's patterns are never run, formats are not checked, and a reference needs the rest of its document. */
const undecided = /"(\$ref|\$dynamicRef|pattern|format)":/;

/**
 * Makes the test of whether a value meets all these rules, which gives `undefined` if that cannot be told. It never can
 * for an object or a list, since joining the parts of an `allOf` loosens some rules on members and items.
 */
export function testOf(parts: readonly Schema[]): (value: unknown) => boolean | undefined {
  const isRule = ([keyword]: [string, unknown]): boolean => keyword === 'format' || !isAnnotation(keyword);
  const rules = parts.map((part) => Object.fromEntries(Object.entries(part).filter(isRule)));
  const text = JSON.stringify({ allOf: rules });
  if (undecided.test(text)) return () => undefined;
  let check: ReturnType<typeof compilePeerSchema> | undefined;
  return (value) => {
    if (typeof value === 'object' && value !== null) return undefined;
    try {
      check ??= compilePeerSchema(JSON.parse(text), {});
      return check(value).length === 0;
    } catch {
      return undefined;
    }
  };
}
