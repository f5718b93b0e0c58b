import { checkName } from './checks/compile.js';
import type { Files } from './source.js';

export const borrowedFolder = 'borrowed';

/**
 * Emits a file that re-exports each check that extensions take from the model. Extensions import these files, so they
 * get the current model's checks even when they are not regenerated.
 * @param homes The file of each check, in the model's `folder`.
 */
export function emitBorrowed(names: readonly string[], folder: string, homes: ReadonlyMap<string, string>): Files {
  return Object.fromEntries(
    names.map((name) => [
      `${borrowedFolder}/checks/${name}.ts`,
      `export { ${checkName(name)} } from "../../${folder}/checks/${homes.get(name)}.js";`,
    ]),
  );
}
