import { statSync } from 'node:fs';
import { dirname, relative, resolve, sep } from 'node:path';
import { Project, ts } from 'ts-morph';
import { GenerateError } from '../problems.js';
import { isOwn, placeIn } from './signatures/place.js';

export interface Source {
  readonly file: ts.SourceFile;
  readonly checker: ts.TypeChecker;
  /** Whether the project names imported files by their `.ts` extension. */
  readonly importsTs: boolean;
}

/** The compiler's own view of the disk, which ts-morph has but does not declare. */
const { sys } = ts as unknown as { sys: ts.ParseConfigHost };

const withoutConfig: ts.CompilerOptions = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
};

/** "No inputs were found", and an unknown option, which may be that of a later compiler. */
const harmlessConfigFaults = new Set([18002, 18003, 5023, 5025]);

interface LoadOptions {
  readonly tsconfig: string | undefined;
  /** The absolute path of a file that counts as no input. */
  readonly ignored: string;
  /** Hears of each file that the outcome depends on, even if loading then fails. */
  readonly onInput: (path: string) => void;
}

/** Parses `path` and what it imports, under the given or the nearest tsconfig.json. */
export function loadSource(path: string, { tsconfig, ignored, onInput }: LoadOptions): Source {
  const entry = resolve(path);
  onInput(entry);
  if (!statSync(entry, { throwIfNoEntry: false })?.isFile()) throw new GenerateError(`There is no file ${path}.`);
  if (!/(?<!\.d)\.(m?ts|tsx)$/.test(entry)) throw new GenerateError(`${path} is not a .ts, .mts or .tsx module.`);

  const configPath = tsconfig ?? ts.findConfigFile(dirname(entry), sys.fileExists);
  const config = configPath === undefined ? undefined : configFor(entry, resolve(configPath), onInput);
  // Without strictNullChecks the compiler would forget every `| null`.
  const compilerOptions = { ...(config?.options ?? withoutConfig), strictNullChecks: true };
  const project = new Project({ compilerOptions });
  const ambient = config?.fileNames.filter((name) => name.endsWith('.d.ts')) ?? [];
  for (const name of ambient) project.addSourceFileAtPath(name);
  const file = project.addSourceFileAtPath(entry).compilerNode;
  const program = project.getProgram().compilerObject;

  const own = program.getSourceFiles().filter((source) => isOwn(source) && resolve(source.fileName) !== ignored);
  const inputs = own
    .flatMap((source) => [source.fileName, ...wantedBy(source, compilerOptions)])
    .map((name) => resolve(name));
  for (const name of inputs) if (name !== ignored) onInput(name);
  const [fault] = own.flatMap((source) => program.getSyntacticDiagnostics(source));
  if (fault) throw errorFrom(fault, entry);
  return { file, checker: program.getTypeChecker(), importsTs: importsTsUnder(compilerOptions) };
}

/** Whether a module at `path`, which need not exist yet, names imported files by their `.ts` extension. */
export function importsTsAt(path: string): boolean {
  const entry = resolve(path);
  const configPath = ts.findConfigFile(dirname(entry), sys.fileExists);
  return configPath !== undefined && importsTsUnder(configFor(entry, resolve(configPath), () => {}).options);
}

function importsTsUnder(options: ts.CompilerOptions): boolean {
  return Boolean(options.allowImportingTsExtensions || options.rewriteRelativeImportExtensions);
}

/** A config that only lists `references` gives way to the one of them that includes `entry`. */
function configFor(entry: string, path: string, onInput: (path: string) => void): ts.ParsedCommandLine {
  // A file that is yet to be written is in no list, so it goes by the folders that are included.
  const includesEntry = ({ fileNames, wildcardDirectories = {} }: ts.ParsedCommandLine): boolean =>
    sys.fileExists(entry)
      ? fileNames.some((name) => resolve(name) === entry)
      : Object.keys(wildcardDirectories).some((folder) => entry.startsWith(resolve(folder) + sep));
  const config = readConfig(path, onInput);
  if (includesEntry(config)) return config;
  const referenced = config.projectReferences?.map((one) => readConfig(ts.resolveProjectReferencePath(one), onInput));
  return referenced?.find(includesEntry) ?? config;
}

function readConfig(path: string, onInput: (path: string) => void): ts.ParsedCommandLine {
  const readFile = (name: string): string | undefined => {
    onInput(resolve(name));
    return sys.readFile(name);
  };
  const { config, error } = ts.readConfigFile(path, readFile);
  if (error) throw errorFrom(error, path);
  const parsed = ts.parseJsonConfigFileContent(config, { ...sys, readFile }, dirname(path), undefined, path);
  const fault = parsed.errors.find(({ code }) => !harmlessConfigFaults.has(code));
  if (fault) throw errorFrom(fault, path);
  return parsed;
}

/** Where the relative imports of `file` lead, and those under a `paths` alias, whether or not anything is there yet. */
function wantedBy(file: ts.SourceFile, options: ts.CompilerOptions): string[] {
  return ts.preProcessFile(file.text).importedFiles.flatMap(({ fileName }) => {
    if (!fileName.startsWith('.')) return options.paths ? triedFor(fileName, file, options) : [];
    const stem = resolve(dirname(file.fileName), fileName.replace(/\.[cm]?[jt]sx?$/, ''));
    return ['.ts', '.tsx', '.mts', '.cts', '.d.ts', '/index.ts', '/index.tsx'].map((ending) => stem + ending);
  });
}

function triedFor(specifier: string, importer: ts.SourceFile, options: ts.CompilerOptions): string[] {
  const tried: string[] = [];
  const fileExists = (path: string): boolean => {
    if (!path.includes('/node_modules/')) tried.push(path);
    return sys.fileExists(path);
  };
  ts.resolveModuleName(specifier, importer.fileName, options, { fileExists, readFile: sys.readFile });
  return tried;
}

function errorFrom({ file, start, messageText }: ts.Diagnostic, path: string): GenerateError {
  const place = file && start !== undefined ? placeIn(file, start) : relative('.', path);
  return new GenerateError(`${place}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`);
}
