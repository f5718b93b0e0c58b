import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Revision } from '../../generated/revisions.js';
import type { Target } from '../client.js';
import { messageOf } from '../protocol/errors.js';
import { definedIn, quote } from '../protocol/json.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { spawnServer } from '../transports/stdio/spawn-server.js';
import { ConfigDocument, type Member } from './document.js';
import { EntryReader, type ServerDescription } from './entry.js';
import { ConfigError } from './errors.js';
import { readText, withoutMark } from './files.js';
import type { Variables } from './variables.js';

/** What `readConfig` fills a file's variables from. */
export interface ReadConfigOptions {
  /** Where `${NAME}` and `${env:NAME}` are looked up. Default `process.env`. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Values for `${input:id}`, by id. Default: each input's `default` in the file. */
  inputs?: Readonly<Record<string, string>> | undefined;
  /** Also the base of `cwd` and `envFile`. Default: the file's folder, or the one above a folder like `.vscode`. */
  workspaceFolder?: string | undefined;
}

/** One usable entry of a configuration file. Pass its `target` to `connect`. */
export interface ConfiguredServer {
  readonly name: string;
  /** Plain data with its variables resolved, so it may hold secrets. */
  readonly description: ServerDescription;
  /** For `connect`. Nothing is started before that. */
  readonly target: Target;
  /** The revision that the entry pins, for the option of `connect` that has this name. */
  readonly protocolVersion?: Revision;
}

/** Each name in the file is in one of the three lists, which keep the file's order. */
export interface Config {
  readonly servers: readonly ConfiguredServer[];
  readonly disabled: readonly string[];
  /** One for each entry that cannot be used. */
  readonly errors: readonly ConfigError[];
  /** What is written for one of `servers` but not acted on, such as a host's filter of tools. */
  readonly warnings: readonly ConfigError[];
  /** Throws a `ConfigError` if that server is faulty, disabled or not there. */
  server(name: string): ConfiguredServer;
}

const hostFolders = ['.vscode', '.vs', '.cursor', '.gemini', '.roo'];

/** Rejects with a `ConfigError` only if the file as a whole is unusable. A bad entry goes to `errors`. */
export async function readConfig(path: string | URL, options: ReadConfigOptions = {}): Promise<Config> {
  checkSpelling('readConfig', options, 'env inputs workspaceFolder');
  const file = path instanceof URL ? fileURLToPath(path) : path;
  const text = await readText(file).catch((cause) => {
    throw new ConfigError(`cannot be read: ${messageOf(cause)}`, { file }, { cause });
  });
  const document = new ConfigDocument(file, withoutMark(text));
  if (document.sections.length === 0) throw new ConfigError('it has no "mcpServers" or "servers"', { file });

  const { env = process.env, inputs = {}, workspaceFolder = workspaceOf(file) } = options;
  const variables: Variables = {
    env,
    inputs: { ...document.inputDefaults(), ...definedIn(inputs) },
    workspaceFolder: resolve(workspaceFolder),
    pluginFolder: pluginOf(file),
    hasBareNames: document.isGeminis,
  };
  const excluded = document.excludedNames();
  const servers: ConfiguredServer[] = [];
  const disabled: string[] = [];
  const errors: ConfigError[] = [];
  const warnings: ConfigError[] = [];
  for (const name of new Set(document.entries.map((entry) => entry.name))) {
    try {
      const reader = new EntryReader(document, document.entryNamed(name) as Member, variables);
      if (excluded.has(name) || reader.isDisabled()) disabled.push(name);
      else servers.push(configured(name, await reader.describe(), reader.protocolVersion()));
      warnings.push(...reader.warnings);
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      errors.push(error);
    }
  }

  const server = (name: string): ConfiguredServer => {
    const found = servers.find((each) => each.name === name);
    if (found) return found;
    const names = document.entries.map((entry) => quote(entry.name)).join(', ') || 'none';
    const problem = disabled.includes(name) ? 'it is disabled' : `there is no such entry; the file has ${names}`;
    throw errors.find(({ entry }) => entry === name) ?? new ConfigError(problem, { file, entry: name });
  };
  return { servers, disabled, errors, warnings, server };
}

function configured(name: string, description: ServerDescription, protocolVersion?: Revision): ConfiguredServer {
  const target = description.type === 'stdio' ? spawnServer(description) : description;
  return { name, description, target, ...(protocolVersion && { protocolVersion }) };
}

function workspaceOf(file: string): string {
  const folder = dirname(resolve(file));
  if (basename(folder) === 'settings' && basename(dirname(folder)) === '.kiro') return dirname(dirname(folder));
  return hostFolders.includes(basename(folder)) ? dirname(folder) : folder;
}

function pluginOf(file: string): string {
  const folder = dirname(resolve(file));
  return basename(folder) === '.claude-plugin' ? dirname(folder) : folder;
}
