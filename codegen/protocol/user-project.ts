import { join } from 'node:path';
import type { Files } from '../emit/source.js';
import { GenerateError, type Warn } from '../problems.js';
import { mapValues } from '../schema.js';
import { importsTsAt } from '../server/project.js';
import { toolDirectives } from '../user-schema/support.js';

/** An import or re-export of a sibling. No text from a schema starts a line, so this cannot match any. */
const relativeImport = /^((?:import|export) (?:type )?[{*].* from "\.[^"]*)\.js";$/gm;

/** The files as the project around `out` needs them: passed over by its linters, and importing as it does. */
export function fitToProject(files: Files, out: string, warn: Warn): Files {
  const ending = importEnding(out, warn);
  return mapValues(
    files,
    (source) => `${toolDirectives}\n${source.trimStart().replace(relativeImport, `$1${ending}";`)}`,
  );
}

/** Nothing else here depends on the tsconfig.json, so a fault in it does not stop the generator. */
function importEnding(out: string, warn: Warn): '.ts' | '.js' {
  try {
    return importsTsAt(join(out, 'index.ts')) ? '.ts' : '.js';
  } catch (error) {
    if (!(error instanceof GenerateError)) throw error;
    warn(`Imports end in .js, since the tsconfig.json cannot be read. ${error.message}`);
    return '.js';
  }
}
