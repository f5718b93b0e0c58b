import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { GenerateError, type Warn } from '../problems.js';
import { loadEmbedded } from '../user-schema/embedded/sources.js';
import { bannerOf } from '../user-schema/output.js';
import { type Definition, readDefinitions } from './definitions.js';
import { emitModule } from './emit-module.js';
import { loadSource } from './project.js';
import { rehearse } from './rehearse.js';
import { Refusals } from './signatures/refusals.js';

interface BuildOptions {
  readonly file: string;
  readonly out: string;
  readonly project: string | undefined;
  readonly warn: Warn;
  readonly onProgress: (step: string) => void;
  readonly onInput: (path: string) => void;
}

/** Reads the functions and gives the text of their module. It writes nothing. */
export async function build(options: BuildOptions): Promise<{ text: string; definitions: Definition[] }> {
  const { file, out, project, onProgress, onInput } = options;
  onProgress(`Loading ${file}`);
  // The functions' file may import the generated module, which is ignored so that a broken one can be regenerated.
  const source = loadSource(file, { tsconfig: project, ignored: resolve(out), onInput });
  // A set, since a type that is used twice is read twice and would repeat its warnings.
  const warnings = new Set<string>();
  const refusals = new Refusals();
  const definitions = readDefinitions(source, { refusals, warn: (message) => warnings.add(message) }, onProgress);
  for (const message of warnings) options.warn(message);
  if (definitions.length === 0 && refusals.count === 0)
    throw new GenerateError(`${file} exports no function with @tool, @resource or @prompt in its /** comment */.`);
  const sound = rehearse(definitions, refusals);

  const path = importPath(file, out);
  const specifier = source.importsTs ? path : path.replace(/\.(m?)tsx?$/, '.$1js');
  const module = emitModule(sound, { specifier, embedded: (await loadEmbedded()).schemas, refusals, onProgress });
  refusals.throwAny();
  return { text: `${bannerOf('server')}\n${module}\n`, definitions };
}

/** Resolves the links in the path of a folder that may not exist yet. */
function realPlaceOf(folder: string): string {
  if (existsSync(folder)) return realpathSync(folder);
  return dirname(folder) === folder ? folder : join(realPlaceOf(dirname(folder)), basename(folder));
}

function importPath(file: string, importer: string): string {
  const folder = dirname(importer);
  const written = relative(folder, file);
  // Imports are resolved from a module's real place, which a symbolic link may have moved.
  const real = realPlaceOf(folder);
  const path = existsSync(resolve(real, written)) ? written : relative(real, realpathSync(file));
  if (isAbsolute(path)) throw new GenerateError(`${importer} could not import ${file}, which is on another drive.`);
  return path.replaceAll('\\', '/').replace(/^(?!\.\.\/)/, './');
}
