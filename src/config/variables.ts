import { homedir } from 'node:os';
import { basename, sep } from 'node:path';
import { own } from '../protocol/json.js';

export interface Variables {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly inputs: Readonly<Record<string, string>>;
  readonly workspaceFolder: string;
  readonly pluginFolder: string;
  /** Whether `$NAME` is a variable too, as it is to Gemini CLI. */
  readonly hasBareNames: boolean;
}

const predefined: Record<string, (variables: Variables) => string> = {
  workspaceFolder: ({ workspaceFolder }) => workspaceFolder,
  workspaceFolderBasename: ({ workspaceFolder }) => basename(workspaceFolder),
  userHome: () => homedir(),
  pathSeparator: () => sep,
  '/': () => sep,
};

/** What Gemini CLI and Claude Code set to the folder of an extension or plug-in. */
const ownFolder = ['extensionPath', 'CLAUDE_PLUGIN_ROOT'];

/** Callbacks for a text's faults, and for warnings about what looks like a variable but is left as written. */
interface Objections {
  fail(problem: string): never;
  warn(problem: string): void;
}

/** `${…}`, `$NAME`, and the spellings of Windows and OpenCode. */
const reference = /\$\{([^}]*)(\}?)|\$([A-Za-z_]\w*)|%[A-Z_]{3}\w*%|\{(?:env|file):[^{}]*\}/g;

/**
 * Replaces each `${…}` in one pass, so a variable's value is never expanded in turn.
 * @param leftToServer The server's environment, given when `text` is an argument. An argument may be a script that
 * reads those variables itself, so one that is unset here but is a key of this object is left as written.
 */
export function expand(text: string, variables: Variables, { fail, warn }: Objections, leftToServer?: object): string {
  const unbraced = (written: string, name: string | undefined): string => {
    const isVariable = name !== undefined && variables.hasBareNames;
    const value = isVariable ? own(variables.env, name) : undefined;
    if (value !== undefined) return value;
    // A name in lower case is more likely a part of a password.
    if (leftToServer || (name && !/^[A-Z_][A-Z\d_]+$/.test(name))) return written;
    if (isVariable) return fail(`needs the variable ${name}, which is not set`);
    warn(`holds what looks like a variable, and is passed on as it is written; write a variable as \${NAME}`);
    return written;
  };
  return text.replace(reference, (written, body: string | undefined, end: string, bare: string | undefined) => {
    if (body === undefined) return unbraced(written, bare);
    if (!end) return written;
    const known = own(predefined, body);
    if (known) return known(variables);

    const input = /^input:([\w.-]+)$/.exec(body)?.[1];
    if (input)
      return own(variables.inputs, input) ?? fail(`needs ${written}, which a host prompts for; use \${env:NAME}`);

    const [, name, fallback] = /^(?:env:)?([A-Za-z_][\w()]*)(?::-(.*))?$/s.exec(body) ?? [];
    if (!name) {
      // Only the kind is shown: the rest may be part of a password.
      const kind = /^[a-z]+:/i.exec(body)?.[0] ?? '';
      return fail(`holds \${${kind}…}, which cannot be resolved here`);
    }
    if (fallback?.includes('${')) return fail('holds a variable inside a default, which is not supported');
    const value = own(variables.env, name);
    if (fallback !== undefined) return value || fallback;
    if (value !== undefined) return value;
    if (Object.hasOwn(leftToServer ?? {}, name)) return written;
    return ownFolder.includes(name) ? variables.pluginFolder : fail(`needs the variable ${name}, which is not set`);
  });
}
