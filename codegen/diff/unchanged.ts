import { isDeepStrictEqual } from 'node:util';
import { targetOf } from './shapes.js';

/** Each reference anywhere in a value. One that is only data, as in a `const`, does no harm here. */
function refsIn(node: unknown): string[] {
  if (typeof node !== 'object' || node === null) return [];
  return Object.entries(node).flatMap(([key, part]) =>
    key === '$ref' && typeof part === 'string' ? part : refsIn(part),
  );
}

/** Makes a test of whether every definition that a schema refers to, even indirectly, is the same on both sides. */
export function createUnchangedTest([oldRoot, newRoot]: readonly [unknown, unknown]): (schema: unknown) => boolean {
  /** The references in each definition; `undefined` if it changed. */
  const onward = new Map<string, string[] | undefined>();

  function onwardFrom(ref: string): string[] | undefined {
    if (!onward.has(ref)) {
      const target = targetOf(ref, oldRoot);
      onward.set(ref, isDeepStrictEqual(target, targetOf(ref, newRoot)) ? refsIn(target) : undefined);
    }
    return onward.get(ref);
  }

  return (schema) => {
    const reached = new Set(refsIn(schema));
    for (const ref of reached) {
      const refs = onwardFrom(ref);
      if (!refs) return false;
      for (const each of refs) reached.add(each);
    }
    // Nothing beyond these has changed, so no later search need pass them.
    for (const ref of reached) onward.set(ref, []);
    return true;
  };
}
