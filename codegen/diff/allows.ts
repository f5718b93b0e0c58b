import { compilePeerSchema } from '../../src/json-schema/check/peers.js';
import type { Schema } from '../schema.js';

/** A peer's patterns are never run, formats are not checked, and a reference needs the rest of its document. */
const undecided = /"(\$ref|\$dynamicRef|pattern|patternProperties|format)":/;

/** Whether a value meets all these rules; `undefined` if that cannot be told. */
export function allows(rules: readonly Schema[], value: unknown): boolean | undefined {
  const text = JSON.stringify({ allOf: rules });
  if (undecided.test(text)) return undefined;
  try {
    return compilePeerSchema(JSON.parse(text), {})(value).length === 0;
  } catch {
    return undefined;
  }
}
