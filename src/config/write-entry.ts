import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getNodeValue } from 'jsonc-parser';
import { ifMissing } from '../files/replace.js';
import { isPromise } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import { keyedLock } from '../protocol/support/keyed-lock.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { ConfigDocument } from './document.js';
import { Editor } from './editor.js';
import { ConfigError } from './errors.js';
import { byteOrderMark, mostBytes, readText, replaceFile, withoutMark } from './files.js';

/** An entry as it stands in the file: variables are unresolved, and a host's own fields are welcome. */
export interface ConfigEntry {
  type?: string;
  command?: string;
  args?: readonly string[];
  env?: Readonly<Record<string, string | number | null>>;
  envFile?: string;
  cwd?: string;
  url?: string;
  headers?: Readonly<Record<string, string>>;
  disabled?: boolean;
  [field: string]: unknown;
}

const fieldNames = ['type', 'command', 'args', 'env', 'envFile', 'cwd', 'url', 'headers', 'disabled'];

type Change = ConfigEntry | ((written: ConfigEntry | undefined) => ConfigEntry);

/** Writes take turns, or two that overlap would each drop the other's entry. */
const lock = keyedLock();

/**
 * Adds or replaces one server's entry, atomically, and leaves the rest of the file as it was.
 * A function gets the entry as it is written, and returns the new one. A missing file is created.
 */
export async function writeConfigEntry(path: string | URL, name: string, entry: Change): Promise<void> {
  const file = path instanceof URL ? fileURLToPath(path) : path;
  // All files share one key, since two paths may name the same file.
  await lock('', () => rewrite(file, name, entry));
}

async function rewrite(file: string, name: string, change: Change): Promise<void> {
  const fail = (cause: unknown): never => {
    throw new ConfigError(`cannot be updated: ${messageOf(cause)}`, { file }, { cause });
  };
  const before = (await readText(file).catch(ifMissing).catch(fail)) ?? '';
  const text = withEntry(new ConfigDocument(file, withoutMark(before)), name, change);
  // What is written must be within the reader's limits, and in a bare file some names would be read as a section.
  if (!new ConfigDocument(file, text).entryNamed(name)) fail(new Error('a server cannot have that name here'));
  const after = before.startsWith(byteOrderMark) ? byteOrderMark + text : text;
  if (Buffer.byteLength(after) > mostBytes) fail(new Error(`it would be over ${mostBytes} bytes`));
  await replaceFile(file, after).catch(fail);
}

/** Adds `type` to a remote entry, since Claude Code takes an entry with no `type` for a local one. */
function typed(entry: ConfigEntry): ConfigEntry {
  const { type, ...rest } = entry;
  if (type || entry.command || typeof entry.url !== 'string') return entry;
  return { type: /^[^?#]*\/sse\/?([?#]|$)/.test(entry.url) ? 'sse' : 'http', ...rest };
}

function withEntry(document: ConfigDocument, name: string, change: Change): string {
  const old = document.entryNamed(name);
  const written = old?.value.type === 'object' ? getNodeValue(old.value) : undefined;
  const theirs = new Set(Object.keys(written ?? {}));
  const given = typeof change === 'function' ? change(written) : change;
  if (typeof given !== 'object' || !given || Array.isArray(given) || isPromise(given))
    throw new TypeError('The entry must be a plain object');
  // A host's own fields that the entry already had are not checked for typos, since the caller did not write them.
  const added = Object.entries(given).filter(([field]) => !theirs.has(field) || fieldNames.includes(field));
  checkSpelling('writeConfigEntry', Object.fromEntries(added), fieldNames.join(' '));

  const entry = document.isGeminis ? given : typed(given);
  const editor = new Editor(document);
  if (old) return editor.replace(old, entry, typeof change === 'function');
  const [section] = document.sections;
  if (section) return editor.append(section, name, entry);
  const key = ['.vscode', '.vs'].includes(basename(dirname(resolve(document.file)))) ? 'servers' : 'mcpServers';
  const servers = { [name]: entry };
  return document.root ? editor.append(document.root, key, servers) : editor.start({ [key]: servers });
}
