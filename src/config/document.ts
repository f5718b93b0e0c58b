import { basename, dirname, resolve } from 'node:path';
import { findNodeAtLocation, type Node, type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { quote } from '../protocol/json.js';
import { ConfigError } from './errors.js';

const mostDepth = 256;
const mostEntries = 1_000;
const dialect = { allowTrailingComma: true, allowEmptyContent: true };

/** The settings in which hosts list servers by name, at the top of the file or under `mcp`. */
const denyLists = ['excluded', 'excludeMCPServers', 'disabledMcpServers', 'disabledMcpjsonServers'];
const allowLists = ['allowed', 'allowMCPServers'];
/** Where OpenCode, Crush and Zed keep their servers, whose entries have other forms too. */
const otherSections = ['mcp', 'context_servers'];

/** One member of an object. */
export interface Member {
  readonly name: string;
  readonly key: Node;
  readonly value: Node;
}

export function membersOf(node: Node | undefined): Member[] {
  if (node?.type !== 'object') return [];
  return (node.children ?? []).map(({ children }) => {
    const [key, value] = children as [Node, Node];
    return { name: key.value, key, value };
  });
}

/** A configuration file whose syntax is sound, and where its servers are in it. */
export class ConfigDocument {
  readonly file: string;
  readonly text: string;
  /** Absent if the file holds only space and comments. */
  readonly root: Node | undefined;
  /** The objects that hold servers. */
  readonly sections: readonly Node[];
  readonly entries: readonly Member[];

  constructor(file: string, text: string) {
    this.file = file;
    this.text = text;
    this.root = this.#parse();
    this.sections = this.#findSections();
    this.entries = this.sections.flatMap(membersOf);
    const excess = this.entries[mostEntries];
    if (excess) throw this.errorAt(excess.key.offset, `there are over ${mostEntries} servers`);
  }

  errorAt(offset: number, problem: string, entry?: string): ConfigError {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    const column = (lines.at(-1)?.length ?? 0) + 1;
    return new ConfigError(problem, { file: this.file, line: lines.length, column, entry });
  }

  /** Throws if the name is used twice, since either entry might be the one that is meant. */
  entryNamed(name: string): Member | undefined {
    const [entry, repeat] = this.entries.filter((each) => each.name === name);
    if (repeat) throw this.errorAt(repeat.key.offset, 'the name is used twice; rename or remove one', name);
    return entry;
  }

  /** Whether the file is Gemini CLI's, judging by its path or by settings that only that host has. */
  get isGeminis(): boolean {
    return (
      /^(\.gemini|gemini-?cli)$/i.test(basename(dirname(resolve(this.file)))) ||
      basename(this.file) === 'gemini-extension.json' ||
      this.#settings().some(({ name }) => /^(excluded|allowed|(exclude|allow)MCPServers)$/.test(name))
    );
  }

  /** The servers that a list outside their entries turns off. An empty list of allowed ones restricts nothing. */
  excludedNames(): Set<string> {
    const [denied, allowed] = [this.#namesIn(denyLists), this.#namesIn(allowLists)];
    const names = this.entries.map(({ name }) => name);
    return new Set(names.filter((name) => denied.has(name) || (allowed.size > 0 && !allowed.has(name))));
  }

  /** What VS Code offers when it prompts for each of the file's `inputs`, by id. */
  inputDefaults(): Record<string, string> {
    const inputs = this.#settings().flatMap(({ name, value }) => (name === 'inputs' && value.children) || []);
    const pairs = inputs.map((input) => ['id', 'default'].map((name) => findNodeAtLocation(input, [name])?.value));
    return Object.fromEntries(pairs.filter((pair) => pair.every((text) => typeof text === 'string')));
  }

  #namesIn(lists: readonly string[]): Set<string> {
    const found = this.#settings().filter(({ name, value }) => lists.includes(name) && value.type !== 'null');
    const names = found.flatMap(({ name, value: { type, offset, children = [] } }) => {
      if (type === 'array' && children.every((item) => item.type === 'string')) return children;
      throw this.errorAt(offset, `${quote(name)} must be a list of servers' names`);
    });
    return new Set(names.map(({ value }) => value));
  }

  /** The top-level settings and those under `mcp`, where VS Code keeps `servers` and Gemini CLI its lists of names. */
  #settings(): Member[] {
    return membersOf(this.root).flatMap((each) => {
      if (each.name === 'mcp') return membersOf(each.value);
      // These two are lists of servers only under `mcp`. At the top level they are unrelated settings.
      return each.name === 'excluded' || each.name === 'allowed' ? [] : [each];
    });
  }

  #parse(): Node | undefined {
    let depth = 0;
    const enter = (offset: number): void => {
      if (++depth > mostDepth) throw this.errorAt(offset, `it is nested over ${mostDepth} deep`);
    };
    const leave = (): void => void depth--;
    const onError = (code: ParseError['error'], offset: number): never => {
      const isFence = this.text.startsWith('```', offset);
      throw this.errorAt(offset, `invalid JSON: ${isFence ? 'remove the Markdown fence' : describeSyntaxError(code)}`);
    };
    visit(
      this.text,
      { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError },
      dialect,
    );
    const root = parseTree(this.text, [], dialect);
    if (root && root.type !== 'object') throw this.errorAt(root.offset, 'the file must hold an object');
    return root;
  }

  #findSections(): Node[] {
    const named = this.#settings()
      .filter(({ name }) => name === 'mcpServers' || name === 'servers')
      .map(({ name, value }) => {
        if (value.type === 'object') return value;
        throw this.errorAt(value.offset, `${quote(name)} must be an object with a member for each server`);
      });
    if (named.length > 0) return named;
    // A Claude plug-in's file may hold its servers with nothing around them.
    if (basename(this.file) === '.mcp.json' && holdsServers(this.root)) return [this.root as Node];
    const other = membersOf(this.root).find(({ name, value }) => otherSections.includes(name) && holdsServers(value));
    if (other) throw this.errorAt(other.key.offset, `servers directly under ${quote(other.name)} are not supported`);
    return [];
  }
}

function holdsServers(node: Node | undefined): boolean {
  return membersOf(node).some(({ value }) => membersOf(value).some(({ name }) => name === 'command' || name === 'url'));
}

function describeSyntaxError(code: ParseError['error']): string {
  const name = printParseErrorCode(code);
  const words = name.replace(/\B[A-Z]/g, ' $&').toLowerCase();
  if (name === 'InvalidEscapeCharacter' || name === 'InvalidUnicode') return `${words} (write a backslash as \\\\)`;
  return name === 'InvalidSymbol' ? `${words} (names and text need straight double quotes)` : words;
}
