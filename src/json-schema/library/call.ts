import type { LibraryResult, LibrarySchema } from './standard.js';
import { isZod, partsOf, runsCode, type ZodResult } from './zod.js';
import { watchZod, watchZod3 } from './zod-steps.js';
import { isZod3 } from './zod3.js';

/** @param options For zod's parse. No other library takes any. */
export type LibraryCall = (value: unknown, options?: object) => LibraryResult | Promise<LibraryResult>;

interface ParsesLater {
  safeParseAsync(value: unknown, options?: object): Promise<ZodResult>;
}

/**
 * Gives the function that has a library parse a value, running each refinement once.
 * zod's own `validate` first tries synchronously, and on meeting a promise drops it and starts again: a refinement
 * runs twice, and one that rejects ends the process. So it is used only for a schema that runs none.
 */
export function callOf(schema: LibrarySchema): LibraryCall {
  const standard = schema['~standard'];
  if (standard.vendor !== 'zod' || !('safeParseAsync' in schema)) return (value) => standard.validate(value);
  let mayWait: boolean | undefined;
  return (value, options) => {
    // Not sooner, since a recursive schema may name one that is defined after it.
    mayWait ??= prepare(schema);
    if (!mayWait && !options) return standard.validate(value);
    const parsing = (schema as ParsesLater).safeParseAsync(value, options);
    return parsing.then((result) => (result.success ? { value: result.data } : { issues: result.error.issues }));
  };
}

/** Says whether a parse may give a promise. If so, it adds hooks so that no rejection goes unhandled. */
function prepare(schema: LibrarySchema): boolean {
  if (isZod3(schema)) watchZod3(schema);
  if (!isZod(schema)) return true;
  const parts = partsOf(schema);
  if (!parts.some(runsCode)) return false;
  watchZod(parts);
  return true;
}
